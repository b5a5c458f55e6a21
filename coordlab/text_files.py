"""A user's text file as text, whichever way their editor saved it."""

from pathlib import Path

import charset_normalizer

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]


def read_text(path: Path) -> str:
    """Without a byte-order mark, and with the file's own line ends."""
    decoded = charset_normalizer.from_path(path, cp_isolation=_ENCODINGS, threshold=10).best()
    return str(decoded or "")
