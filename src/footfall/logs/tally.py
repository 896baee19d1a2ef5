"""What is counted about logs as their blocks go by, and the checks that stop a run from making wrong sessions."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from footfall.errors import FootfallError
from footfall.logs.blocks import Block
from footfall.logs.crowding import Crowding
from footfall.logs.fields import Column
from footfall.logs.requests import Fate, Requests
from footfall.logs.shop import LogSettings
from footfall.logs.sources import Log
from footfall.logs.stretches import Stretch, find_stretches
from footfall.runtime.arrays import Array

_UNREADABLE_SHARE = 0.05
_UNREADABLE_ANYWAY = 5  # lines; a small file may have a cut line at each end, and a note
_NOTABLE_HOST_SHARE = 0.05


class Part(NamedTuple):
    """One log's lines in a block, numbered from the first of them."""

    log: int
    fates: Array
    first_unreadable: int | None
    stretches: list[Stretch]


@dataclass
class BlockTally:
    weight: int
    parts: list[Part]
    crowding: Crowding
    hosts: Counter[str]
    without_offset: bool


def tally_block(block: Block, requests: Requests, pages: Array, marks: Array) -> BlockTally:
    """`pages` are the lines of people's requests other than assets, and `marks` those of the readable lines."""
    logs, starts = zip(*block.parts, strict=True)
    bounds = [*np.searchsorted(requests.lines.starts, starts).tolist(), len(requests.fates)]
    parts = []
    for log, (first, end) in zip(logs, pairwise(bounds), strict=True):
        fates, readable = requests.fates[first:end], slice(*np.searchsorted(requests.readable, (first, end)))
        unreadable = np.flatnonzero(fates == Fate.UNREADABLE)
        stretches = find_stretches(requests.readable[readable] - first, marks[readable])
        counts = np.bincount(fates, minlength=len(Fate))
        parts.append(Part(log, counts, int(unreadable[0]) if len(unreadable) else None, stretches))
    clients = Column(requests.clients.codes[pages], requests.clients.texts)
    crowding = Crowding.of(
        clients, requests.addresses[pages], requests.agents[pages] if "agent" in requests.fields else None
    )
    hosts: Counter[str] = Counter()
    if "host" in requests.fields:
        hosts.update(dict(requests.sites(pages).drop_nulls().value_counts().iter_rows()))
    return BlockTally(block.weight, parts, crowding, hosts, requests.times.without_offset)


class Tally:
    """Takes blocks in order. Lines are numbered from 0 through all the logs, one log after another."""

    def __init__(self, logs: list[Log]) -> None:
        self.logs = logs
        self.lines = 0
        self.fates = np.zeros((len(logs), len(Fate)), np.int64)
        self.stretches: list[list[Stretch]] = [[] for _ in logs]
        self.crowding = Crowding()
        self._hosts: Counter[str] = Counter()
        self._first_unreadable: dict[int, int] = {}
        self.without_offset = False

    def add(self, block: BlockTally) -> None:
        for part in block.parts:
            if part.first_unreadable is not None:
                self._first_unreadable.setdefault(part.log, self.fates[part.log].sum() + part.first_unreadable + 1)
            stretches = self.stretches[part.log]
            for stretch in (stretch.moved(self.lines) for stretch in part.stretches):
                if stretches and (longer := stretches[-1].continued_by(stretch)):
                    stretches[-1] = longer
                else:
                    stretches.append(stretch)
            self.lines += int(part.fates.sum())
            self.fates[part.log] += part.fates
        self.crowding.add(block.crowding)
        self._hosts.update(block.hosts)
        self.without_offset |= block.without_offset

    def check_readable(self) -> None:
        for log, fates in zip(self.logs, self.fates, strict=True):
            bad, entries = fates[Fate.UNREADABLE], fates.sum() - fates[Fate.BLANK]
            if bad > max(_UNREADABLE_ANYWAY, _UNREADABLE_SHARE * entries) or bad == entries > 0:
                raise FootfallError(
                    f"{bad:,} of the {entries:,} lines of {log.name} do not fit the {log.layout.name} log format, "
                    f"starting with line {self._first_unreadable[log.number]:,}. Pass the server's own LogFormat or "
                    "log_format string as --log-format, or split the file where its format changes."
                )

    def span(self) -> tuple[int, int] | None:
        """The earliest and latest second."""
        stretches = [stretch for stretches in self.stretches for stretch in stretches]
        return (min(s.earliest for s in stretches), max(s.latest for s in stretches)) if stretches else None

    def notes(self, settings: LogSettings) -> list[str]:
        """What the logs lack or leave open."""
        notes = []
        if any("agent" not in log.layout.roles for log in self.logs):
            notes.append("No user agents are logged: a visitor is an address, and bots are known only by behaviour.")
        if any("status" not in log.layout.roles for log in self.logs):
            notes.append("No status is logged, so failed requests cannot be dropped.")
        if self.without_offset and settings.timezone is None:
            notes.append("Times name no offset and are read as UTC. Set `timezone` under [log] in shop.toml.")
        hosts = sorted(
            name for name, count in self._hosts.items() if count >= _NOTABLE_HOST_SHARE * self._hosts.total()
        )
        if len(hosts) > 1 and not settings.hosts:
            notes.append(f"Several sites are read as one: {', '.join(hosts)}. Choose with `hosts` under [log].")
        return notes
