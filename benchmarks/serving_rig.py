"""What the server's benchmarks share: a model with visits to replay, a running server, and two ways to load it."""

import argparse
import json
import os
import re
import select
import socket
import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import urlopen

import numpy as np
import polars as pl
import psutil
from prometheus_client.parser import text_string_to_metric_families

import footfall
from benchmarks.public_sets import read_set

EVENTS_SENT = 50  # as the widget does

_LUA = """
local requests, place = {}, 0
function init(arguments)
  for body in io.lines(arguments[1]) do requests[#requests + 1] = wrk.format("POST", "/recommend", nil, body) end
end
function request()
  place = place % #requests + 1
  return requests[place]
end
"""


def new_parser(about: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=about, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    return parser


class Workload(NamedTuple):
    """A request for each event of each later session, with the events up to it."""

    model: Path
    bodies: Path  # one JSON request a line
    pages: Path  # the same with the last event alone, as the widget asks without consent
    targets: list[str | None]  # the product that the visitor went on to, if the next event had one


def prepare(data: Path, name: str, kind: str, folder: Path) -> Workload:
    """The model is trained on the earlier sessions, once: it is kept in `folder`."""
    earlier, later, catalog = read_set(data, name)
    folder.mkdir(parents=True, exist_ok=True)
    workload = Workload(folder / f"{name}-{kind}.model", folder / f"{name}.jsonl", folder / f"{name}-pages.jsonl", [])
    if not workload.model.exists():
        footfall.train(earlier, catalog, model=kind).save(workload.model)
    spelled = pl.format("{}:{}", "event", pl.coalesce("item_id", "category"))
    visits = later.to_polars().group_by("session_id", maintain_order=True).agg(spelled, "item_id")
    with workload.bodies.open("w") as lines, workload.pages.open("w") as pages:
        for _, events, products in visits.iter_rows():
            for end, target in enumerate([*products[1:], None], 1):
                print(json.dumps({"events": events[:end][-EVENTS_SENT:]}), file=lines)
                print(json.dumps({"events": [events[end - 1]]}), file=pages)
                workload.targets.append(target)
    return workload


class Server(NamedTuple):
    url: str
    process: psutil.Popen

    def counted(self, name: str, **labels: str) -> float:
        with urlopen(f"{self.url}/metrics") as response:
            families = text_string_to_metric_families(response.read().decode())
        return sum(it.value for family in families for it in family.samples if (it.name, it.labels) == (name, labels))


@contextmanager
def running(*arguments: object, core: int | None = None) -> Iterator[Server]:
    """Python with these arguments, which prints its URL as `footfall serve --json` does."""
    pin = None if core is None else lambda: os.sched_setaffinity(0, {core})
    process = psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, preexec_fn=pin)
    try:
        yield Server(json.loads(process.stdout.readline())["url"], process)
    finally:
        process.terminate()
        process.wait()


def footfall_serve(model: Path, workers: int) -> tuple[object, ...]:
    return "-m", "footfall", "serve", model, "--port", 0, "--workers", workers, "--json"


class Flood(NamedTuple):
    requests: int
    rate: float
    failures: int


def flood(url: str, bodies: Path, connections: int, seconds: int) -> Flood:
    """wrk: each connection asks again as soon as it has its answer."""
    script = bodies.with_suffix(".lua")
    script.write_text(_LUA)
    command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "30s", "-s", script, url, "--", bodies]
    report = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    faults = " ".join(re.findall(r"(?:Socket errors|3xx responses):(.*)", report))
    requests, rate = re.search(r"(\d+) requests in.*Requests/sec:\s*([\d.]+)", report, re.DOTALL).groups()
    return Flood(int(requests), float(rate), sum(map(int, re.findall(r"\d+", faults))))


def paced(url: str, bodies: list[bytes], rate: float, seconds: float, connections: int) -> list[tuple[float, bytes]]:
    """Requests at random moments, however the server fares. Gives each reply and its delay from when it was due."""
    due = np.random.default_rng(0).exponential(1 / rate, int(rate * seconds)).cumsum().tolist()
    head = b"POST /recommend HTTP/1.1\r\nHost: shop\r\nContent-Length: %d\r\n\r\n%s"
    requests, address = [head % (len(body), body) for body in bodies], urlsplit(url)
    replies, sent, answered, asking = [(0.0, b"")] * len(due), 0, 0, {}
    with ExitStack() as stack, select.epoll() as poll:
        idle = deque(
            stack.enter_context(socket.create_connection((address.hostname, address.port))) for _ in range(connections)
        )
        for connection in idle:
            poll.register(connection, select.EPOLLIN)
        time.sleep(0.3)  # the server accepts them
        start = time.perf_counter()
        while answered < len(due):
            now = time.perf_counter() - start
            while idle and sent < len(due) and due[sent] <= now:
                connection = idle.pop()
                connection.sendall(requests[sent % len(requests)])
                asking[connection.fileno()] = connection, sent
                sent += 1
            for descriptor, _ in poll.poll(0, 16):
                connection, number = asking[descriptor]
                reply = replies[number][1] + (chunk := connection.recv(65536))
                if not (chunk and reply.startswith(b"HTTP/1.1 200")):
                    raise SystemExit(f"A request failed: {reply!r}")
                replies[number] = time.perf_counter() - start - due[number], reply
                if reply.endswith((b'"complete":true}', b'"complete":false}')):
                    idle.append(connection)
                    answered += 1
    return replies
