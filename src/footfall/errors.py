"""The one error that footfall raises for a user's mistake."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class FootfallError(ValueError):
    """Bad input or options. The message names the file, line or option, and the remedy."""


def require_choice(name: str, value: object, choices: Iterable[object]) -> None:
    choices = list(choices)
    if value not in choices:
        raise FootfallError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}.")


def require_whole(name: str, value: object, lowest: int, highest: int | None = None) -> None:
    whole = hasattr(value, "__index__") and not isinstance(value, bool)
    if not whole or value < lowest or (highest is not None and value > highest):  # type: ignore[operator]
        bounds = f"of {lowest:,} or more" if highest is None else f"from {lowest:,} to {highest:,}"
        raise FootfallError(f"{name} must be a whole number {bounds}, not {value!r}.")


def require_share(name: str, value: object) -> None:
    if not isinstance(value, int | float) or not 0 <= value <= 1:
        raise FootfallError(f"{name} must be a number from 0 to 1, not {value!r}.")


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(word, list(choices), n=1)
    return f" Did you mean {close[0]!r}?" if close else ""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an optional part, so that a missing library names the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise FootfallError(
            f"This needs the '{extra}' extra ({error.name} is missing). "
            f'In the footfall folder, run: pip install ".[{extra}]"'
        ) from error
