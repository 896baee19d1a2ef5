import gzip
import io
import random
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest

import footfall
from footfall import FootfallError
from footfall.mining.support import count_of, parse_support
from tests.mining import oracle

EXAMPLE = ["CADC", "ADBCAD", "DBAD", "BACD"]
MAXIMAL = {"ACD": 2, "ADC": 2, "BCD": 2, "CAD": 2, "DBAD": 2}


def spelled(patterns):
    return {"".join(items): support for items, support in patterns}


def test_the_worked_example():
    assert len(footfall.mine(EXAMPLE, 2, kind="frequent")) == 24
    assert spelled(footfall.mine(EXAMPLE, 2)) == MAXIMAL | {"AC": 3, "AD": 4, "BAD": 3, "CD": 3}
    assert spelled(footfall.mine(EXAMPLE, 2, kind="maximal")) == MAXIMAL
    assert spelled(footfall.mine(EXAMPLE, 2, delta=1)) == MAXIMAL | {"AD": 4}
    assert spelled(footfall.mine(EXAMPLE, 2, delta=4)) == MAXIMAL
    assert spelled(footfall.mine(EXAMPLE, 2, ends_with="C")) == {"AC": 3, "ADC": 2, "BC": 2}
    assert spelled(footfall.mine(EXAMPLE, 3, max_gap=1)) == {"A": 4, "AD": 3, "B": 3, "C": 3, "D": 4}


@pytest.mark.parametrize(
    ("given", "count"),
    [
        *((seven, 7) for seven in (7, "7", 7.0, np.int64(7), 0.07, "7%", "6,5 %", np.float32(0.07), Fraction(7, 100))),
        *((one, 1) for one in (1, "1%", 1e-9)),
        ("100%", 100),
    ],
)
def test_a_share_rounds_up_exactly(given, count):
    assert count_of(parse_support(given), 100) == count


@pytest.mark.parametrize("given", [1.0, "0.5", 0, -1, "0%", "101%", 2.5, True, "ten", float("nan"), float("inf"), [2]])
def test_a_support_that_could_be_mistaken_is_refused(given):
    with pytest.raises(FootfallError, match=r"min.support"):
        footfall.mine(EXAMPLE, given)


def test_any_hashable_is_an_item_and_sets_or_lists_hold_several():
    sequence = [("a", 1), b"x", 2.5]
    assert list(footfall.mine([sequence, tuple(sequence)], 2)) == [(tuple(sequence), 2)]
    assert list(footfall.mine([[{"b", "a"}, "c"], [np.array(["a", "b", "a"]), frozenset("cd")]], 2)) == [
        ((("a", "b"), ("c",)), 2)
    ]


@pytest.mark.parametrize(
    "data",
    [
        np.array([[1, 2, 3], [1, 4, 3]]),
        pd.Series([[1, 2, 3], np.array([1, 4, 3])]),
        pl.Series([[1, 2, 3], [1, 4, 3]]),
        {"first": [1, 2, 3], "second": range(1, 4, 2)},
        ["# two sequences", "1 -1 2 -1 3 -1 -2", "1 -1 4 -1 3 -1 -2\n"],
        io.StringIO("1 -1 2 -1 3 -1 -2\n1 -1 4 -1 3 -1 -2\n"),
        "1 -1 2 -1 3 -1 -2\n1 -1 4 -1 3 -1 -2",
    ],
    ids=lambda data: type(data).__module__,
)
def test_sequences_come_in_many_containers(data):
    [(items, support)] = footfall.mine(data, 2)
    assert (items, support, type(items[0])) == ((1, 3), 2, int)


@pytest.mark.parametrize("data", [[], [[]], [[], [[]]], [["a"], ["b"]]])
@pytest.mark.parametrize("options", [{}, {"kind": "maximal"}, {"delta": 1}, {"top_k": 3}, {"max_gap": 1}])
def test_an_empty_result_is_like_any_other(data, options, tmp_path):
    patterns = footfall.mine(data, 2, **options)
    assert (list(patterns), len(patterns.to_polars()), len(patterns.to_pandas())) == ([], 0, 0)
    assert repr(patterns).startswith("0 ")
    patterns.save(tmp_path / "none.parquet")
    assert pl.read_parquet(tmp_path / "none.parquet").columns == ["pattern", "support"]


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (5, {}, "not int"),
        ([1, 2], {}, "Sequence 0 is int"),
        ([{"a", "b"}], {}, "no order"),
        ([[{"a": 1}]], {}, "hashable"),
        ("missing.spmf", {}, "does not exist"),
        (EXAMPLE, {"kind": "open"}, "frequent, closed, maximal"),
        (EXAMPLE, {"kind": "maximal", "delta": 1}, "thins closed patterns"),
        (EXAMPLE, {"max_gap": 0}, "max_gap"),
        (EXAMPLE, {"top_k": 0}, "top_k"),
        (EXAMPLE, {"ends_with": "cart"}, "'cart' is none"),
        (EXAMPLE, {"maxlen": 3}, "no option maxlen"),
        (EXAMPLE, {"item_column": "sku"}, "only to event tables"),
        (["tea cake"], {}, "words or characters"),
        (EXAMPLE, {"min_support": None}, "--top-k"),
    ],
)
def test_a_mistake_is_named(data, options, cause):
    with pytest.raises(FootfallError, match=cause):
        footfall.mine(data, **{"min_support": 2} | options)


def test_a_result_is_a_sequence_with_the_most_frequent_first():
    patterns = footfall.mine(EXAMPLE, "50%")
    assert (patterns[0].items, patterns[0].support, patterns.min_support) == (("A", "D"), 4, 2)
    assert patterns.supports.tolist() == [4, 3, 3, 3, 2, 2, 2, 2, 2]
    assert (list(patterns[::-2]), patterns[-1]) == (list(patterns)[::-2], list(patterns)[-1])
    assert list(patterns[patterns.supports > 2]) == list(patterns[:4])
    assert patterns.to_polars().rows() == [(list(items), support) for items, support in patterns]
    assert list(patterns.to_pandas().itertuples(index=False)) == list(patterns)
    assert repr(patterns).splitlines()[:3] == [
        "9 closed patterns in at least 2 of 4 sequences",
        "  support  pattern",
        "        4  A -> D",
    ]


@pytest.mark.parametrize("options", [{"kind": "frequent"}, {}, {"max_gap": 2}, {"max_length": 2}])
def test_top_k_are_the_most_frequent(options):
    rng = random.Random(str(options))
    sequences = [[(rng.randrange(5),) for _ in range(rng.randint(1, 6))] for _ in range(40)]
    everything = oracle.mine(sequences, 1, **options)
    for k in (1, 2, 9, 25, 150, 10_000):
        top = footfall.mine([list(map(list, sequence)) for sequence in sequences], top_k=k, **options)
        assert top.supports.tolist() == sorted(everything.values(), reverse=True)[:k]
        assert dict(top).items() <= everything.items()


def test_top_k_of_maximal_patterns_are_maximal_at_the_support_that_it_reports():
    top = footfall.mine(EXAMPLE, top_k=4, kind="maximal")
    assert (len(top), top.min_support) == (4, 2)
    assert spelled(top).items() <= MAXIMAL.items()


def test_top_k_ends_amid_countless_ties():
    assert footfall.mine([range(60)] * 2, top_k=5, kind="frequent").supports.tolist() == [2] * 5


@pytest.mark.parametrize(
    "text",
    [
        "1 2 -1 3 -1 -2\n2 1 1 -1 4 -1 3 -1 -2\n",
        "\ufeff# a remark\r\n% another\r\n@META\r\n1 2 -1 3 -1 -2 \r\n\r\n1\t2 -1  3 -2",
        "# timed\r<0> 1 2 -1 <5> 3 -1 -2\r<1> 1 2 -1 <2> 3 -1 -2\r",
        "1 2 -1 3 -1\n1 2 -1 3 -1 #SUP: 5\n",
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_spmf_files_as_people_save_them(text, pack, tmp_path):
    (tmp_path / "in.txt").write_bytes(pack(text.encode()))
    assert list(footfall.mine(tmp_path / "in.txt", "100%")) == [(((1, 2), (3,)), 2)]


def test_spmf_item_names_label_the_patterns(tmp_path):
    names = "@CONVERTED_FROM_TEXT\n@ITEM=1=green tea\n@ITEM=900000000000=crème\n@ITEM=-1=|\n"
    (tmp_path / "in.txt").write_text(f"{names}1 -1 900000000000 -1 7 -1 -2\n", encoding="utf-8")
    patterns = footfall.mine(tmp_path / "in.txt", 1)
    patterns.save(tmp_path / "out.txt")
    assert list(patterns) == [(("green tea", "crème", "7"), 1)]
    assert (tmp_path / "out.txt").read_text(encoding="utf-8") == "green%20tea -1 crème -1 7 -1 #SUP: 1\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 -1 -2\n1 -1 x -1 -2\n", "line 2: 'x' is not an item"),
        ("1 -1 -3 -1 -2\n", "line 1: '-3'"),
        ("1[5] -1 -2\n", r"line 1: '1\[5\]'"),
        ("1 -1 -2\n1 -1 2", "line 2: the sequence does not end in -2"),
        ("1 2 3\n4 5\n", "has no -1"),
        ("# nothing\n", "no sequences"),
    ],
)
def test_a_broken_spmf_file_is_refused_with_its_line(text, cause, tmp_path):
    (tmp_path / "in.spmf").write_text(text)
    with pytest.raises(FootfallError, match=cause):
        footfall.mine(tmp_path / "in.spmf", 1)


@pytest.mark.parametrize("frame", [pl.DataFrame, pd.DataFrame])
def test_a_frame_of_events_is_mined_in_time_order(frame):
    events = frame({"who": [1, 1, 2, 2, 2], "what": ["b", "007", "007", "c", "b"], "when": [9, 3, 1, 2, 3]})
    columns = {"session_column": "who", "item_column": "what", "time_column": "when"}
    assert list(footfall.mine(events, 2, **columns)) == [(("007", "b"), 2)]


def test_a_catalogue_turns_events_into_sets_of_attributes():
    rows = [(1, "view", "a"), (1, "cart", "c"), (1, "view", "c"), (2, "view", "b"), (2, "cart", "c"), (2, "view", "c")]
    events = pl.DataFrame(rows, schema=["session_id", "event", "item_id"], orient="row")
    catalog = pl.DataFrame({"item_id": ["a", "b", "c"], "brand": ["Acme", "Acme", "Zed"]})
    assert list(footfall.mine(events, 2)) == [(("cart:c", "c"), 2)]
    assert list(footfall.mine(events, 2, catalog=catalog, ends_with="cart")) == [
        ((("brand=Acme",), ("cart:c", "cart:brand=Zed")), 2)
    ]


@pytest.mark.parametrize("missing", [None, float("nan"), np.nan, pd.NA, pd.NaT])
def test_missing_values_are_no_items(missing):
    sequences = [["a", missing, "b", missing], ["a", missing, "b"], [missing]]
    assert list(footfall.mine(sequences, 2)) == [(("a", "b"), 2)]
    assert list(footfall.mine(sequences, 2, max_gap=1)) == list(
        footfall.mine([["a", "x", "b"], ["a", "y", "b"]], 2, max_gap=1)
    )


def test_patterns_take_any_mask_or_list_of_places():
    patterns = footfall.mine([list("abc"), list("abc")], 2, kind="frequent")
    mask = patterns.lengths > 2
    for index in (mask, mask.tolist(), pd.Series(mask), pl.Series(mask), np.flatnonzero(mask).tolist()):
        assert list(patterns[index]) == [(("a", "b", "c"), 2)]
    assert patterns[:] == patterns != patterns[[]]
    with pytest.raises(IndexError):
        patterns[7]
