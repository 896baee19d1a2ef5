"""Every feature through the command, Python and HTTP: on a machine's first run, on a small shop, on ten times that.

python -m benchmarks.interfaces FOLDER [--visits 6000] [--only REGEX] [--warm]

The shops are simulated, under a seed that nothing was tuned on. They are dense: few products, many attributes.
"""

import argparse
import json
import os
import re
import shlex
import statistics
import sys
import time
from contextlib import chdir, closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from benchmarks.harness import FOOTFALL, row, succeeding, table, table_of_columns

SEED, REQUESTS = 2027, 1000
DATA, FRAMES = "events.csv --catalog catalog.csv", "'events.csv', 'catalog.csv'"
VISIT = ["category:Protein", "category:Protein > Bars"]
FEATURES = {
    "inspect access.log": "inspect_logs('access.log')",
    "sessions access.log --shop shop.toml -o events.csv": "read_logs('access.log', 'shop.toml')",
    "catalog catalog.csv -o written.csv": "read_catalog('catalog.csv')",
    "mine events.csv --min-support 0.1% -o patterns.csv": "mine('events.csv', '0.1%')",
    f"train {DATA} -o blend.model": f"train({FRAMES})",
    f"train {DATA} --model rules -o rules.model": f"train({FRAMES}, model='rules')",
    f"train {DATA} --model markov -o markov.model": f"train({FRAMES}, model='markov')",
    f"recommend blend.model {shlex.join(VISIT)} --explain": f"load('blend.model').recommend({VISIT}, explain=True)",
    "recommend blend.model --sessions events.csv -o lists.csv": "load('blend.model').recommend_batch('events.csv')",
    "rules rules.model -o rules.csv": "list_rules(footfall.load('rules.model'))",
    f"evaluate {DATA}": f"evaluate({FRAMES})",
    f"study {DATA} --folds 2 -o report.html": f"study({FRAMES}, folds=2)",
}
ASKED = {
    "a list": {"events": VISIT},
    "a list with reasons": {"events": VISIT, "explain": True},
    "a list from one category": {"events": VISIT, "category": "Protein"},
    "a list of 100 after 500 events": {"events": VISIT * 250, "k": 100},
}
SIMULATE = "import sys, footfall.demo.shop as it; it.simulate_shop(*map(int, sys.argv[1:])).write('.')"
# The first call, on the small shop, loads the libraries and kernels.
CALLS = """
import os, sys, timeit, footfall
for folder in sys.argv[2], *sys.argv[2:]:
    os.chdir(folder)
    print(timeit.timeit("footfall." + sys.argv[1], "import gc; gc.enable()", globals=globals(), number=1))
"""


@contextmanager
def first_run():
    with TemporaryDirectory() as cache:
        os.environ["FOOTFALL_CACHE_DIR"] = cache
        try:
            yield
        finally:
            del os.environ["FOOTFALL_CACHE_DIR"]


def in_folder(folder: Path, *command: object):
    with chdir(folder):
        return succeeding(*command)


def short(command: str) -> str:
    name, *words = command.split()
    return " ".join([name, *re.findall(r"--model \w+|--sessions|--explain|--folds \d", " ".join(words))])


def feature(command: str, small: Path, large: Path, cold: bool) -> None:
    words, first = (*FOOTFALL, *shlex.split(command)), ""
    if cold:
        with first_run():
            first = f"{in_folder(small, *words).seconds:.1f} s"
    calls = succeeding(sys.executable, "-c", CALLS, FEATURES[command], small, large).output.split()[-2:]
    runs = [min(in_folder(small, *words) for _ in range(2)), in_folder(large, *words)]
    row(f"`{short(command)}`", first, *(run.cost() for run in runs), *(f"{float(it):.2f} s" for it in calls))


def over_http(model: Path) -> dict[str, str]:
    from benchmarks.serving_rig import footfall_serve, running

    started = time.perf_counter()
    with running(*footfall_serve(model, 2)) as server, closing(HTTPConnection(urlsplit(server.url).netloc)) as client:
        cells = {"`serve`, until ready": f"{time.perf_counter() - started:.1f} s"}
        for label, query in ASKED.items():
            seconds, body = [], json.dumps(query).encode()
            for _ in range(REQUESTS):
                started = time.perf_counter()
                client.request("POST", "/recommend", body)
                assert b"items" in client.getresponse().read()
                seconds.append(time.perf_counter() - started)
            cells[label] = f"{1e3 * statistics.median(seconds):.2f} ms"
    return cells


def demo(folder: Path) -> None:
    table("`footfall demo`", "First run", "Later")
    for label, options in {"Until it has shown recommendations": ["--no-report"], "With its report": []}.items():
        with first_run():
            row(label, *(f"{succeeding(*FOOTFALL, 'demo', folder, *options).seconds:.1f} s" for _ in range(2)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--visits", type=int, default=6000)
    parser.add_argument("--only", default="", help="later features read what earlier ones wrote to FOLDER")
    parser.add_argument("--warm", action="store_true", help="leave out the first runs")
    options = parser.parse_args()
    shops = {visits: options.folder.resolve() / str(visits) for visits in (options.visits, 10 * options.visits)}
    for visits, shop in shops.items():
        if not (shop / "catalog.csv").exists():
            shop.mkdir(parents=True, exist_ok=True)
            in_folder(shop, sys.executable, "-c", SIMULATE, visits, SEED)
    small, large = shops.values()
    sizes = [f"{visits:,} visits" for visits in shops]
    table("", "Command, first run", *(f"{way}, {size}" for way in ("Command", "Python") for size in sizes))
    for command in filter(re.compile(options.only).search, FEATURES):
        feature(command, small, large, cold=not options.warm)
    if not options.warm:
        demo(options.folder / "demo")
    with first_run():
        columns = [{} if options.warm else over_http(small / "blend.model")]
    columns += [over_http(shop / "blend.model") for shop in (small, large)]
    table_of_columns("HTTP", dict(zip(["First run", *sizes], columns, strict=True)))


if __name__ == "__main__":
    main()
