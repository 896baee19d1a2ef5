"""Writing any table as CSV, TSV, Parquet or xlsx, whole or not at all."""

from pathlib import Path

import polars as pl
import polars.selectors as cs

from footfall.errors import FootfallError
from footfall.runtime.files import PathLike, check_writable, replacing

FORMATS = (".csv", ".csv.gz", ".tsv", ".tsv.gz", ".parquet", ".xlsx")
VALUE_SEPARATOR = "|"
_SHEET_ROWS = 1_048_575
_MEASURED_ROWS, _WIDEST_COLUMN = 1000, 70

# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first. Text that already has such
# apostrophes gets one more, so that taking one off always gives the text back.
_FORMULA = r"'*[=+\-@\t\r]"
_NEGATIVE_NUMBER = r"^-\d+(\.\d+)?$"


def check_table_path(path: PathLike) -> str:
    """The format that a path asks for. Call it before long work, to refuse a bad path early."""
    check_writable(path)
    path = Path(path)
    for suffix in FORMATS:
        if path.name.lower().endswith(suffix):
            return suffix
    if not path.suffix and path.exists() and not path.is_file():  # a device or a pipe
        return ".csv"
    raise FootfallError(f"Cannot tell the format of {path}. End its name in one of {', '.join(FORMATS)}.")


def write_table(frame: pl.DataFrame, path: PathLike) -> None:
    """Write in the format that the path's ending names. Outside Parquet, lists of text are joined by `|`."""
    suffix = check_table_path(path)
    with replacing(path) as scratch:
        if suffix == ".parquet":
            frame.write_parquet(scratch)
        elif suffix == ".xlsx":
            write_sheet(_flat(frame), scratch)
        else:
            with scratch.open("wb") as file:
                as_inert_text(frame).write_csv(
                    file,
                    separator="\t" if suffix.startswith(".tsv") else ",",
                    compression="gzip" if suffix.endswith(".gz") else "uncompressed",
                )


def as_inert_text(frame: pl.DataFrame) -> pl.DataFrame:
    """The table, ready for `write_csv`: flat, and with no cell or header that a spreadsheet would run."""
    headers = pl.select(_guarded(pl.lit(pl.Series(frame.columns, dtype=pl.String)))).to_series()
    flat = _flat(frame)
    texts = [name for name, dtype in flat.schema.items() if dtype == pl.String]
    guarded = flat.with_columns(_guarded(pl.col(name)).alias(name) for name in texts)
    return guarded.rename(dict(zip(frame.columns, headers, strict=True)))


def unguarded(text: pl.Expr) -> pl.Expr:
    """Text as it was before `write_table`, or a shop's exporter, put an apostrophe in front of it."""
    return pl.when(text.str.contains(f"^'{_FORMULA}")).then(text.str.slice(1)).otherwise(text)


def _guarded(text: pl.Expr) -> pl.Expr:
    runs = text.str.contains(f"^{_FORMULA}") & ~text.str.contains(_NEGATIVE_NUMBER)
    return pl.when(runs).then(pl.lit("'") + text).otherwise(text)


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(
        cs.list().cast(pl.List(pl.String)).list.join(VALUE_SEPARATOR),
        (cs.enum() | cs.categorical()).cast(pl.String),
        cs.datetime(time_zone="*").dt.convert_time_zone("UTC").dt.strftime("%Y-%m-%dT%H:%M:%S%.fZ"),
    )


def write_sheet(frame: pl.DataFrame, path: Path) -> None:
    from xlsxwriter import Workbook

    if frame.height > _SHEET_ROWS:
        raise FootfallError(f"{frame.height:,} rows do not fit in a spreadsheet. Write .csv or .parquet instead.")
    options = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
    with path.open("wb") as file, Workbook(file, options) as book:
        sheet = book.add_worksheet()
        # write() takes "{=...}" for a formula whatever the options say.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, frame.columns)
        for place, row in enumerate(frame.iter_rows(), 1):
            sheet.write_row(place, 0, row)
        sheet.autofilter(0, 0, frame.height, frame.width - 1)
        for place, column in enumerate(frame.head(_MEASURED_ROWS)):
            longest = max([len(column.name) + 2, *(len(str(value)) for value in column)])
            sheet.set_column(place, place, min(longest + 1, _WIDEST_COLUMN if column.dtype == pl.String else 14))
