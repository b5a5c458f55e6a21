"""Participants' text and numbers in the study's language."""

from collections.abc import Callable
from decimal import Decimal
from gettext import gettext
from html import escape
from typing import Any

from babel import Locale
from babel.numbers import format_decimal
from otree import settings
from otree.api import cu

from coordlab.lab.catalogues import fill_blanks

LOCALE = Locale.parse(settings.LANGUAGE_CODE_ISO)


def say(text: str, **values: Any) -> str:
    """`text` from the catalogue, as HTML with its {blanks} filled. Templates have `{{ say }}`."""
    return translate(text, values.__getitem__)


def translate(text: str, value_of: Callable[[str], Any]) -> str:
    return fill_blanks(gettext(text), lambda name: escape(show(value_of(name))))


def show(value: Any) -> str:
    """Decimals are money, and other numbers are points, efforts or counts."""
    if isinstance(value, Decimal):
        return str(cu(value))
    if isinstance(value, int | float):
        return format_decimal(round(value, 4) + 0, "#,##0.####", LOCALE).replace("-", "−")
    return str(value)
