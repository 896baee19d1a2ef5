"""Running a contender as a child process, timed and capped in time, memory and output; and printing Markdown."""

import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import psutil

GIB = 1 << 30
FOOTFALL = sys.executable, "-m", "footfall"


class Run(NamedTuple):
    seconds: float  # the whole process, by the wall clock
    peak_bytes: int  # never below this process's own size when it started the child, so keep the caller lean
    code: int  # negative if a signal ended it, as a cap does
    output: str  # the end of what it printed, on both streams

    def cost(self) -> str:
        return f"{self.seconds:.1f} s, {self.peak_bytes / GIB:.2f} GiB"


def table(*headings: object) -> None:
    print()
    row(*headings)
    print("|---" * len(headings) + "|")


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table_of_columns(corner: str, columns: dict[str, dict[str, str]]) -> None:
    """From each column's heading, and its cells by the label of their row."""
    table(corner, *columns)
    for label in dict.fromkeys(label for cells in columns.values() for label in cells):
        row(label, *(cells.get(label, "") for cells in columns.values()))


def succeeding(*command: object, seconds: float = 1200) -> Run:
    run = run_capped(command, seconds)
    if run.code:
        sys.exit(f"{command} ended with {run.code}:\n{run.output}")
    return run


def run_capped(
    command: Sequence[object], seconds: float, memory: int = 7 * GIB, file_size: int = 4 * GIB, **options: Any
) -> Run:
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        child = subprocess.Popen(list(map(str, command)), **{"stdout": output, "stderr": output, **options})
        resource.prlimit(child.pid, resource.RLIMIT_FSIZE, (file_size, file_size))
        done = threading.Event()
        guard = threading.Thread(target=_guard, args=(psutil.Process(child.pid), start + seconds, memory, done))
        guard.start()
        try:
            _, status, usage = os.wait4(child.pid, 0)
            elapsed = time.perf_counter() - start
            child.returncode = os.waitstatus_to_exitcode(status)
        finally:
            done.set()
            guard.join()
        output.seek(max(0, os.fstat(output.fileno()).st_size - 65536))
        return Run(elapsed, usage.ru_maxrss * 1024, child.returncode, output.read().decode(errors="replace"))


def _guard(child: psutil.Process, deadline: float, memory: int, done: threading.Event) -> None:
    """Watches until the child ends or passes a cap, and then leaves nothing of it running."""
    family = [child]
    while not done.wait(0.2) and time.perf_counter() < deadline:
        with suppress(psutil.NoSuchProcess):
            family = [child, *child.children(recursive=True)]
            if sum(process.memory_info().rss for process in family) > memory:
                break
    for process in family:
        with suppress(psutil.NoSuchProcess):
            process.kill()
