"""A chat's line keeps all that is spelling, and loses all that could hide or reorder text."""

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coordlab.play.chat import clean_line

SCOTLAND = "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
KEPT = {
    "emoji of Unicode 15 and 16": "\U0001fae8\U0001fa77\U0001fae9",
    "a joined emoji": "\U0001f3f3\ufe0f\u200d\U0001f308",
    "a skin tone": "\U0001f44d\U0001f3fd",
    "a keycap": "7\ufe0f\u20e3",
    "a regional flag": f"go {SCOTLAND}{SCOTLAND}",
    "Persian": "می\u200cخواهم",
    "Sinhala": "ශ්\u200dරී",
}


@pytest.mark.parametrize("line", KEPT.values(), ids=KEPT)
def test_spelling_and_emoji_are_kept(line):
    assert clean_line(line) == line


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("pick \u202e27\u202c", "pick 27"),
        ("a \u200b b\u2066\u200f\ufeff\u00ad\x00\ud800", "a b"),
        ("one\r\ntwo\u2028three", "one two three"),
        ("ok\U000e0068\U000e0069\U000e007f", "ok"),
        ("\U0001f3f4" + "\U000e0061" * 20 + "\U000e007f", "\U0001f3f4"),
        ("a" + "\ufe01" * 40, "a" + "\ufe01" * 3),
        ("\u200d \u3164\u200c", ""),
    ],
)
def test_what_could_hide_or_reorder_text_is_dropped(typed, shown):
    assert clean_line(typed) == shown


@settings(derandomize=True)
@given(st.text(st.characters() | st.sampled_from(SCOTLAND + "\u200d\u202e\u2067 \n")))
def test_a_clean_line_stays_as_it_is_and_has_no_change_of_direction(typed):
    line = clean_line(typed)
    overrides = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI", "B"}
    assert clean_line(line) == line
    assert not overrides & set(map(unicodedata.bidirectional, line))
