"""Telling programs from people: by the name that they give, and by how they browse."""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
import polars as pl

from footfall.logs.fields import Column
from footfall.logs.rewriting import rewrite
from footfall.runtime.arrays import Array

# The list names crawlers one by one. These words catch the ones that it has not met yet.
_GENERIC = r"^$|[a-tv-z ][Bb]ot[/;)]|[Cc]rawler|[Ss]pider|[Ss]craper|Health[Cc]heck|^(?:Java|kube-probe)/"

_SOME_PAGES = 10
_CLOCKWORK_PAGES = 20
_HASTY_PAGES = 100
_TOO_MANY_EVENTS = 500
_HASTY_SECONDS = 2


class Habits(NamedTuple):
    """What this log shows of its visitors. Where a CDN serves the assets, their absence says nothing."""

    assets: bool
    referrers: bool


class Conduct(NamedTuple):
    """One value for each session."""

    events: Array
    pages: Array  # views of products and categories
    duration: Array
    gap_spread: Array  # the longest pause less the shortest
    loaded_assets: Array
    sent_referrers: Array
    read_robots_txt: Array
    purchased: Array


def decoded_agents(agents: Column) -> Column:
    """CloudFront writes a space as %20 and IIS as +."""
    texts = rewrite(agents.texts, "%20", unquote).rename("agent")
    agent = pl.col("agent")
    spaced = pl.when(agent.str.contains(" ")).then(agent).otherwise(agent.str.replace_all("+", " ", literal=True))
    return Column(agents.codes, texts.to_frame().select(spaced.str.strip_chars()).to_series())


def names_a_bot(agents: Column) -> Array:
    return agents.each(pl.first().str.contains(_bot_pattern()))


def behaves_as_crawler(conduct: Conduct, habits: Habits) -> Array:
    """Any one sign also fits some people, so it takes two, or one that lasts."""
    hasty, clockwork = conduct.duration < _HASTY_SECONDS * conduct.events, conduct.gap_spread <= 1
    signs = np.sum(
        [hasty | clockwork, habits.assets & ~conduct.loaded_assets, habits.referrers & ~conduct.sent_referrers], 0
    )
    suspect = (
        conduct.read_robots_txt
        | ((conduct.pages >= _SOME_PAGES) & (signs >= 2))
        | ((conduct.pages >= _CLOCKWORK_PAGES) & clockwork)
        | ((conduct.pages >= _HASTY_PAGES) & hasty)
    )
    crawlers: Array = (suspect & ~conduct.purchased) | (conduct.events > _TOO_MANY_EVENTS)
    return crawlers


@cache
def _bot_pattern() -> str:
    # Importing the package would read its list in the locale's encoding, and fail where that is not UTF-8.
    package = find_spec("crawleruseragents")
    assert package is not None and package.origin is not None
    crawlers = json.loads(Path(package.origin).with_name("crawler-user-agents.json").read_bytes())
    return "|".join([_GENERIC, *(crawler["pattern"] for crawler in crawlers)])
