"""Patterns as Polars frames, and as the CSV, Excel and Parquet files made from them."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from footfall.data.table_writing import as_inert_text, write_sheet
from footfall.mining.found import Found
from footfall.mining.text import TABLE
from footfall.runtime.arrays import Array, owners


def label_series(labels: Sequence[Hashable]) -> pl.Series:
    """A column has one type, so labels of mixed or unusual types become text."""
    kinds = set(map(type, labels))
    if kinds == {int} and all(abs(label) < 2**63 for label in labels):  # type: ignore[arg-type]
        return pl.Series(labels, dtype=pl.Int64)
    return pl.Series(labels) if kinds == {float} else pl.Series(list(map(str, labels)), dtype=pl.String)


def to_frame(found: Found, labels: pl.Series, nested: bool) -> pl.DataFrame:
    elements = labels.gather(found.patterns.items)
    if nested:
        elements = _grouped(elements, found.patterns.set_offsets)
    return pl.DataFrame({"pattern": _grouped(elements, found.patterns.offsets), "support": found.supports})


def _grouped(values: pl.Series, offsets: Array) -> pl.Series:
    rows = pl.DataFrame({"row": pl.Series(owners(offsets)).set_sorted(), "values": values})
    return rows.group_by("row", maintain_order=True).agg("values")["values"]


def _spelled(found: Found, names: pl.Series, nested: bool) -> pl.DataFrame:
    sets = pl.col("pattern").list.eval(pl.element().list.join(TABLE.between_items)) if nested else pl.col("pattern")
    return to_frame(found, names, nested).with_columns(sets.list.join(TABLE.between_sets))


def write_csv(batches: Iterable[Found], labels: Sequence[Hashable], nested: bool, path: Path) -> None:
    names = label_series(labels).cast(pl.String)
    with path.open("wb") as file:
        file.write(b"pattern,support\n")
        for batch in batches:
            as_inert_text(_spelled(batch, names, nested)).write_csv(file, include_header=False)


def write_xlsx(batches: Iterable[Found], labels: Sequence[Hashable], nested: bool, path: Path) -> None:
    write_sheet(_spelled(Found.join(list(batches)).by_support(), label_series(labels).cast(pl.String), nested), path)


def write_parquet(batches: Iterable[Found], labels: Sequence[Hashable], nested: bool, path: Path) -> None:
    """Polars cannot append to a Parquet file, so the batches wait on disk beside it."""
    names = label_series(labels)
    with TemporaryDirectory(prefix=".patterns-", dir=path.parent) as folder:
        parts: list[Path] = []
        for batch in chain([Found.join([])], batches):
            parts.append(Path(folder, f"{len(parts)}.arrow"))
            to_frame(batch, names, nested).write_ipc(parts[-1], compression="lz4")
        with path.open("wb") as file:
            pl.scan_ipc(parts, glob=False, hive_partitioning=False).sink_parquet(file)
