"""A user's text file as text, whichever way their editor saved it."""

from pathlib import Path

import charset_normalizer

_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252", "latin_1"]


def read_text(path: Path) -> str:
    """The text has no byte-order mark, and keeps the file's own line ends."""
    fitting = charset_normalizer.from_path(
        path, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False
    )
    # The library's `best` would read a UTF-8 file with a single minus sign as Windows-1252.
    return str(min(fitting, key=lambda match: _ENCODINGS.index(match.encoding), default=""))
