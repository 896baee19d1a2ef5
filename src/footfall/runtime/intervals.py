"""Confidence intervals of shares."""

from typing import Any

import numpy as np

TWO_SIDED, ONE_SIDED = 1.959964, 1.645  # standard errors for 95% certainty


def wilson(share: Any, size: Any, errors: float = TWO_SIDED) -> tuple[Any, Any]:
    """The low and high end for a share of `size` trials. Both may be arrays."""
    middle = share + errors**2 / (2 * size)
    margin = errors * np.sqrt(share * (1 - share) / size + (errors / (2 * size)) ** 2)
    return (middle - margin) / (1 + errors**2 / size), (middle + margin) / (1 + errors**2 / size)
