"""Quotes as exporters really write them. Polars reads strict CSV only, and may join rows over a stray quote."""

import mmap
import re
from codecs import BOM_UTF8
from pathlib import Path

import polars as pl

from footfall.data.tables.source import Source
from footfall.errors import FootfallError


def strictly_quoted(source: Source, separator: str, line_end: str) -> Source:
    """The same cells in strict CSV, which has no inch mark in a bare cell and no space around a quoted one."""
    if not _has_quotes(source.content) or (line_end == "\n" and _has_strict_lines(source.content, separator)):
        return source
    text = source.read().removeprefix(BOM_UTF8)

    def strict(match: re.Match[bytes]) -> bytes:
        if match["loose"] is None:
            return match["padded"] or match[0]
        cell = match["loose"].strip()
        if cell.startswith(b'"') and (cell.count(b'"') % 2 or b'\\"' in cell):
            if not cell[1:].endswith(b'"'):
                line = text.count(line_end.encode(), 0, match.start()) + 1
                raise FootfallError(f"{source.name}, line {line}: a quote opens and never closes. Is the file cut?")
            cell = cell[1:-1].replace(b'\\"', b'"')
        return b'"' + cell.replace(b'"', b'""') + b'"'

    ends, quoted = re.escape(separator) + r"\r\n", r'"[^"]*+(?:""[^"]*+)*+"'
    sound_cells = rf'(?:(?:{quoted}|[^{ends}"]*+)[{ends}]){{1,1000}}+'
    other_cell = rf' *(?P<padded>{quoted}) *(?![^{ends}])|(?P<loose>[^{ends}"]*+"[^{ends}]*)'
    return Source(source.name, re.sub(rf"(?<![^{ends}])(?:{sound_cells}|{other_cell})".encode(), strict, text))


def _has_quotes(content: Path | bytes) -> bool:
    if isinstance(content, bytes):
        return b'"' in content
    with content.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
        return mapped.find(b'"') >= 0


def _has_strict_lines(content: Path | bytes, separator: str) -> bool:
    """Whether each line is a whole row of strict CSV. This is far quicker to learn than it is to mend one."""
    separator = f"[{separator}]"
    cell = rf'(?:"(?:[^"]|"")*"|[^"{separator}]*)'
    is_strict = pl.col("line").str.contains(rf"^\uFEFF?{cell}(?:{separator}{cell})*\r?$")
    return bool(pl.scan_lines(content, glob=False).select(is_strict.all()).collect().item())
