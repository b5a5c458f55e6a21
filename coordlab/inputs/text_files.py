"""A user's text file as text, whichever way their editor saved it."""

from pathlib import Path

import charset_normalizer

_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252", "latin_1"]


def read_text(path: Path) -> str:
    """Without a byte-order mark, and with the file's own line ends."""
    fitting = charset_normalizer.from_path(
        path, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False
    )
    # Not `best`, which goes by looks, and takes UTF-8 with one minus sign for Windows-1252.
    return str(min(fitting, key=lambda match: _ENCODINGS.index(match.encoding), default=""))
