"""The requests in a block of log lines, and the reasons for dropping a line that need no route."""

from enum import IntEnum

import numpy as np
import polars as pl

from footfall.logs.blocks import Block
from footfall.logs.bots import decoded_agents, names_a_bot
from footfall.logs.clients import read_clients, within
from footfall.logs.fields import Column, Fields, Lines, text_hashes
from footfall.logs.hashing import mixed
from footfall.logs.rewriting import replace_rare
from footfall.logs.shop import LogSettings
from footfall.logs.stretches import line_marks
from footfall.logs.times import read_times
from footfall.logs.urls import site_name, split_urls
from footfall.runtime.arrays import Array

_DOMAIN = r"^[a-z0-9.-]+\.[a-z]+$"


class Fate(IntEnum):
    """What became of a line. The first reason that applies counts."""

    KEPT = 0
    BLANK = 1
    UNREADABLE = 2
    NO_REQUEST = 3
    OTHER_HOST = 4
    BOT = 5
    FAILED = 6
    PREFETCH = 7
    IGNORED = 8
    ASSET = 9
    REDIRECT = 10
    NO_ROUTE = 11
    PERSONAL = 12
    DUPLICATE = 13
    CRAWLER = 14
    AFTER_CART = 15
    NO_PRODUCT = 16


class Requests:
    """Arrays with one value for each line, but for `urls`, which has the distinct requests that `url_codes` name."""

    def __init__(self, block: Block, settings: LogSettings, key: int) -> None:
        """`key` seeds the hashes that stand for visitors."""
        self.lines = Lines(block.data)
        self.fields = fields = Fields(self.lines, block.layout)
        self.times = read_times(fields, settings.timezone)
        self.url_codes, self.urls = _read_urls(fields)
        statuses = fields.column("status")
        self.status = np.full(len(self.lines), 200, np.int16)
        if "status" in fields:
            self.status = statuses.each(pl.first().cast(pl.Int16, strict=False).fill_null(-1))
        self.hosts = fields.column("host")
        agents = decoded_agents(fields.column("agent"))
        requested = self.urls["method"].str.contains("^[A-Z]+$").to_numpy()[self.url_codes]

        self.fates = np.zeros(len(self.lines), np.uint8)
        self.drop(self.lines.blank(), Fate.BLANK)
        self.drop(~fields.whole | (self.times.seconds == 0), Fate.UNREADABLE)
        answered = (self.status >= 0) & ("status" in fields)
        self.drop(~requested & (answered | block.layout.is_json), Fate.NO_REQUEST)
        # A load balancer logs "-" when it sent no answer. Any other status that is no number shows a wrong format.
        self.drop((self.status < 0) & ~statuses.each(pl.first() == ""), Fate.UNREADABLE)
        self.drop(~requested & ("status" not in fields), Fate.UNREADABLE)
        self.readable = np.flatnonzero(~np.isin(self.fates, (Fate.BLANK, Fate.UNREADABLE)))
        if settings.hosts and "host" in fields:
            wanted = pl.select(site_name(pl.lit(pl.Series(settings.hosts)))).to_series().to_list()
            self.drop(~self.hosts.each(site_name(pl.first()).is_in(wanted)), Fate.OTHER_HOST)
        if "agent" in fields:
            self.drop(names_a_bot(agents), Fate.BOT)
        self.drop((self.status < 200) | (self.status >= 400), Fate.FAILED)
        # Fetched ahead of a click that may never come. Next.js marks that with a parameter, and browsers with a header.
        self.ahead = self.of_url(self.urls["query"].str.contains("(?:^|&)_rsc="))
        if "purpose" in fields:
            self.ahead |= fields.column("purpose").each(pl.first().str.contains("(?i)prefetch|prerender|preview"))

        self.clients = read_clients(fields)
        if settings.ignore:
            self.drop(within(self.clients, settings.ignore), Fate.IGNORED)
        self.addresses = self.clients.each(pl.first().hash(key))
        self.agents = agents.each(pl.first().hash(key))
        self.visitors = mixed(self.addresses, self.agents)

    def drop(self, lines: Array, fate: Fate) -> None:
        self.fates[lines & (self.fates == Fate.KEPT)] = fate

    def kept(self) -> Array:
        return np.flatnonzero(self.fates == Fate.KEPT)

    def marks(self) -> Array:
        """Those of the readable lines."""
        paths = text_hashes(self.urls["path"])[self.url_codes]
        marks: Array = line_marks(self.times.seconds, self.status, self.fields.hashes("size"), paths)
        return marks[self.readable]

    def sites(self, rows: Array) -> pl.Series:
        """The domain that each of these lines asked for, or null."""
        names = self.hosts.texts.to_frame().select(site_name(pl.first()).str.extract(_DOMAIN, 0)).to_series()
        return names.gather(self.hosts.codes[rows])

    def of_url(self, values: pl.Series) -> Array:
        """For each line, its URL's value."""
        spread: Array = values.to_numpy()[self.url_codes]
        return spread


def _read_urls(fields: Fields) -> tuple[Array, pl.DataFrame]:
    if "request" in fields:
        codes, texts = fields.column("request")
        texts = replace_rare(texts.str.strip_suffix(" HTTP/1.1").str.strip_suffix(" HTTP/2.0"), r" HTTP/[\d.]+$", "")
    else:
        targets = fields.column("target")
        if "query" in fields:
            queries = fields.column("query")
            targets = targets.joined("?", Column(queries.codes, queries.texts.str.strip_prefix("?")))
            # The target may have had the query in it already.
            targets = Column(targets.codes, targets.texts.str.replace(r"^([^?]*\?[^?]*)\?.*|^\?.*", "${1}"))
        if "method" in fields:
            codes, texts = fields.column("method").joined(" ", targets)
        else:
            codes, texts = targets.codes, "GET " + targets.texts
    method, target = texts.str.splitn(" ", 2).struct.unnest().fill_null("")
    return codes, split_urls(target).with_columns(method=pl.when(target != "").then(method).otherwise(pl.lit("")))
