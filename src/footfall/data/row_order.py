"""The order of events that have the same time, which only the order of their rows can tell."""

import polars as pl

from footfall.data.table_summary import TableSummary


def oldest_first(rows: pl.DataFrame, summary: TableSummary) -> pl.DataFrame:
    """A database that lists the newest row first turns ties upside down too. A spreadsheet's sort leaves them."""
    if "time" not in rows.columns or rows["time"][0] <= rows["time"][-1] or not rows["time"].is_sorted(descending=True):
        return rows
    owner = "session" if "session" in rows.columns else "visitor"
    lean = _lean_of_ties(rows, owner)
    is_unsure = not lean and _mostly_ties(rows, owner)  # as an order's lines are, where only the orders were sorted
    if lean > 0 or is_unsure:
        summary.note("The newest rows are on top. Those of the same time are read from the top down.", is_unsure)
        return rows
    summary.note("The newest rows are on top, so the table is read from the bottom up.", surprising=False)
    return rows.reverse()


def has_scrambled_ties(rows: pl.DataFrame) -> bool:
    """For rows that are sorted by `owner` and `time`, and did not come so."""
    goes_on, is_tie = rows["owner"].diff() == 0, rows["time"].diff() == 0
    return 2 * (goes_on & is_tie).sum() > goes_on.sum() and _lean_of_ties(rows, "owner") < 0


def _mostly_ties(rows: pl.DataFrame, owner: str) -> bool:
    owners = rows[owner].n_unique()
    return 2 * (rows.n_unique([owner, "time"]) - owners) < rows.height - owners


def _lean_of_ties(rows: pl.DataFrame, owner: str) -> int:
    """A product is viewed before it is carted, and carted before it is bought: how many more ties agree than not."""
    kind = pl.col("kind").cast(pl.Int64)
    ties = rows.group_by(owner, "time", "subject").agg(lean=(kind.last() - kind.first()).sign())
    return int(ties["lean"].sum())
