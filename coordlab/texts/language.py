"""Participants' text, numbers and money in the study's language."""

import gettext
import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import Decimal
from functools import cache, lru_cache
from html import escape
from typing import Any, Self

from babel import Locale
from babel.numbers import format_currency, format_decimal

from coordlab.texts.catalogues import LOCALES

# {rounds} prints a value, and {rounds:round|rounds} the word that agrees with it.
_BLANK = re.compile(r"\{(\w+)(?::([^{}]*))?\}")
_PLURAL_CATEGORIES = ("zero", "one", "two", "few", "many")

_spoken = ContextVar("language", default="")


class Money(Decimal):
    """An amount in a given currency. A plain Decimal is taken to be in the study's."""

    currency: str

    def __new__(cls, amount: Decimal | int | str, currency: str = "") -> Self:
        money = super().__new__(cls, amount)
        money.currency = currency
        return money


@contextmanager
def speaking(code: str) -> Iterator[None]:
    """Use another language than the study's, such as "en" for the experimenter."""
    token = _spoken.set(code)
    try:
        yield
    finally:
        _spoken.reset(token)


def say(text: str, /, **values: Any) -> str:
    """`text` from the catalogue, as HTML with its {blanks} filled. Templates have `{{ say }}`."""
    return translate(text, values.__getitem__)


def translate(text: str, value_of: Callable[[str], Any]) -> str:
    return fill(from_catalogue(text), value_of, escape)


def from_catalogue(text: str) -> str:
    return _catalogue(_code()).gettext(text) if text else ""


def fill(text: str, value_of: Callable[[str], Any], quote: Callable[[str], str] = str) -> str:
    def filled(blank: re.Match[str]) -> str:
        value = value_of(blank[1])
        return quote(show(value)) if blank[2] is None else _agreeing(blank[2].split("|"), value)

    return _BLANK.sub(filled, text)


def show(value: Any) -> str:
    """Decimals are money, and other numbers are points, efforts or counts."""
    if isinstance(value, Decimal):
        currency = getattr(value, "currency", "") or _settings().REAL_WORLD_CURRENCY_CODE
        amount = Decimal(value).normalize() + 0
        text = format_currency(amount, currency, locale=_code(), decimal_quantization=False)
    elif isinstance(value, int | float):
        text = _number(value, _code())
    else:
        return str(value)
    return text.replace("-", "−")


def _rounded(value: float) -> Decimal:
    """To four decimals, or to four significant digits where that is more."""
    value = round(float(value), 12)
    places = max(4, 3 - math.floor(math.log10(abs(value)))) if value else 0
    return Decimal(f"{value:.{places}f}").normalize() + 0


@lru_cache(4096)
def _number(value: float, code: str) -> str:
    return format_decimal(_rounded(value), locale=code, decimal_quantization=False)


def _agreeing(forms: list[str], count: float) -> str:
    """`forms` follow the language's plural categories in Unicode's order. The last is "other"."""
    rule = Locale.parse(_code()).plural_form
    categories = [category for category in _PLURAL_CATEGORIES if category in rule.tags]
    return dict(zip(categories, forms, strict=False)).get(rule(_rounded(count)), forms[-1])


@cache
def _catalogue(code: str) -> gettext.NullTranslations:
    return gettext.translation("messages", LOCALES, [code], fallback=True)


def _code() -> str:
    return _spoken.get() or _settings().LANGUAGE_CODE_ISO


def _settings() -> Any:
    # Importing oTree runs the study's settings.py, which a caller who names a language may lack.
    from otree import settings

    return settings
