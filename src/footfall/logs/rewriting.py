"""Changing the few texts of a long column that need it."""

from collections.abc import Callable

import polars as pl


def replace_rare(texts: pl.Series, pattern: str, value: str) -> pl.Series:
    """Looking for a pattern is much quicker than copying every text to replace it."""
    rows = texts.str.contains(pattern).arg_true()
    return texts.clone().scatter(rows, texts.gather(rows).str.replace_all(pattern, value)) if len(rows) else texts


def rewrite(texts: pl.Series, pattern: str, function: Callable[[str], str]) -> pl.Series:
    """Apply a Python function to the few texts that hold the pattern."""
    rows = texts.str.contains(pattern).arg_true()
    return texts.clone().scatter(rows, [function(text) for text in texts.gather(rows)]) if len(rows) else texts
