"""`footfall sessions` beside GoAccess, and beside the bare splitting of lines by a Polars regular expression.

python -m benchmarks.logs_speed FOLDER [--lines 10000000]. FOLDER keeps the simulated log for another run.
"""

import argparse
import json
import sys
from pathlib import Path

from benchmarks.harness import FOOTFALL, row, succeeding, table
from benchmarks.logs_inputs import prepared

POLARS = r"""
import sys, polars as pl
pattern = r'^(\S+) \S+ \S+ \[([^\]]+)\] "((?:[^"\\]|\\.)*)" (\S+) (\S+) "((?:[^"\\]|\\.)*)" "((?:[^"\\]|\\.)*)"'
lines = pl.scan_csv(sys.argv[1], has_header=False, separator="\x1f", quote_char=None, encoding="utf8-lossy")
fields = lines.select(pl.first().str.extract_groups(pattern).struct.unnest())
print(fields.select(pl.all().count()).collect(engine="streaming").item(0, 0))
"""
OURS = """
import sys
from footfall.logs.blocks import pieces
from footfall.logs.fields import Fields, Lines
from footfall.logs.sources import open_logs
from footfall.runtime.workers import Threads
split = lambda piece: sum(int(Fields(Lines(block.data), block.layout).whole.sum()) for block in piece.blocks())
with open_logs(sys.argv[1], None) as logs:
    print(sum(Threads().map(split, pieces(logs, local=True))))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--lines", type=int, default=10_000_000)
    options = parser.parse_args()
    [log], shop = prepared(options.folder, options.lines)
    report = options.folder / "goaccess.json"
    sessions = [*FOOTFALL, "sessions", log, "--shop", shop, "-o", options.folder / "events.parquet", "--json"]
    contenders = {
        "footfall sessions": (sessions, lambda output: json.loads(output)["lines"]),
        "footfall, splitting only": ([sys.executable, "-c", OURS, log], int),
        "Polars, splitting only": ([sys.executable, "-c", POLARS, log], int),
        "GoAccess": (
            ["goaccess", log, "--log-format=COMBINED", "--no-progress", "-o", report],
            lambda _: json.loads(report.read_text())["general"]["valid_requests"],
        ),
    }
    table(f"{options.lines:,} lines", "Time, peak memory", "Lines a second", "Over footfall's time")
    ours = None
    for name, (command, lines_read) in contenders.items():
        run = succeeding(*command)
        assert lines_read(run.output) == options.lines, run.output
        ours = ours or run.seconds
        row(name, run.cost(), f"{round(options.lines / run.seconds, -3):,.0f}", f"{run.seconds / ours:.1f}×")


if __name__ == "__main__":
    main()
