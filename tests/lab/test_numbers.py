"""Numbers as people type them."""

import pytest
from babel.numbers import format_decimal
from hypothesis import example, given
from hypothesis import strategies as st

from coordlab import load_design
from coordlab.texts.numbers import readings, typed_action, unmistakable


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("0,1", {0.1}), (" 0.10 ", {0.1}), (",5", {0.5}), ("0,125", {0.125}), ("−2,5", {-2.5}),
        ("1.234,5", {1234.5}), ("1 234", {1234}), ("１２", {12}), ("3.", {3}), ("1,000", {1, 1000}),
        ("", set()), ("nan", set()), ("1e400", set()), ("1,2,3", set()), ("1_0", set()),
    ],
)  # fmt: skip
def test_readings(typed, meant):
    assert readings(typed) == meant


@given(st.integers(-(10**9), 10**9), st.sampled_from(["en", "de", "es", "fr", "de_CH"]))
def test_a_number_is_read_as_any_language_writes_it(hundredths, language):
    assert hundredths / 100 in readings(format_decimal(hundredths / 100, locale=language))


@given(st.floats(-1e9, 1e9))
@example(1e-05)
@example(1.234)
def test_any_move_of_a_bot_is_read_as_itself(move):
    assert readings(unmistakable(move)) == {move}


def test_an_action_is_taken_only_if_one_reading_is_legal():
    narrow = load_design("goeree_holt").rules
    wide = load_design("goeree_holt", lowest=0, highest=2000).rules
    assert typed_action(narrow, "150,125") == 150.125
    assert typed_action(wide, "1,500") is None
    assert typed_action(wide, "1,5000") == 1.5
