"""The currency of the study that a design belongs to."""

import re
from collections.abc import Iterable
from pathlib import Path

from coordlab.inputs.text_files import read_text

_SETTING = re.compile(r"""^REAL_WORLD_CURRENCY_CODE\s*=\s*["'](\w+)["']""", re.MULTILINE)


def currency_in(folders: Iterable[Path]) -> str:
    """The code in the first settings.py that has one, or "". Running it would start oTree."""
    for folder in folders:
        settings = folder / "settings.py"
        if settings.is_file() and (codes := _SETTING.findall(read_text(settings))):
            return codes[-1]
    return ""
