"""Replaces given words wherever they stand in a text, in JSON, or in nested Python values."""

import json
import re
from collections.abc import Iterable, MutableMapping
from typing import Any

from coordlab.lab.admin.text_fields import is_json

ERASED = "[erased]"


class Redactor:
    def __init__(self, secrets: Iterable[str]) -> None:
        either = "|".join(map(re.escape, sorted(secrets, key=len, reverse=True))) or "(?!)"
        # Only whole words match, so that erasing desk1 leaves desk10 and desk1-b alone.
        self._pattern = re.compile(rf"(?<![^\W_])(?:{either})(?![^\W_]|-\w)", re.IGNORECASE)

    def text(self, text: str) -> str:
        """JSON stays valid, and stays exactly as it was if it holds nothing to erase."""
        if not is_json(text):
            return self._pattern.sub(ERASED, text)
        before, after = (json.dumps(v) for v in (json.loads(text), self._value(json.loads(text))))
        return text if before == after else after

    def clean(self, values: MutableMapping[Any, object], but: str = "") -> None:
        """Change a dictionary's keys and values in place, except the entry named `but`."""
        entries = list(values.items())
        values.clear()
        for key, value in entries:
            if but and key == but:
                values[key] = value
                continue
            name = self._value(key)
            while name != key and (name in values or name in dict(entries)):  # erased earlier
                name = f"{name}+"
            values[name] = self._value(value)

    def _value(self, value: object) -> object:
        if isinstance(value, str):
            return cleaned if (cleaned := self.text(value)) != value else value
        if isinstance(value, dict):
            self.clean(value)
        elif type(value) in (list, tuple, set):
            return type(value)(map(self._value, value))  # type: ignore[call-arg,call-overload]
        return value
