"""A file's bytes, whether it is plain, compressed or a pipe."""

import io
import os
import sys
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from xopen import xopen

from footfall.errors import FootfallError
from footfall.runtime.files import PathLike

_HEAD_BYTES = 1 << 18


@dataclass(frozen=True)
class Source:
    name: str
    content: Path | bytes

    @classmethod
    def at(cls, path: PathLike) -> "Source":
        """`-` is standard input. A pipe is read whole, since a table is read more than once."""
        if str(path) == "-":
            return cls("standard input", sys.stdin.buffer.read())
        if str(path).startswith(("http:/", "https:/")):
            raise FootfallError("footfall reads files, and this is a web address. Download it first.")
        file = Path(path).expanduser()
        if file.is_dir():
            raise FootfallError(f"{path} is a folder. Name the files in it.")
        if not file.exists():
            raise FootfallError(f"{path} does not exist.")
        return cls(str(path), file if file.is_file() else file.read_bytes())

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self._stored() as stored:
            file = xopen(stored, "rb", threads=0)
            try:
                yield file
            except Exception as error:  # each decompressor has errors of its own
                if file is stored or isinstance(error, FootfallError | MemoryError):
                    raise
                raise FootfallError(f"{self.name} is cut short or damaged. Copy it again.") from error

    def _stored(self) -> IO[bytes]:
        """Without a name, so that the first bytes tell the compression: browsers unpack a file and keep its `.gz`."""
        if isinstance(self.content, bytes):
            return io.BytesIO(self.content)
        return os.fdopen(os.open(self.content, os.O_RDONLY | getattr(os, "O_BINARY", 0)), "rb")

    def head(self) -> bytes:
        with self.open() as file:
            return file.read(_HEAD_BYTES)

    def read(self) -> bytes:
        with self.open() as file:
            return file.read()

    def unpacked(self) -> "Source":
        """The same source, with a `content` that is not compressed."""
        with self._stored() as stored:
            return self if stored.read(_HEAD_BYTES) == self.head() else Source(self.name, self.read())

    def first_mark(self) -> bytes:
        """The first character that is not blank: `<` for XML, `{` or `[` for JSON."""
        return self.head().removeprefix(BOM_UTF8).lstrip()[:1]
