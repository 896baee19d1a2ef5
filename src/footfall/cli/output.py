"""Results go to standard output; summaries go to standard error."""

import json
import sys
from pathlib import Path
from typing import Any

from footfall.errors import FootfallError


def say(text: object = "") -> None:
    print(text, file=sys.stderr)


def print_json(result: Any) -> None:
    print(json.dumps(result, indent=2, ensure_ascii=False))


def printable(line: str) -> str:
    """A line that holds a shop's own text, with nothing in it that a terminal would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in line)


def refuse_overwriting(output: Path | None, *inputs: Path | None) -> None:
    if (
        output
        and output.exists()
        and not output.is_char_device()
        and any(path and path.exists() and output.samefile(path) for path in inputs)
    ):
        raise FootfallError(f"{output} is one of the inputs. Name another file to write.")
