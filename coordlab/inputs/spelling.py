"""Writes any setting as one line of text, and reads it back, as web forms and `--set` need."""

import json
import re
import tomllib
from collections.abc import Mapping
from typing import Any

from coordlab.errors import InputError

PARAMETER_PREFIX = "parameters."
_LONGEST_QUOTATION = 200


def plain_key(typed: object) -> str:
    """A key in lower case, with underscores. The name after a dot keeps its letter case."""
    key, dot, name = str(typed).partition(".")
    return key.strip().lower().replace("-", "_").replace(" ", "_") + dot + name.strip()


def quoted(value: object) -> str:
    """A value as a design file would have it, cut short for an error message."""
    return shortened(readable(inline_toml(value)))


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTATION else f"{text[:_LONGEST_QUOTATION]}..."


def readable(toml: str) -> str:
    """The same TOML, with the signs ', < and & in place of their codes."""
    codes = r"\\\\|\\u00(26|27|3c)"  # an escaped backslash is skipped, since it starts no code
    return re.sub(codes, lambda code: chr(int(code[1], 16)) if code[1] else code[0], toml)


def spell(value: object, separator: str = "|") -> str:
    """A setting's value as a user would type it: inline TOML, except for a list of numbers."""
    if isinstance(value, tuple) and all(isinstance(item, int | float) for item in value):
        return separator.join(map(spell, value))
    if isinstance(value, tuple | Mapping):
        return inline_toml(value, " " if " " in separator else "") if value else ""
    if isinstance(value, bool | float):
        return str(value).lower().removesuffix(".0")
    return "" if value is None else str(value)


def inline_toml(value: object, space: str = " ") -> str:
    if isinstance(value, Mapping):
        pairs = (f"{_key(key)}{space}={space}{inline_toml(value[key], space)}" for key in value)
        return "{" + f",{space}".join(pairs) + "}"
    if isinstance(value, tuple | list):
        return "[" + f",{space}".join(inline_toml(item, space) for item in value) + "]"
    if isinstance(value, str | None):
        # These signs get their codes, so that the text is safe even where oTree does not escape it.
        text = json.dumps(value or "", ensure_ascii=False)
        return re.sub("['<&]", lambda found: f"\\u{ord(found[0]):04x}", text)
    return spell(value)


def read_inline(key: str, value: object, example: str) -> Any:
    """The list or table that a text spells as inline TOML. Anything else stays as it is."""
    if not (isinstance(value, str) and value.lstrip().startswith(("[", "{"))):
        return value
    try:
        return tomllib.loads(f"value = {value}")["value"]
    except (tomllib.TOMLDecodeError, RecursionError):
        raise InputError(
            f"{key} = {value[:200]} cannot be read. Write it as in a design file, with words in "
            f"quotes: {key} = {example}."
        ) from None


def _key(key: object) -> str:
    return str(key) if re.fullmatch(r"[\w-]+", str(key), re.ASCII) else inline_toml(str(key))
