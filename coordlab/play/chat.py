"""A line of a group's chat, whether a person or a language model wrote it."""

import re
import unicodedata
from typing import NamedTuple

LONGEST_LINE = 300

# Unicode's formatting characters are invisible, and some of them reorder the text around them.
# These few are needed for spelling: the non-joiner and the joiner (Persian, the scripts of India,
# and emoji), Mongolian's vowel separator, and the Arabic and Syriac signs that span a number.
_SPELLING_MARKS = "\u200c\u200d\u180e\u0600\u0601\u0602\u0603\u0604\u0605\u06dd\u070f\u08e2"
# These are drawn as nothing too, although Unicode does not list them as formatting characters.
_BLANKS = re.compile(
    "[\u2065\u3164\uffa0\ufff0-\ufff8\ufffe\uffff\U000e0000-\U000e00ff\U000e01f0-\U000e0fff]"
)
# The flag of Scotland, for one, is a black flag followed by a region's code in invisible letters.
_REGIONAL_FLAG = re.compile(
    "(\U0001f3f4[\U000e0030-\U000e0039\U000e0061-\U000e007a]{3,6}\U000e007f)"
)
# No spelling needs more than three joiners or variation selectors in a row. More could hide a text.
_MODIFIER = "[\u200c\u200d\u180e\ufe00-\ufe0f\U000e0100-\U000e01ef]"


class Line(NamedTuple):
    participant: int
    label: str
    text: str
    time: float  # seconds since 1970


def clean_line(typed: str) -> str:
    """The text on one line, without the characters that could hide or reorder any of it.

    Characters that this Python does not know are kept, because new emoji are among them.
    """
    pieces = _REGIONAL_FLAG.split(typed)
    pieces[::2] = ["".join(filter(_is_kept, piece)) for piece in pieces[::2]]
    text = re.sub(f"({_MODIFIER}{{3}}){_MODIFIER}+", r"\1", " ".join("".join(pieces).split()))
    shows_nothing = not re.sub(_MODIFIER, "", text).strip()
    return "" if shows_nothing else unicodedata.normalize("NFC", text)


def _is_kept(character: str) -> bool:
    if character.isspace() or character in _SPELLING_MARKS:
        return True
    is_control = unicodedata.category(character) in ("Cc", "Cf", "Cs")
    return not is_control and not _BLANKS.match(character)
