"""Log files, plain or compressed: finding them, and reading them as chunks of whole lines."""

import os
import re
import sys
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import BinaryIO, TypeAlias

from xopen import xopen

from footfall.errors import FootfallError
from footfall.logs._kernel import PADDING
from footfall.logs.formats import given_format, recognise
from footfall.logs.layouts import Layout
from footfall.runtime.files import PathLike

Paths: TypeAlias = PathLike | Iterable[PathLike]

BLOCK_BYTES = 16 << 20
MAX_LINE_BYTES = 1 << 20
_HEAD_BYTES = 64 << 10
_USUAL_COMPRESSION = 16
_ERROR_LOG = re.compile(r"(?i)^(?!.*access).*error")


@dataclass(frozen=True)
class Log:
    """The lines of a log that start within the bytes start:end, or all of them."""

    number: int
    name: str
    path: Path
    layout: Layout
    opening: bytes  # its first entries, by which a copy of it is known inside another log
    size: int = 0
    seekable: bool = False
    piped: Iterator[bytearray] | None = None  # a pipe can be read only once, so it stays open
    first_bytes: bytes = b""  # as they are on disk
    start: int = 0
    end: int | None = None

    @property
    def expected_bytes(self) -> int:
        return self.size * (1 if self.seekable else _USUAL_COMPRESSION)

    def chunks(self) -> Iterator[tuple[bytearray, int]]:
        """Whole lines followed by the tokenizer's padding, and how many bytes on disk they stand for."""
        if self.piped is not None:
            yield from ((data, len(data)) for data in self.piped)
            return
        with _opened(self.path, self.name) as raw:
            if raw.read(len(self.first_bytes)) != self.first_bytes:
                raise FootfallError(f"{self.name} was rotated while it was being read. Run the command again.")
            raw.seek(0)
            with _decompressed(raw, self.name) as file:
                if self.start:
                    file.seek(self.start - 1)
                    file.readline()
                done = self.start
                for data in _whole_lines(file, self.name, self.end, expected=self.expected_bytes):
                    yield data, raw.tell() - done
                    done = raw.tell()


@contextmanager
def open_logs(paths: Paths, log_format: str | None) -> Iterator[list[Log]]:
    """The logs that have entries. A folder stands for the files in it, and "-" for standard input."""
    given = given_format(log_format) if log_format else None
    with ExitStack() as pipes:
        logs: list[Log] = []
        for path in _files(paths):
            if log := _open_log(len(logs), path, given, pipes):
                logs.append(log)
        yield logs


def _files(paths: Paths) -> Iterator[Path]:
    named = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not named:
        raise FootfallError("Name at least one log, or - for standard input.")
    for path in map(Path, named):
        if path.is_dir():
            # Servers keep their error logs beside their access logs.
            yield from sorted(it for it in path.rglob("[!.]*") if it.is_file() and not _ERROR_LOG.search(it.name))
        elif path.exists() or str(path) == "-":
            yield path
        else:
            raise FootfallError(f"The log {path} does not exist.")


def _open_log(number: int, path: Path, given: Layout | None, pipes: ExitStack) -> Log | None:
    is_stdin = str(path) == "-"
    name = "standard input" if is_stdin else str(path)
    piped, size, seekable, first_bytes = None, 0, False, b""
    if path.is_file() and not is_stdin:
        with _opened(path, name) as raw:
            size, first_bytes = path.stat().st_size, raw.read(256)
            raw.seek(0)
            with _decompressed(raw, name) as file:
                first, seekable = next(_whole_lines(file, name, expected=_HEAD_BYTES), bytearray()), file is raw
    else:
        rest = _piped_lines(sys.stdin.buffer if is_stdin else pipes.enter_context(_opened(path, name)), name)
        first = next(rest, bytearray())
        piped = chain([first], rest)
    head = bytes(first[: min(len(first) - PADDING, _HEAD_BYTES + MAX_LINE_BYTES)])
    entries = [line for line in head.split(b"\n") if line.strip() and not line.startswith(b"#")]
    if head.count(b"\r") > 2 * head.count(b"\n"):
        raise FootfallError(f"The lines of {name} end in carriage returns alone. Save it with line feeds.")
    try:
        layout = given or recognise(head)
    except FootfallError as error:
        raise FootfallError(f"Cannot read {name}. {error}") from None
    if layout is None or not first:
        return None
    return Log(number, name, path.absolute(), layout, b"\n".join(entries[:2]), size, seekable, piped, first_bytes)


def _opened(path: Path, name: str) -> BinaryIO:
    try:
        return path.open("rb")
    except OSError as error:
        raise FootfallError(f"Cannot read {name}: {error.strerror}.") from None


@contextmanager
def _decompressed(raw: BinaryIO, name: str) -> Iterator[BinaryIO]:
    try:
        yield xopen(raw, "rb", threads=0)
    except (FootfallError, MemoryError):
        raise
    except Exception as error:  # each decompressor has errors of its own, and some quote the file's bytes
        reason = getattr(error, "strerror", None) or "the compressed data is cut short or damaged"
        raise FootfallError(f"Cannot read {name}: {reason}.") from None


def _piped_lines(raw: BinaryIO, name: str) -> Iterator[bytearray]:
    with _decompressed(raw, name) as file:
        yield from _whole_lines(file, name, expected=BLOCK_BYTES)


def _whole_lines(file: BinaryIO, name: str, end: int | None = None, *, expected: int) -> Iterator[bytearray]:
    """Padded chunks of the lines that start before `end`. `expected` keeps the buffers of a small file small."""
    size = min(BLOCK_BYTES, max(expected, _HEAD_BYTES))
    while (wanted := size if end is None else min(size, end - file.tell())) > 0:
        data = bytearray(wanted + _HEAD_BYTES)  # with room to finish the last line in place
        del data[file.readinto(memoryview(data)[:wanted]) :]  # type: ignore[attr-defined]
        if not data:
            return
        # A server that writes on after its log was truncated leaves a hole of zeros at the start.
        if data[0] == 0 and not (data := data.lstrip(b"\0")):
            continue
        if data.startswith(BOM_UTF8):
            del data[: len(BOM_UTF8)]
        if not data.endswith(b"\n"):
            rest = file.readline(MAX_LINE_BYTES)
            if len(rest) == MAX_LINE_BYTES:
                raise FootfallError(f"{name} has a line of more than {MAX_LINE_BYTES >> 20} MiB: it is no access log.")
            data += rest.removesuffix(b"\n") + b"\n"
        data += bytes(PADDING)
        yield data
