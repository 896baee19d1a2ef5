"""The kinds of pattern, and where a search stops. Apart from the search, so that `--help` need not load Numba."""

from typing import Literal, get_args

from footfall.errors import FootfallError

Kind = Literal["frequent", "closed", "maximal"]
KINDS: tuple[Kind, ...] = get_args(Kind)

MAX_PATTERNS = 10_000_000
ITEMS_PER_PATTERN = 15  # very long patterns reach the limit sooner, so that it bounds bytes too


class TooManyPatterns(FootfallError):
    """The search stopped at its limit."""
