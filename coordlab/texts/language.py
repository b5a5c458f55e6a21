"""Participants' text, numbers and money in the study's language."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import Decimal
from functools import lru_cache, wraps
from html import escape, unescape
from typing import Any, ParamSpec, Self, TypeVar

from babel import Locale
from babel.numbers import format_currency, format_decimal

from coordlab.texts.study import current_study
from coordlab.texts.wording import Wording, current_record, current_wording

# {rounds} prints a value, and {rounds:round|rounds} the word that agrees with it.
BLANK = re.compile(r"\{(\w+)(?::([^{}]*))?\}")
_PLURAL_CATEGORIES = ("zero", "one", "two", "few", "many")

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_spoken = ContextVar("language", default="")


class Money(Decimal):
    """An amount in a given currency. A plain Decimal is in the study's currency."""

    currency: str

    def __new__(cls, amount: Decimal | int | str, currency: str = "") -> Self:
        money = super().__new__(cls, amount)
        money.currency = currency
        return money


class Html(str):
    """A text that is HTML already. A researcher's instructions print any other as plain text."""


@contextmanager
def speaking(code: str) -> Iterator[None]:
    """Use another language than the study's, such as "en" for the experimenter."""
    token = _spoken.set(code)
    try:
        yield
    finally:
        _spoken.reset(token)


def cached_by_wording(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Remember a text that is slow to make. While sentences are recorded, it is made afresh."""

    @lru_cache(512)
    def remembered(wording: Wording, code: str, *arguments: Any) -> _Result:
        return function(*arguments)  # type: ignore[call-arg]

    @wraps(function)
    def call(*arguments: _Arguments.args, **named: _Arguments.kwargs) -> _Result:
        if current_record() or named:
            return function(*arguments, **named)
        return remembered(current_wording(), _code(), *arguments)

    return call


def say(text: str, /, **values: object) -> str:
    """`text` in the present wording, as HTML with its {blanks} filled. Templates have it too."""
    return translate(text, values.__getitem__)


def translate(text: str, value_of: Callable[[str], Any]) -> str:
    wording = current_wording()
    if _code() == wording.language:
        shown = wording.sentence(text)
    else:
        shown = wording.rewording.sentence(text, from_catalogue(text))
    if used := current_record():
        used.sentences.setdefault(text, unescape(shown))
    return fill(shown, value_of, escape)


def from_catalogue(text: str) -> str:
    wording = current_wording()
    if _code() == wording.language:
        return wording.translations.get(text, text)
    return current_study().translations(_code()).get(text, text)


def fill(text: str, value_of: Callable[[str], Any], quote: Callable[[str], str] = str) -> str:
    def filled(blank: re.Match[str]) -> str:
        value = value_of(blank[1])
        return quote(show(value)) if blank[2] is None else _agreeing(blank[2].split("|"), value)

    return BLANK.sub(filled, text)


def show(value: object) -> str:
    """A Decimal is written as money. Any other number is points, an effort or a count."""
    if isinstance(value, Decimal):
        currency = getattr(value, "currency", "") or current_study().currency
        amount = Decimal(value).normalize() + 0
        text = format_currency(amount, currency, locale=_code(), decimal_quantization=False)
    elif isinstance(value, int | float):
        text = _number(value, _code())
    else:
        return str(value)
    return text.replace("-", "−")


def _rounded(value: float) -> Decimal:
    """Round to four decimals, or to four significant digits if that keeps more."""
    value = round(float(value), 12)
    places = max(4, 3 - math.floor(math.log10(abs(value)))) if value else 0
    return Decimal(f"{value:.{places}f}").normalize() + 0


@lru_cache(4096)
def _number(value: float, code: str) -> str:
    return format_decimal(_rounded(value), locale=code, decimal_quantization=False)


def _agreeing(words: list[str], count: float) -> str:
    """`words` follow the language's plural categories in Unicode's order. The last is "other"."""
    rule = Locale.parse(_code()).plural_form
    categories = [category for category in _PLURAL_CATEGORIES if category in rule.tags]
    return dict(zip(categories, words, strict=False)).get(rule(_rounded(count)), words[-1])


def _code() -> str:
    return _spoken.get() or current_wording().language
