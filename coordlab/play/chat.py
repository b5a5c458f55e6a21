"""A line of a group's chat, whoever wrote it."""

import unicodedata
from typing import NamedTuple

LONGEST_LINE = 300


class Line(NamedTuple):
    participant: int
    label: str
    text: str
    time: float  # seconds since 1970


def clean_line(typed: str) -> str:
    """One line of text, without the control characters that could hide or reorder it."""
    kept = (c for c in " ".join(typed.split()) if c.isprintable() or c == "\u200d")
    return unicodedata.normalize("NFC", "".join(kept))
