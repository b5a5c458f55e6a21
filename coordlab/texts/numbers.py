"""Numbers as people type them, whatever their keyboard and their language."""

import re
import unicodedata

from agents import Game

_NOISE = str.maketrans({"−": "-", "–": "-", "٫": ".", " ": None, "'": None, "’": None})


def readings(typed: object) -> set[float]:
    """Each number that a text can mean. "1,000" has two, and "0,125" has one."""
    text = unicodedata.normalize("NFKC", str(typed)).strip().translate(_NOISE)
    found = set()
    for decimal, thousands in (".,", ",."):
        mark, gap = re.escape(decimal), re.escape(thousands)
        whole = rf"\d+|[1-9]\d{{0,2}}({gap}\d{{3}})+"
        # Python and browsers write a tiny number with an exponent.
        number = rf"[+-]?(({whole})({mark}\d*)?|{mark}\d+|\d({mark}\d+)?e-\d+)"
        if len(text) < 40 and re.fullmatch(number, text):
            found.add(float(text.replace(thousands, "").replace(decimal, ".")) + 0.0)
    return found


def unmistakable(number: float) -> str:
    """A text with no other reading, where 1.234 could also be a thousand and more."""
    return repr(number) if readings(repr(number)) == {number} else f"{number!r}0"


def typed_action(game: Game, typed: object) -> float | None:
    """The one legal action that a text can mean, if there is just one."""
    legal = [number for number in readings(typed) if game.allows(number)]
    return legal[0] if len(legal) == 1 else None
