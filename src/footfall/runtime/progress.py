"""Progress bars, on standard error, for work that takes long enough to notice."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_open: list[str] = []


def is_watched() -> bool:
    """Whether standard error is a terminal or a notebook."""
    return sys.stderr.isatty() or "ipykernel" in sys.modules


@contextmanager
def progress(label: str, total: float | None = None, unit: str = "") -> Iterator[Callable[[float], object]]:
    """Yield a function to call with each amount done. Only a terminal or a notebook shows the bar."""
    # A notebook cannot move its cursor up, so it shows only the outermost bar.
    if not is_watched() or (_open and not sys.stderr.isatty()):
        yield lambda _: None
        return
    from tqdm import tqdm

    layout = "{l_bar}{bar}| {elapsed}<{remaining}" if total else "{desc}: {n:,}{unit} [{elapsed}]"
    _open.append(label)
    try:
        with tqdm(desc=label, total=total, unit=unit, bar_format=layout, delay=1, leave=False) as bar:
            yield bar.update
    finally:
        _open.pop()
