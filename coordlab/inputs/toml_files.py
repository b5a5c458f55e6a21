"""The small TOML files that users write: designs, parameters and surveys."""

import re
import tomllib
from pathlib import Path
from typing import Any

from coordlab.errors import InputError
from coordlab.inputs.text_files import read_text

MAX_BYTES = 100_000


def read_toml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"This file is too large. The limit is {MAX_BYTES:,} bytes.")
    text = re.sub("\r\n?", "\n", read_text(path))
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        pasted = " The file has non-breaking spaces: type plain ones." if "\xa0" in text else ""
        raise InputError(
            f"This is not valid TOML: {error}. Write each key once, words in straight quotes, "
            'decimals with a point and lists in brackets: key = "word", other = [0.5, 0.9].'
            + pasted
        ) from None
