"""A two-worker server under constant load: twenty model swaps, a killed worker, a million requests.

    python -m benchmarks.serving_soak DATA FOLDER [--only swaps|memory]

It fails if a request does during the swaps, a worker is not replaced, or memory grows. It needs Linux and wrk.
"""

import shutil
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import psutil

from benchmarks.harness import row, table
from benchmarks.serving_rig import Flood, Server, Workload, flood, footfall_serve, new_parser, prepare, running

SWAPS, CORRUPT_SWAP, REQUESTS, WORKERS = 20, 11, 1_000_000, 2
CONNECTIONS, STRETCH_SECONDS = 64, 3
LONG_STRETCH_SECONDS = 20  # wrk ends by resetting its connections, which uvicorn then remembers for two minutes
MOST_GROWTH_MIB = 4  # four bytes a request


def require(condition: object, failure: str) -> None:
    if not condition:
        raise SystemExit(failure)


def wait_for(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        require(time.monotonic() < deadline, f"Waited a minute for {what}.")
        time.sleep(0.05)


def workers_of(server: Server) -> list[psutil.Process]:
    alive = (child for child in server.process.children() if child.status() != psutil.STATUS_ZOMBIE)
    return [child for child in alive if "spawn_main" in " ".join(child.cmdline())]


def mebibytes(server: Server) -> float:
    """The resident sizes of all its processes, in which shared pages count several times."""
    return sum(process.memory_info().rss for process in [server.process, *workers_of(server)]) / 2**20


def under_load(server: Server, workload: Workload, action: Callable[[], None]) -> tuple[int, int]:
    """The requests answered and failed while the action ran."""
    done, stretches = Event(), list[Flood]()

    def load() -> None:
        while not done.is_set():
            stretches.append(flood(server.url, workload.bodies, CONNECTIONS, STRETCH_SECONDS))

    with ThreadPoolExecutor(1) as pool:
        loading = pool.submit(load)
        try:
            time.sleep(0.5)
            action()
        finally:
            done.set()
        loading.result()
    return sum(it.requests for it in stretches), sum(it.failures for it in stretches)


def swap_models(server: Server, workload: Workload, served: Path, other: Path) -> None:
    def swap(content: bytes, counter: str) -> None:
        before = server.counted(counter, file="model")
        served.write_bytes(content)  # in place, as cp does
        wait_for(lambda: server.counted(counter, file="model") > before, counter)

    def swap_all() -> None:
        for number in range(1, SWAPS + 1):
            content = (other if number % 2 else workload.model).read_bytes()
            if number == CORRUPT_SWAP:
                swap(content[:-1] + bytes([content[-1] ^ 1]), "footfall_file_refusals_total")
            else:
                swap(content, "footfall_file_loads_total")
            sizes.append(mebibytes(server))

    sizes: list[float] = []
    requests, failures = under_load(server, workload, swap_all)
    row(f"{SWAPS} model swaps, one corrupt", f"{requests:,}", failures, f"{sizes[1]:.1f} and {sizes[-1]:.1f} MiB")
    require(requests and not failures, "Requests failed.")


def kill_a_worker(server: Server, workload: Workload) -> None:
    def kill() -> None:
        before = workers_of(server)
        before[0].kill()
        wait_for(
            lambda: any(it not in before and len(it.net_connections()) > 1 for it in workers_of(server)), "a worker"
        )

    requests, failures = under_load(server, workload, kill)
    row("A worker is killed, and replaced", f"{requests:,}", failures, "")
    require(len(workers_of(server)) == WORKERS and failures <= CONNECTIONS, "The server did not recover.")


def watch_memory(server: Server, workload: Workload) -> None:
    warm_up = 0
    while warm_up < 2 * len(workload.targets):  # so that every product shown has been described
        warm_up += flood(server.url, workload.bodies, CONNECTIONS, 2 * STRETCH_SECONDS).requests
    requests, failures, sizes = 0, 0, [mebibytes(server)]
    while requests < REQUESTS:
        stretch = flood(server.url, workload.bodies, CONNECTIONS, LONG_STRETCH_SECONDS)
        requests, failures = requests + stretch.requests, failures + stretch.failures
        sizes.append(mebibytes(server))
    row("A long run", f"{requests:,}", failures, f"{sizes[0]:.1f} and {sizes[-1]:.1f} MiB")
    require(not failures and sizes[-1] - sizes[0] < MOST_GROWTH_MIB, "Requests failed, or memory grew.")


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("--only", choices=("swaps", "memory"))
    options = parser.parse_args()
    workload, other = (prepare(options.data, "merch", it, options.folder) for it in ("blend", "markov"))
    served = shutil.copy(workload.model, options.folder / "served.model")
    table("Trial", "Requests", "Failed", "Memory of all processes, before and after")
    with running(*footfall_serve(served, WORKERS)) as server:
        if options.only != "memory":
            swap_models(server, workload, served, other.model)
            kill_a_worker(server, workload)
        if options.only != "swaps":
            watch_memory(server, workload)


if __name__ == "__main__":
    main()
