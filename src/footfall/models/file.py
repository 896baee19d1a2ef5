"""The model file: plain arrays and a JSON header, in the safetensors layout. Nothing in it is code.

Kernels do not check bounds, so every array comes out through a method that checks what it may index.
"""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from footfall.data.texts import Texts
from footfall.errors import FootfallError
from footfall.runtime.arrays import Array
from footfall.runtime.files import PathLike, replacing

FORMAT_VERSION = 1

_OPENING = b'{"__metadata__":{"footfall"'  # after the header's length
_MAX_HEADER_BYTES = 1 << 24
_DTYPES = {"BOOL": "?", "U8": "u1", "I8": "i1", "U16": "<u2", "I16": "<i2", "U32": "<u4", "I32": "<i4"}
_DTYPES |= {"U64": "<u8", "I64": "<i8", "F32": "<f4", "F64": "<f8"}


def write_model_file(path: PathLike, header: Mapping[str, Any], parts: Mapping[str, Array | Texts]) -> None:
    from safetensors.numpy import save

    arrays: dict[str, Array] = {}
    for name, part in parts.items():
        if isinstance(part, Texts):
            arrays |= {f"{name}.data": part.data, f"{name}.offsets": part.offsets}
        else:
            arrays[name] = np.ascontiguousarray(part)
    header = {"format": FORMAT_VERSION, **header}
    metadata = json.dumps({**header, "checksum": _checksum(header, arrays)})
    with replacing(path) as scratch:
        scratch.write_bytes(save(arrays, {"footfall": metadata}))


def is_model_file(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(8 + len(_OPENING))[8:] == _OPENING


class ModelFile:
    """A file is read whole unless `mapped`. Map only a file that nothing will overwrite in place."""

    def __init__(self, path: PathLike, *, mapped: bool = False) -> None:
        self.path = Path(path)
        layout, start = self._read_layout()
        self.header: dict[str, Any] = layout.pop("__metadata__")
        if self.header["format"] > FORMAT_VERSION:
            raise FootfallError(f"{path} was written by a newer footfall (format {self.header['format']}). Upgrade.")
        # Copy on write, since Numba would compile every kernel a second time for read-only arrays.
        content = np.asarray(np.memmap(path, np.uint8, "c")) if mapped else np.fromfile(path, np.uint8)
        try:
            self._arrays = {name: _view(content[start:], **entry) for name, entry in layout.items()}
        except (KeyError, TypeError, ValueError):
            raise self._damaged("it is cut short") from None
        self.require(self.header.pop("checksum", None) == _checksum(self.header, self._arrays), "its checksum")
        if isinstance(options := self.header.get("options"), dict):
            options.pop("least_support", None)  # some files of format 1 have it. It never bore on an answer

    def _read_layout(self) -> tuple[dict[str, Any], int]:
        try:
            with self.path.open("rb") as file:
                size = int.from_bytes(file.read(8), "little")
                text = file.read(min(size, _MAX_HEADER_BYTES))
        except OSError as error:
            raise FootfallError(f"Cannot read the model {self.path}: {error.strerror}.") from None
        if len(text) < size and text.startswith(_OPENING):
            raise self._damaged("it is cut short")
        try:
            layout = json.loads(text)
            header = json.loads(layout["__metadata__"]["footfall"])
            return {**layout, "__metadata__": {**header, "format": int(header["format"])}}, 8 + size
        except (KeyError, TypeError, ValueError, RecursionError):
            raise FootfallError(f"{self.path} is not a footfall model. `footfall train` writes one.") from None

    def array(
        self, name: str, dtype: DTypeLike, *shape: int | None, below: int | None = None, lowest: int = 0
    ) -> Array:
        """The array, of the given shape (None is any length) and with whole values in range if `below` is given."""
        shape = shape or (None,)
        self.require(name in self._arrays, name)
        array = self._arrays[name]
        self.require(array.dtype == dtype and array.ndim == len(shape), name)
        self.require(all(wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True)), name)
        self.require(below is None or not array.size or (lowest <= array.min() and array.max() < below), name)
        return array

    def offsets(self, name: str, rows: int | None, total: int) -> Array:
        """The offsets of `rows` ragged rows (None is any number) over `total` values."""
        offsets = self.array(name, np.int64, None if rows is None else rows + 1)
        self.require(len(offsets) and offsets[0] == 0 and offsets[-1] == total, name)
        self.require((offsets[1:] >= offsets[:-1]).all(), name)
        return offsets

    def texts(self, name: str, count: int | None = None) -> Texts:
        data = self.array(f"{name}.data", np.uint8)
        return Texts(data, self.offsets(f"{name}.offsets", count, len(data)))

    def require(self, condition: object, what: str) -> None:
        if not condition:
            raise self._damaged(f"{what} is wrong")

    def _damaged(self, cause: str) -> FootfallError:
        return FootfallError(f"The model {self.path} is damaged: {cause}. Copy or train it again.")


def _view(body: Array, dtype: str, shape: list[int], data_offsets: list[int]) -> Array:
    start, end = data_offsets
    return body[start:end].view(_DTYPES[dtype]).reshape(shape)


def _checksum(header: Mapping[str, Any], arrays: Mapping[str, Array]) -> int:
    checksum = zlib.crc32(json.dumps(header, sort_keys=True).encode())
    for name in sorted(arrays):
        checksum = zlib.crc32(arrays[name].reshape(-1).view(np.uint8).data, checksum)
    return checksum
