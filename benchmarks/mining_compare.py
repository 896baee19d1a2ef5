"""Compares a peer's patterns with footfall's, for mining.py, and lets the tests' oracle settle a dispute."""

import json
import sys
from collections import Counter

from tests.mining import oracle


def difference(ours, theirs, with_supports, with_single_items):
    """How many patterns each file has that the other lacks, and the shortest of each."""
    import polars as pl

    def patterns(path):
        lines = pl.scan_lines(path).select(text=pl.col("line").str.split("#SUP:"))
        table = lines.select(
            pattern=pl.col("text").list.first().str.replace_all("-2", "").str.strip_chars(),
            support=pl.col("text").list.last().str.strip_chars() if with_supports else pl.lit("0"),
        ).filter(pl.col("pattern") != "")
        return (table if with_single_items else table.filter(~pl.col("pattern").str.contains(r"^\d+ -1$"))).collect()

    ours, theirs = patterns(ours), patterns(theirs)
    if ours.height == theirs.height and ours.hash_rows().sort().equals(theirs.hash_rows().sort()):
        return {}
    result = {}
    for name, one, other in (("missing", ours, theirs), ("extra", theirs, ours)):
        only = one.join(other, on=one.columns, how="anti").sort(pl.col("pattern").str.len_bytes(), "pattern")
        if only.height:
            result[name] = {"count": only.height, "example": only.row(0)}
    return result


def parse(line):
    return tuple(tuple(map(int, items.split())) for items in line.replace("-2", "").split("-1") if items.strip())


def belongs(sequences, pattern, claimed, kind, min_support):
    """Whether the oracle finds the pattern, on the input reduced to the sequences and items that can matter to it."""
    holders = [sequence for sequence in sequences if oracle.contains(sequence, pattern)]
    if len(holders) < min_support or claimed not in (0, len(holders)):
        return False
    if kind == "frequent":
        return True
    needed = len(holders) if kind == "closed" else min_support
    counts = Counter(item for sequence in holders for item in set().union(*sequence))
    items = {item for item, count in counts.items() if count >= needed}
    holders = [[kept for each in sequence if (kept := items.intersection(each))] for sequence in holders]

    def frequent(longer):
        misses = (sequence for sequence in holders if not oracle.contains(sequence, longer))
        return sum(1 for _ in zip(range(len(holders) - needed + 1), misses, strict=False)) <= len(holders) - needed

    for item in items:
        for place in range(len(pattern) + 1):
            before, after = pattern[:place], pattern[place:]
            if frequent((*before, (item,), *after)):
                return False
            if after and item not in after[0] and frequent((*before, (*after[0], item), *after[1:])):
                return False
    return True


def footfall_is_right(lines, kind, min_support, differences):
    sequences = list(map(parse, lines))
    return all(
        belongs(sequences, parse(side["example"][0]), int(side["example"][1]), kind, min_support) == (name == "missing")
        for name, side in differences.items()
    )


if __name__ == "__main__":
    print(json.dumps(difference(*sys.argv[1:3], *(flag == "True" for flag in sys.argv[3:]))))
