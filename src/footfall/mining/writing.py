"""Writing patterns to a file batch by batch, whole or not at all."""

from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path

from footfall.errors import FootfallError
from footfall.mining.found import Found
from footfall.mining.text import SPMF, Renderer
from footfall.runtime.files import PathLike, check_writable, replacing

FORMATS = (".spmf", ".txt", ".csv", ".xlsx", ".parquet")  # SPMF's own files end in .txt


def check_output(path: PathLike) -> str:
    """The format that a path asks for. A device or a pipe gets SPMF's."""
    check_writable(path)
    suffix = Path(path).suffix.lower()
    if suffix not in FORMATS and (Path(path).is_file() or not Path(path).exists()):
        raise FootfallError(f"Cannot tell the format of {path}. End its name in one of {', '.join(FORMATS)}.")
    return suffix


def write_patterns(batches: Iterable[Found], labels: Sequence[Hashable], nested: bool, path: PathLike) -> None:
    suffix = check_output(path)
    with replacing(path) as scratch:
        if suffix in (".csv", ".xlsx", ".parquet"):
            from footfall.mining import frames

            write = {".csv": frames.write_csv, ".xlsx": frames.write_xlsx, ".parquet": frames.write_parquet}[suffix]
            write(batches, labels, nested, scratch)
        else:
            renderer = Renderer(labels, SPMF)
            with scratch.open("wb") as file:
                for batch in batches:
                    file.write(renderer.lines(batch))
