"""Participants' text and numbers in the study's language."""

import gettext
from collections.abc import Callable
from decimal import Decimal
from functools import cache, lru_cache
from html import escape
from typing import Any

from babel import Locale
from babel.numbers import format_decimal
from otree import settings
from otree.api import cu

from coordlab.lab.catalogues import fill_blanks

LOCALE = Locale.parse(settings.LANGUAGE_CODE_ISO)

# gettext looks for its file at every call.
from_catalogue = cache(gettext.gettext)


def say(text: str, **values: Any) -> str:
    """`text` from the catalogue, as HTML with its {blanks} filled. Templates have `{{ say }}`."""
    return translate(text, values.__getitem__)


def translate(text: str, value_of: Callable[[str], Any]) -> str:
    return fill_blanks(from_catalogue(text), lambda name: escape(show(value_of(name))))


def show(value: Any) -> str:
    """Decimals are money, and other numbers are points, efforts or counts."""
    if isinstance(value, Decimal):
        return str(cu(value)).replace(" ", "\u00a0")
    if isinstance(value, int | float):
        return _number(round(value, 4) + 0)
    return str(value)


@lru_cache(4096)
def _number(value: float) -> str:
    return format_decimal(value, "#,##0.####", LOCALE).replace("-", "−")
