import warnings

import polars as pl
import pytest

import footfall
from footfall.data.event_table import read_event_table

EVENTS = ["view:cap", "cart:cap", "view:mug", "view:pen"]


def table(minutes):
    rows = [
        (session, f"2025-03-0{session} 10:0{minute}", *event.split(":"))
        for session in (1, 2)
        for minute, event in zip(minutes, EVENTS, strict=True)
    ]
    return pl.DataFrame(rows, ["session_id", "timestamp", "event", "item_id"], orient="row")


def first_story(frame):
    events = read_event_table(frame)[0].to_polars().filter(session_id="1")
    return events.select(pl.format("{}:{}", "event", "item_id")).to_series().to_list()


@pytest.mark.parametrize("minutes", [(0, 0, 0, 0), (0, 0, 1, 1), (0, 0, 1, 2), (0, 1, 2, 3)])
def test_newest_first_by_a_database_or_by_a_spreadsheet(minutes):
    assert first_story(table(minutes).reverse()) == EVENTS
    assert first_story(table(minutes).sort("timestamp", descending=True, maintain_order=True)) == EVENTS


def test_sessions_of_one_moment_keep_their_rows_and_say_so():
    frame = table((0, 0, 0, 0)).drop("event").sort("timestamp", descending=True, maintain_order=True)
    with pytest.warns(UserWarning, match="from the top down"):
        assert footfall.read_sessions(frame).to_polars()["item_id"].to_list()[:4] == ["cap", "cap", "mug", "pen"]


def test_ties_that_a_sort_has_scrambled_are_reported():
    with pytest.warns(UserWarning, match="order is unsure"):
        footfall.read_sessions(table((0, 0, 0, 0)).sort("event", maintain_order=True))
    with warnings.catch_warnings(action="error"):
        footfall.read_sessions(table((0, 0, 0, 0)))
