"""Wordings that leave marks in a page, so that a draft can tell where each piece came from."""

import re
from dataclasses import fields
from typing import Self

from coordlab.texts.language import BLANK
from coordlab.texts.wording import Wording

# The marks are characters that no text has.
_START, _MIDDLE, _END, _SOURCE = "\ue010", "\ue011", "\ue012", "\ue013"
FILLED_BLANK = re.compile(f"{_START}(\\w+){_MIDDLE}([^{_START}{_END}]*){_END}")  # name and value


class _Marked(Wording):
    # Text that is kept in memory for the plain wording must not be taken for this one.
    __eq__, __hash__ = object.__eq__, object.__hash__

    @classmethod
    def of(cls, wording: Wording) -> Self:
        return cls(**{field.name: getattr(wording, field.name) for field in fields(wording)})


class WithMarkedBlanks(_Marked):
    """A `FILLED_BLANK` follows each value. None comes before it, since it may get a capital."""

    def sentence(self, english: str) -> str:
        def marked(blank: re.Match[str]) -> str:
            is_plural = blank[2] is not None
            return blank[0] + ("" if is_plural else f"{_START}{blank[1]}{_MIDDLE}{blank[0]}{_END}")

        return BLANK.sub(marked, super().sentence(english))


class WithMarkedSentences(_Marked):
    """A sentence is often prepared and then not shown. The marks tell which ones reach a page."""

    def sentence(self, english: str) -> str:
        return f"{super().sentence(english)}{_SOURCE}{english.encode().hex()}{_SOURCE}"

    @staticmethod
    def sentences_in(page: str) -> list[str]:
        """Each by its English text."""
        codes = re.findall(f"{_SOURCE}([0-9a-f]+){_SOURCE}", page)
        return list(dict.fromkeys(bytes.fromhex(code).decode() for code in codes))
