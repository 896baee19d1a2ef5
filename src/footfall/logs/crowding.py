"""Whether a log shows its visitors at all, or only the proxies in front of them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from footfall.logs.clients import PRIVATE
from footfall.logs.fields import Column
from footfall.logs.hashing import mixed, number
from footfall.runtime.arrays import Array

# The networks from which Cloudflare forwards most requests. They hold too many addresses to stand out by count.
_CLOUDFLARE = (
    r"^(?:162\.15[89]\.|172\.(?:6[4-9]|7[01])\.|104\.(?:1[6-9]|2[0-7])\.|108\.162\.(?:19[2-9]|2\d\d)\."
    r"|141\.101\.(?:6[4-9]|[7-9]\d|1[01]\d|12[0-7])\.|198\.41\.(?:12[89]|1[3-9]\d|2\d\d)\.|2400:cb00:|2606:4700:)"
)

_FEW_ADDRESSES = 10
_CROWD_OF_AGENTS = 3
_NEARLY_ALL = 0.9
_ENOUGH_REQUESTS = 100
_ENOUGH_FROM_ONE_AGENT = 1000


@dataclass
class Crowding:
    """How page requests spread over addresses, which are known only by their hashes under the run's key."""

    requests: int = 0
    through_cloudflare: int = 0
    busiest: Counter[int] = field(default_factory=Counter)
    agents: defaultdict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    faceless: set[int] = field(default_factory=set)  # private addresses, and any in a log without agents

    @classmethod
    def of(cls, clients: Column, addresses: Array, agents: Array | None) -> "Crowding":
        crowding = cls(len(addresses), int(clients.each(pl.first().str.contains(_CLOUDFLARE)).sum()))
        codes, firsts = number(mixed(addresses))
        counts = np.bincount(codes)
        private = clients.texts.str.contains(PRIVATE).to_numpy()
        for code in np.argsort(-counts)[: 2 * _FEW_ADDRESSES]:
            address = int(addresses[firsts[code]])
            crowding.busiest[address] = int(counts[code])
            if agents is not None:
                crowding.agents[address] = set(np.unique(agents[codes == code])[:_CROWD_OF_AGENTS].tolist())
            if agents is None or private[clients.codes[firsts[code]]]:
                crowding.faceless.add(address)
        return crowding

    def add(self, other: "Crowding") -> None:
        self.requests += other.requests
        self.through_cloudflare += other.through_cloudflare
        self.busiest.update(other.busiest)
        self.faceless |= other.faceless
        for address, agents in other.agents.items():
            self.agents[address] |= agents

    def problem(self) -> str | None:
        """Why sessions would mix many visitors, if they would."""
        proxied = [
            count
            for address, count in self.busiest.most_common(_FEW_ADDRESSES)
            if len(self.agents[address]) >= _CROWD_OF_AGENTS
            or (address in self.faceless and count >= _ENOUGH_FROM_ONE_AGENT)
        ]
        few = f"{len(proxied)} addresses" if len(proxied) > 1 else "one address"
        for source, count in (("Cloudflare's addresses", self.through_cloudflare), (few, sum(proxied))):
            if count >= max(_NEARLY_ALL * self.requests, _ENOUGH_REQUESTS):
                return (
                    f"{count / self.requests:.0%} of page requests come from {source}, so the log shows a proxy or "
                    "CDN and not the visitors, and sessions would mix them. Add the X-Forwarded-For header to "
                    "the end of the log's format. If visitors really share these addresses, set "
                    "`shared_addresses = true` under [log] in shop.toml."
                )
        return None
