"""Reads the numbers, words, formulas and tables of a formula game, as people type them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from numbers import Real
from typing import Any, NamedTuple, NoReturn

from agents.spelling import meant, nearest
from coordlab.design import Changes, Design
from coordlab.errors import InputError
from coordlab.inputs.number_lists import check_separators
from coordlab.inputs.spelling import plain_key, quoted, read_inline

MAX_LABEL_LENGTH = 30
MAX_SENTENCE_LENGTH = 1000
LARGEST_NUMBER = 1e9

OWN_KEYS = (
    "actions", "lowest", "highest", "step", "payoff", "parameters", "seats", "network", "draws",
    "stages",
)  # fmt: skip
SETTINGS = (*Design.model_fields, *OWN_KEYS, "preset", "regroup")

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}

# It takes a key, its value as typed, and a value that works, which it names if it refuses.
Reader = Callable[[str, Any, str], Any]


class Key(NamedTuple):
    """One key of a draw's or a stage's table."""

    read: Reader
    example: str


class InOrder(Changes):
    """A table whose order has a meaning, so that two orders are two designs."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mapping) and list(self.items()) == list(other.items())

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = Changes.__hash__


def refuse(key: str, value: object, reason: str, example: str) -> NoReturn:
    raise InputError(f"{key} = {quoted(value)} will not do: {reason}. Try {key} = {example}.")


def is_list(value: object) -> bool:
    """Whether it is a list, a range, an array or the like."""
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def is_number(value: object) -> bool:
    """Whether it is a number, or a text that spells one."""
    if isinstance(value, str):
        return re.fullmatch(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*", value) is not None
    return isinstance(value, Real) and not isinstance(value, bool)


def number(key: str, value: Any, example: str) -> float:
    """A whole number is returned as an `int`, so that texts print it without a decimal point."""
    if not is_number(value):
        refuse(key, value, "it should be a number, with a point for decimals", example)
    with suppress(OverflowError):
        if abs(amount := float(value)) <= LARGEST_NUMBER:
            return int(amount) if amount.is_integer() else amount
    refuse(key, value, f"numbers lie within plus or minus {LARGEST_NUMBER:,.0f}", example)


def whole(lowest: int, highest: int) -> Reader:
    def read(key: str, value: Any, example: str) -> int:
        if not is_number(value) or number(key, value, example) not in range(lowest, highest + 1):
            refuse(key, value, f"it should be a whole number from {lowest} to {highest}", example)
        return int(float(value))

    return read


def switch(key: str, value: object, example: str) -> bool:
    if (typed := str(value).strip().lower()) not in _TRUTH:
        refuse(key, value, "it should be true or false", example)
    return _TRUTH[typed]


def tidy(typed: object) -> str:
    """On one line, with single spaces, and with each accented letter as one character."""
    return unicodedata.normalize("NFC", " ".join(str(typed).split()))


def _is_printable(words: str) -> bool:
    """Persian and some emoji need the two invisible joiners."""
    return re.sub("[\u200c\u200d]", "", words).isprintable()


def as_word(value: object) -> str:
    return plain_key(value).replace("neighbor", "neighbour")


def one_of(*words: str) -> Reader:
    def read(key: str, value: object, example: str) -> str:
        if (typed := as_word(value)) not in words:
            close = meant(typed, words)
            reason = f"it should be {', '.join(words[:-1])} or {words[-1]}"
            refuse(key, value, reason, quoted(close) if close else example)
        return typed

    return read


def text(longest: int) -> Reader:
    """Words for participants. Line breaks and runs of spaces become one space."""

    def read(key: str, value: object, example: str) -> str:
        words = tidy(value) if isinstance(value, str) else ""
        if not (0 < len(words) <= longest and _is_printable(words)):
            refuse(key, value, f"it should be 1 to {longest:,} characters in quotes", example)
        return words

    return read


def labels(key: str, given: Iterable[object], example: str) -> tuple[str, ...]:
    """Short names that participants can tell apart."""
    typed = list(given)
    found = tuple(tidy(label) if isinstance(label, str) else "" for label in typed)
    if not all(0 < len(label) <= MAX_LABEL_LENGTH and _is_printable(label) for label in found):
        reason = f"each label should be 1 to {MAX_LABEL_LENGTH} characters in quotes"
        refuse(key, typed, reason, example)
    if len({label.casefold() for label in found}) < len(found):
        refuse(key, typed, "two labels are the same, or differ only in letter case", example)
    return found


def formula(key: str, value: object, example: str) -> str:
    """The formula on one line, without comments. `agents.formulas` parses it."""
    if is_number(value) or isinstance(value, bool):
        value = str(value)
    source = tidy(re.sub("#.*", "", value)) if isinstance(value, str) else ""
    if not (source and source.isprintable()):
        refuse(key, value, "it should be a formula in quotes", example)
    return source


def items(key: str, value: Any, example: str) -> Any:
    """A list as a tuple, also from a text such as `0, 10, 20`. Anything else stays as it is."""
    value = read_inline(key, value, example)
    if isinstance(value, str):
        parts = [part.strip() for part in re.split("[,;|]", value) if part.strip()]
        if all(map(is_number, parts)):
            check_separators(key, value)
        return tuple(parts)
    return tuple(value) if is_list(value) else value


def table(key: str, value: object, example: str) -> Mapping[Any, Any]:
    found = read_inline(key, value, example)
    if isinstance(found, str) and not found.strip():
        return {}
    if not isinstance(found, Mapping):
        refuse(key, found, "it should be a table", example)
    return found


def known_keys(given: Mapping[Any, Any], keys: Mapping[str, Key]) -> Changes:
    """A draw's or a stage's table with each value read, in the order of `keys`."""
    found = {}
    for typed, value in given.items():
        if (key := plain_key(typed)) in found:
            raise InputError(f"{key} is given twice. Keep one.")
        if key not in keys:
            hint = misplaced(key) if key in SETTINGS else nearest(key, keys)
            raise InputError(f"Unknown key {key!r}. {hint}")
        found[key] = keys[key].read(key, value, keys[key].example)
    return Changes({key: found[key] for key in keys if key in found})


def misplaced(setting: str) -> str:
    """In TOML, a line belongs to the heading above it, which surprises many people."""
    return f"If you mean the setting {setting}, move its line above the file's first [heading]."


# The keys that put a draw or a stage into words.
LABEL = Key(text(60), '"Bonus rate"')
SENTENCE = Key(text(MAX_SENTENCE_LENGTH), '"One sentence for participants."')
SHOWN = Key(one_of("before", "after", "never"), '"after"')
