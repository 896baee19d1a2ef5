"""The account of reading event tables: what became of each row that was not empty."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field

# Reasons for leaving out a row that lose nothing.
REPEATS = HEADER_AGAIN, IN_EARLIER_FILE, SAME_EVENT = (
    "that repeat the header",
    "that an earlier file has too",
    "for further products or parameters of one event",
)


@dataclass
class TableSummary:
    kept: int = 0
    sessions: int = 0
    left_out: dict[str, int] = field(default_factory=dict)  # rows, by reason
    notes: list[str] = field(default_factory=list)
    surprises: list[str] = field(default_factory=list)  # the notes that a caller in Python must not miss

    def note(self, text: str, surprising: bool = True) -> None:
        if text not in self.notes:
            self.notes.append(text)
            self.surprises += [text] * surprising

    def warn(self) -> None:
        lost = {reason: rows for reason, rows in self.left_out.items() if reason not in REPEATS}
        left_out = [f"Left out rows: {tally(lost)}."] if lost else []
        if any(reason.startswith("named") for reason in lost):
            left_out.append("To keep an event of another name, give event_names, or drop the column of events.")
        if texts := left_out + self.surprises:
            warnings.warn(" ".join(texts), stacklevel=3)

    def __str__(self) -> str:
        lines = [f"Read {self.kept:,} events in {self.sessions:,} sessions.", *self.notes]
        if self.left_out:
            lines.append(f"Left out {sum(self.left_out.values()):,} rows: {tally(self.left_out)}.")
        if any(reason.startswith("named") for reason in self.left_out):
            lines.append(
                "To keep an event of another name, say what it is: --event-names NAME=view (or cart, purchase)."
            )
        return "\n  ".join(lines)


def tally(left_out: Mapping[str, int]) -> str:
    return ", ".join(f"{rows:,} {reason}" for reason, rows in left_out.items())
