"""Settings files."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from footfall.errors import FootfallError, require_whole
from footfall.runtime.files import PathLike

MAX_BYTES = 1 << 24


@contextmanager
def settings_in(path: PathLike, newest_version: int, if_empty: str = "") -> Iterator[dict[str, Any]]:
    """Yield the file's keys, less its `version`. A mistake that the block finds in them gets the file's name.

    With `if_empty`, a file of white space alone is refused with that advice.
    """
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise FootfallError(f"It may have {MAX_BYTES >> 20} MiB at most.")
        text = Path(path).read_text(encoding="utf-8-sig")
        if if_empty and not text.strip():
            raise FootfallError(f"The file is empty. {if_empty}")
        settings = tomllib.loads(text)
        version = settings.pop("version", 1)
        require_whole("version", version, 1)
        if version > newest_version:
            raise FootfallError(f"It has version {version}, which needs a newer footfall. Upgrade.")
        yield settings
    except OSError as error:
        raise FootfallError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise FootfallError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise FootfallError(
            f'{path} is not valid TOML: {error}. Use straight quotes and plain spaces, as in name = "value".'
        ) from None
    except FootfallError as error:
        raise FootfallError(f"{path}: {error}") from None
