"""The inputs of the log benchmarks. Another process makes them, so that the one that measures stays small."""

import subprocess
import sys
from pathlib import Path

LINES_PER_PART, LINES_PER_FILE = 500_000, 5_000_000


def prepared(folder: Path, lines: int, files: int = 1, ending: str = "") -> tuple[list[Path], Path]:
    """Rotated logs of so many lines in all, and their shop.toml."""
    parts, left = divmod(lines, files * LINES_PER_PART)
    if left or not parts:
        raise SystemExit(f"The number of lines must be a multiple of {files * LINES_PER_PART:,}.")
    folder.mkdir(parents=True, exist_ok=True)
    logs = [folder / f"{first}-{first + parts}.log{ending}" for first in range(0, files * parts, parts)]
    for number, log in enumerate(logs):
        if not log.exists():
            span = str(number * parts), str((number + 1) * parts)
            subprocess.run([sys.executable, "-m", "benchmarks.simulated_log", log, *span], check=True)
    return logs, folder / "shop.toml"
