"""From a posted survey to the cells of its export."""

import pytest

from coordlab.output.files import as_text
from coordlab.texts.survey import Question, answers, with_answers


@pytest.mark.parametrize(
    ("choice", "posted"),
    [("Other ", "Other "), ("Other ", "Other"), (" a\nb", " a\r\nb"), ("-2", "-2")],
)
def test_a_choice_is_recorded_as_the_file_spells_it(choice, posted):
    question = Question(name="q", text="?", choices=["Yes", choice])
    assert answers([question], {"survey_q": posted}) == {"q": choice}
    assert answers([question], {"survey_q": "No"}) == answers([question], {}) == {"q": ""}


@pytest.mark.parametrize("number", ["-2", "+2", "-0.5", "-0,5", "-1e-05", "-12345678", "3"])
def test_numbers_stay_numbers(number):
    assert as_text(number) == number


@pytest.mark.parametrize(
    "text", ["-2+3", "+A1", "=2", "-", "- none", "-2\n", "+491701234567", "@2"]
)
def test_text_stays_text(text):
    assert as_text(text) == "'" + text


def test_no_question_takes_the_place_of_another_column():
    given = {"consent": "a", "survey_consent": "b", "Session": "c", "age": "d"}
    assert with_answers({"session": "x", "consent": 1}, given) == {
        "session": "x",
        "consent": 1,
        "survey_survey_consent": "a",
        "survey_consent": "b",
        "survey_Session": "c",
        "age": "d",
    }
