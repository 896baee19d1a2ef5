"""One worker's rate beside an empty handler's, and its delays at half, once and twice its capacity.

    python -m benchmarks.serving_load DATA FOLDER

Real sessions are replayed over loopback, with the server on one core and the load on another. Capacity is the rate
at which every answer is still complete. The models are kept in FOLDER.
It needs Linux and wrk.
"""

import json
import os
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.harness import row, table
from benchmarks.public_sets import TITLES
from benchmarks.serving_rig import Server, Workload, flood, footfall_serve, new_parser, paced, prepare, running

ROUNDS, SECONDS = 3, 2
FEW, MANY = 32, 512  # connections: a full queue of the first fits in the default budget, and one of the second cannot
LOADS = (0.5, 1, 2)
SERVED = (("merch", "blend"), ("diginetica", "blend"), ("merch", "rules"))

EMPTY = """
import json, sys
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route
from footfall.serving.listening import listen, url_of, uvicorn_server

async def handler(request):
    return Response(b"{}", media_type="application/json")

listener = listen("127.0.0.1", 0)
print(json.dumps({"url": url_of(listener)}), flush=True)
uvicorn_server(Starlette(routes=[Route("/recommend", handler, methods=["POST"])])).run([listener])
"""


def compare(ours: Server, empty: Server, bodies: Path, connections: int) -> tuple[float, str]:
    def answers() -> np.ndarray:
        return np.array([ours.counted("footfall_answers_total", complete=it) for it in ("true", "false")])

    before = answers()
    rounds = [[flood(it.url, bodies, connections, SECONDS) for it in (ours, empty)] for _ in range(ROUNDS)]
    if any(run.failures for pair in rounds for run in pair):
        raise SystemExit(f"Requests failed: {rounds}")
    rate, baseline = (median(run.rate for run in runs) for runs in zip(*rounds, strict=True))
    complete, cut = answers() - before
    return rate, f"{rate:,.0f} ({rate / baseline:.2f}), {complete / (complete + cut):.0%} complete"


def pace(ours: Server, workload: Workload, capacity: float) -> Iterator[tuple[str, ...]]:
    bodies = workload.bodies.read_bytes().splitlines()
    for load in LOADS:
        replies = paced(ours.url, bodies, load * capacity, 2 * SECONDS, 900)
        p50, p99 = np.percentile([delay for delay, _ in replies], [50, 99]) * 1e3
        complete = np.mean([reply.endswith(b"true}") for _, reply in replies])
        # The same requests at every load, so that the hit rates can be compared.
        judged = zip(replies[: int(LOADS[0] * capacity * 2 * SECONDS)], cycle(workload.targets))
        hits = [f'"item_id":{json.dumps(target)}'.encode() in reply for (_, reply), target in judged if target]
        yield (
            f"{load}×",
            f"{load * capacity:,.0f}",
            f"{p50:.2f}",
            f"{p99:.1f}",
            f"{complete:.0%}",
            f"{np.mean(hits):.1%}",
        )


def main() -> None:
    options = new_parser(__doc__).parse_args()
    workloads = {f"{TITLES[name]}, {kind}": prepare(options.data, name, kind, options.folder) for name, kind in SERVED}
    first, second, *_ = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, {second})
    table("", f"Whole visits, {FEW} connections (capacity)", f"{MANY} connections", f"Single pages, {FEW} connections")
    delays = []
    for title, workload in workloads.items():
        with running(*footfall_serve(workload.model, 1), core=first) as ours, running("-c", EMPTY, core=first) as empty:
            loads = (workload.bodies, FEW), (workload.bodies, MANY), (workload.pages, FEW)
            rates, cells = zip(*(compare(ours, empty, *load) for load in loads), strict=True)
            row(title, *cells)
            delays += [(title, *cells) for cells in pace(ours, workload, rates[0])]
    table("", "Load", "Requests a second", "p50, ms", "p99, ms", "Complete", "Next product in the list")
    for cells in delays:
        row(*cells)


if __name__ == "__main__":
    main()
