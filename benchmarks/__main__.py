"""Runs every benchmark in turn, and writes what each prints into docs/benchmarks.md.

python -m benchmarks DATA FOLDER [NAME...]

FOLDER has the peers' environments, `miners` and `recommenders`. It keeps the simulated inputs and each benchmark's
output, so a run that was stopped goes on where it was. Name some benchmarks to run just those, afresh.
"""

import argparse
import re
import sys
from pathlib import Path

from benchmarks.harness import GIB, run_capped

PAGE = Path(__file__).parents[1] / "docs/benchmarks.md"
MOST_SECONDS = 3600
ARGUMENTS = {
    "interfaces": "{folder}/interfaces",
    "mining": "{data}/sequences {folder}/miners",
    "mining_scaling": "{data} {folder}/sequences",
    "latency": "{data} {folder}/recommenders",
    "training_cost": "{data} {folder}/training",
    "anytime": "{data}",
    "answer_overhead": "",
    "serving_load": "{data} {folder}/serving",
    "serving_soak": "{data} {folder}/serving",
    "logs_speed": "{folder}/logs",
    "logs_growth": "{folder}/logs",
    "logs_cluster": "{folder}/logs",
    "tables": "{folder}/tables",
    "studies": "{data} {folder}/studies",
    "accuracy": "{data}",
    "accuracy_of_peers": "{data} {folder}/recommenders",
    "merch_rules": "{data}",
    "small_shops": "{data}",
    "ablation": "{data}",
    "learners": "{data}",
}


def measure(name: str, data: Path, folder: Path, result: Path) -> None:
    arguments = [word.format(data=data, folder=folder) for word in ARGUMENTS[name].split()]
    command = [sys.executable, "-m", f"benchmarks.{name}", *arguments]
    run = run_capped(command, MOST_SECONDS, 8 * GIB, stderr=None)
    print(f"{name}: {'FAILED after' if run.code else 'done in'} {run.seconds:.0f} s\n{run.output}", flush=True)
    if not run.code:
        result.write_text(run.output.strip() + "\n", encoding="utf-8")


def publish(name: str, result: Path) -> None:
    block = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    page, figures = (path.read_text(encoding="utf-8") for path in (PAGE, result))
    PAGE.write_text(block.sub(lambda _: f"\n{figures}\n", page, count=1), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help=" ".join(ARGUMENTS))
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    failed = []
    for name in options.names or ARGUMENTS:
        result = options.folder / f"{name}.md"
        if options.names:
            result.unlink(missing_ok=True)
        if not result.exists():
            measure(name, options.data.resolve(), options.folder.resolve(), result)
        publish(name, result) if result.exists() else failed.append(name)
    if failed:
        sys.exit(f"These failed, and the page keeps their old figures: {', '.join(failed)}")


if __name__ == "__main__":
    main()
