"""A block of log lines as columns.

Logs repeat themselves, so a column is a code for each line and a short list of distinct texts. Everything that
takes a regular expression then runs once for each distinct text, not once for each line.
"""

import json
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from footfall.logs import _kernel
from footfall.logs.hashing import mixed, number
from footfall.logs.layouts import Layout
from footfall.logs.rewriting import rewrite
from footfall.runtime.arrays import Array, offsets_of

_USUAL_LINE_BYTES = 100  # or more


class Column(NamedTuple):
    codes: Array
    texts: pl.Series

    def each(self, expression: pl.Expr) -> Array:
        """For each line, the value of an expression over `pl.first()`, the text."""
        values: Array = self.texts.to_frame().select(expression).to_series().to_numpy()[self.codes]
        return values

    def joined(self, separator: str, other: "Column") -> "Column":
        codes, firsts = number(mixed(self.codes, other.codes))
        return Column(
            codes, self.texts.gather(self.codes[firsts]) + separator + other.texts.gather(other.codes[firsts])
        )


class Lines:
    """The lines of padded bytes."""

    def __init__(self, padded: bytearray) -> None:
        self.data = np.frombuffer(padded, np.uint8)
        size = len(padded) - _kernel.PADDING
        room, count = -1, size // _USUAL_LINE_BYTES
        while count > room:
            room = count
            starts, ends = np.empty((2, room), np.int64)
            count = _kernel.find_lines(self.data, size, starts, ends)
        self.starts, self.ends = starts[:count], ends[:count]

    @classmethod
    def of(cls, text: bytes) -> "Lines":
        return cls(bytearray(text + bytes(_kernel.PADDING)))

    def __len__(self) -> int:
        return len(self.starts)

    def blank(self) -> Array:
        """Which lines are empty or comments."""
        blank: Array = (self.starts == self.ends) | (self.data[self.starts] == ord("#"))
        return blank


class Fields:
    """The fields of some lines. Those of a line that does not fit the layout mean nothing."""

    def __init__(self, lines: Lines, layout: Layout) -> None:
        self.layout, self._data = layout, lines.data
        spans = np.zeros((len(layout.roles), 3, len(lines)), np.int64)
        self.whole = np.empty(len(lines), np.bool_)
        split = _kernel.split_json if layout.is_json else _kernel.split_text
        split(lines.data, lines.starts, lines.ends, _steps(layout), spans, self.whole)
        self._spans = dict(zip(layout.roles, spans, strict=True))

    def __contains__(self, role: str) -> bool:
        return role in self._spans

    def hashes(self, role: str) -> Array:
        return self._spans[role][2].view(np.uint64) if role in self else np.zeros(len(self.whole), np.uint64)

    def line_hashes(self) -> Array:
        return mixed(*map(self.hashes, sorted(self._spans)))

    def column(self, role: str, rows: Array | slice = slice(None)) -> Column:
        """The field's texts, unescaped. A field that is "-", or that the format lacks, is empty."""
        if role not in self:
            return Column(np.zeros(len(self.whole), np.int32)[rows], pl.Series([""]))
        starts, ends, hashes = (values[rows] for values in self._spans[role])
        codes, firsts = number(hashes.view(np.uint64))
        starts, ends = starts[firsts], ends[firsts]
        joined = np.empty((ends - starts + 1).sum(), np.uint8)
        _kernel.join_spans(self._data, starts, ends, joined)
        text = str(joined.data, errors="replace")
        texts = pl.Series([text]).str.split("\n")[0][:-1]
        if "\\" in text:
            # Servers write other bytes than ASCII as \xHH. In a URL that is the same as %HH.
            texts = texts.str.replace_all(r"\\x([[:xdigit:]]{2})|(\\\\)", "${2}%${1}").str.replace_all(r"\\\\%", r"\\")
            texts = rewrite(texts, r"\\u", _unescape) if self.layout.is_json else texts
            texts = texts.str.replace_all(r'\\(["/\\])', "${1}")
        if self.layout.encodes_percent:
            texts = texts.str.replace_all("%25", "%", literal=True)
        return Column(codes, texts.replace(["-", "null"] if self.layout.is_json else ["-"], ""))


def text_hashes(texts: pl.Series) -> Array:
    """Unlike Polars' hashes, these are the same in every version."""
    joined = texts.str.replace_all("\n", "", literal=True).str.join("\n").cast(pl.Binary).item()
    lines, hashes = Lines.of(joined + b"\n"), np.empty(len(texts), np.uint64)
    _kernel.hash_spans(lines.data, lines.starts[: len(texts)], lines.ends[: len(texts)], hashes)
    return hashes


def _unescape(text: str) -> str:
    try:
        return str(json.loads(f'"{text}"', strict=False)).encode(errors="replace").decode()
    except ValueError:
        return text


@cache
def _steps(layout: Layout) -> _kernel.Steps:
    literals = [field.literal.encode() for field in layout.fields]
    return _kernel.Steps(
        np.frombuffer(bytearray().join(literals), np.uint8),
        offsets_of(np.array([len(literal) for literal in literals])),
        np.array([layout.roles.index(field.role) if field.role else _kernel.IGNORED for field in layout.fields]),
        np.array([field.spaces for field in layout.fields]),
        np.array([field.is_list for field in layout.fields]),
    )
