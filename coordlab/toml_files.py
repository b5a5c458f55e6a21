"""The small TOML files that users write: designs, parameters and surveys."""

import tomllib
from pathlib import Path
from typing import Any

from coordlab.errors import InputError
from coordlab.text_files import read_text

MAX_BYTES = 100_000


def read_toml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"Such a file is at most {MAX_BYTES:,} bytes of key = value lines.")
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"This is not valid TOML: {error}. Write each key once, words in straight quotes, "
            'decimals with a point and lists in brackets: key = "word", other = [0.5, 0.9].'
        ) from None
