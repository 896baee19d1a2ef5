import itertools
import random

import numpy as np
import pytest

from footfall.data.sequences import SetSequences
from footfall.mining import slices, thinning
from footfall.mining.found import Found
from footfall.mining.limits import TooManyPatterns
from footfall.mining.search import Query, stream
from footfall.mining.thinning import thin
from footfall.runtime.arrays import offsets_of
from footfall.runtime.workers import Threads
from tests.mining import oracle

KINDS = [{"kind": "frequent"}, {"kind": "closed"}, {"kind": "maximal"}, {"delta": 1}, {"delta": 2}]


def random_sequences(rng, *, width, items=4, longest=5, most=6):
    """Small databases with repeats, empty sets, and empty and duplicate sequences."""
    sequences = [
        [rng.sample(range(items), rng.randint(rng.random() > 0.1, width)) for _ in range(rng.randint(0, longest))]
        for _ in range(rng.randint(1, most))
    ]
    return sequences + rng.choices(sequences, k=rng.randint(0, 2))


def variations(rng, *, width, items, length, count):
    """Damaged copies of a few sequences, so that many patterns are not closed, and many nearly are."""
    themes = [[rng.sample(range(items), rng.randint(1, width)) for _ in range(length)] for _ in range(3)]

    def damaged(theme):
        keep = rng.choice([0.3, 0.6, 0.97])
        return [each if rng.random() < 0.95 else [rng.randrange(items)] for each in theme if rng.random() < keep]

    return [damaged(rng.choice(themes)) for _ in range(count)]


def packed(sequences):
    sets = [sorted(set(items)) for sequence in sequences for items in sequence]
    offsets = (offsets_of(np.array(list(map(len, rows)), np.int64)) for rows in (sets, sequences))
    return SetSequences(np.array([item for items in sets for item in items], np.int32), *offsets)


def search(database, min_support, endings=None, workers=None, **options):
    query = Query(min_support, endings=None if endings is None else np.array(endings), **options)
    return Found.join(list(stream(database, query, workers or Threads())))


def mined(sequences, min_support, endings=None, **options):
    return oracle.as_dict(search(packed(sequences), min_support, endings, Threads(1), **options))


def check_every_kind(sequences, min_support, **limits):
    frequent = oracle.mine(sequences, min_support, "frequent", **limits)
    for kind in KINDS:
        expected = oracle.select(frequent, max_gap=limits.get("max_gap"), **kind)
        assert mined(sequences, min_support, **limits, **kind) == expected, (sequences, min_support, kind)
    return frequent


@pytest.mark.parametrize(
    ("width", "endings", "max_length", "max_gap"),
    list(itertools.product([1, 3], [None, [0, 2]], [None, 1, 3], [None, 1, 2])),
)
def test_every_kind_under_every_limit_agrees_with_the_oracle(width, endings, max_length, max_gap):
    rng = random.Random(f"{width} {endings} {max_length} {max_gap}")
    at_the_threshold = 0
    for _ in range(20):
        sequences, support = random_sequences(rng, width=width, longest=7 if width == 1 else 3), rng.randint(2, 3)
        frequent = check_every_kind(sequences, support, endings=endings, max_length=max_length, max_gap=max_gap)
        at_the_threshold += support in frequent.values()
    assert at_the_threshold


@pytest.mark.parametrize(("width", "endings"), list(itertools.product([1, 2], [None, [0, 1, 2]])))
def test_patterns_that_are_nearly_closed_agree_with_the_oracle(width, endings):
    rng = random.Random(f"{width} {endings}")
    for _ in range(8):
        check_every_kind(variations(rng, width=width, items=6, length=8 // width, count=40), 7, endings=endings)


@pytest.mark.parametrize(
    ("width", "endings", "max_gap"), list(itertools.product([1, 2], [None, [0, 1]], [None, 2, 32, 70]))
)
def test_sequences_longer_than_a_word_agree_with_the_oracle(width, endings, max_gap):
    """Long runs of one item, which the short sequences keep from forming long patterns, part the other items."""
    rng = random.Random(f"{width} {endings} {max_gap}")

    def stretched(sequence):
        return [each for items in sequence for each in [items] + [[3]] * rng.choice([0, 1, 30, 61, 62, 63, 64, 130])]

    for _ in range(6):
        short = variations(rng, width=width, items=4, length=6 // width, count=12)
        check_every_kind([*short[3:], *map(stretched, short[:3]), short[-1]], 4, endings=endings, max_gap=max_gap)


def test_sets_wider_than_a_word_agree_with_the_oracle():
    """The wide sets' items are frequent, but only one at a time."""
    rng = random.Random(3)
    for _ in range(3):
        sequences = variations(rng, width=2, items=3, length=3, count=8)
        sequences[0] = [[*items, *range(10, 90)] for items in [[0], [1, 2], [0, 1]]]
        check_every_kind(sequences + [[[item]] for item in range(10, 90)], 2)


@pytest.mark.parametrize(
    ("width", "items", "length", "count", "support"),
    [(1, 12, 24, 3000, 500), (1, 400, 11, 3000, 4), (3, 9, 7, 4000, 500), (2, 25, 110, 120, 62)],
)
def test_tables_agree_with_scanning_on_data_too_large_for_the_oracle(width, items, length, count, support):
    """Under a wide gap limit, even one that excludes nothing, the search uses neither tables nor BIDE."""
    sequences = variations(random.Random(count + items), width=width, items=items, length=length, count=count)
    database, max_length = packed(sequences), 3 if length > 100 else None
    for kind in ({"kind": "frequent"}, {"kind": "closed"}, {"kind": "maximal"}, {"delta": 10}):
        plain, scanned = (search(database, support, max_length=max_length, max_gap=gap, **kind) for gap in (None, 999))
        assert plain.size > 50
        assert oracle.as_dict(plain) == oracle.as_dict(scanned)


@pytest.mark.parametrize(("width", "max_gap"), list(itertools.product([1, 3], [1, 3])))
def test_tables_agree_with_scanning_under_a_gap_limit(width, max_gap):
    """Thousands of other frequent items rule tables out."""
    sequences = variations(random.Random(width), width=width, items=9, length=12 // width + 3, count=2500)
    others = [[[item]] for item in range(10, 2010)] * 60
    for kind in ("frequent", "closed"):
        tabled, scanned = (
            mined(database, 60, kind=kind, max_gap=max_gap) for database in (sequences, sequences + others)
        )
        assert len(tabled) > 50
        assert tabled == {pattern: support for pattern, support in scanned.items() if pattern[0][0] < 10}


@pytest.mark.parametrize("most_entries", [1, 16])
def test_the_filter_agrees_with_the_oracle(monkeypatch, most_entries):
    monkeypatch.setattr(thinning, "_MOST_ENTRIES", most_entries)
    rng = random.Random(most_entries)
    for width, items in [(1, 3), (1, 300), (2, 5), (3, 200)]:
        sequences = variations(rng, width=width, items=items, length=8 // width, count=60)
        closed = search(packed([*sequences, *([[item]] for item in range(items) for _ in "abc")]), 3)
        assert oracle.as_dict(thin(closed, None)) == oracle.maximal(oracle.as_dict(closed))
        for delta in (0, 1, 5, 10**30):
            assert oracle.as_dict(thin(closed, delta)) == oracle.delta_closed(oracle.as_dict(closed), delta)


@pytest.mark.parametrize("max_gap", [None, 2])
def test_slices_cover_the_tree_once_in_one_order_on_any_threads(monkeypatch, max_gap):
    rng = random.Random(1)
    database = packed([[rng.sample(range(90), 3) for _ in range(12)] for _ in range(150)])
    whole = search(database, 3, max_gap=max_gap)
    for name, value in {"FIRST_BUDGET": 1, "LAST_BUDGET": 1, "FIRST_ROOM": 16}.items():
        monkeypatch.setattr(slices, name, value)
    one, three = (search(database, 3, max_gap=max_gap, workers=Threads(count)) for count in (1, 3))
    assert oracle.as_dict(one) == oracle.as_dict(whole)
    assert list(oracle.as_dict(one)) == list(oracle.as_dict(three))


@pytest.mark.parametrize("width", [1, 2])
def test_a_workspace_of_any_size_gives_the_same_patterns(monkeypatch, width):
    sequences = variations(random.Random(width), width=width, items=10, length=14 // width, count=900)
    expected = list(mined(sequences, 90).items())
    for room in range(4, 16):
        monkeypatch.setattr(slices, "FIRST_ROOM", room)
        assert list(mined(sequences, 90).items()) == expected


def test_a_pattern_may_be_over_a_thousand_items_long():
    sequence = [[item] for item in random.Random(4).sample(range(1100), 1100)]
    assert mined([sequence, sequence, sequence[:1]], 2) == {tuple(map(tuple, sequence)): 2, (tuple(sequence[0]),): 3}


def test_anchored_patterns_end_in_the_target():
    rng = random.Random(2)
    for _ in range(20):
        cases = [[*leading, rng.sample(range(4, 7), 2)] for leading in random_sequences(rng, width=2, longest=3)]
        closed = search(packed(cases), 2, endings=range(4, 7))
        assert oracle.as_dict(closed) == oracle.mine(cases, 2, endings=range(4, 7))
        assert oracle.as_dict(thin(closed, 1)) == oracle.mine(cases, 2, endings=range(4, 7), delta=1)
        assert oracle.as_dict(thin(closed, None)) == oracle.mine(cases, 2, "maximal", endings=range(4, 7))


def test_a_hopeless_support_stops_at_the_limit():
    with pytest.raises(TooManyPatterns, match="limit of 1,000 patterns"):
        search(packed([[[item] for item in range(100)]]), 1, kind="frequent", max_patterns=1000)
