"""The closing survey, whose questions a wording has in its `survey.toml`."""

import re
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from coordlab.inputs.text_files import read_text
from coordlab.texts.wording_files import TomlFile

SURVEY_FILE = Path("wording/survey.toml")
LONGEST_ANSWER = 2000
_HOW = 'A question is a line [name], a line text = "...", and perhaps choices = ["...", "..."].'


class Question(BaseModel):
    """Without choices, the answer is free text. Any question may be left blank."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    name: str = Field(pattern=r"^[A-Za-z]\w*$")
    text: str
    choices: list[str] = []


def read_survey(path: Path) -> list[Question]:
    text = re.sub("\r\n?", "\n", read_text(path)) if path.exists() else ""
    return survey_in(TomlFile(path.as_posix(), text))


def survey_in(file: TomlFile) -> list[Question]:
    questions = []
    for name, table in file.tables.items():
        if not isinstance(table, dict):
            raise file.error((name,), f"This line stands before the first [name]. {_HOW}")
        try:
            questions.append(Question.model_validate({"name": name} | table))
        except ValidationError as error:
            key, problem = error.errors()[0]["loc"][0], error.errors()[0]["msg"]
            raise file.error((name, key), f"{key}: {problem}. {_HOW}") from None
    return questions


def answers(questions: list[Question], form: Mapping[str, object]) -> dict[str, str]:
    return {
        question.name: _answer(question, str(form.get(f"survey_{question.name}", "")))
        for question in questions
    }


def _answer(question: Question, posted: str) -> str:
    """A choice is recorded as the file spells it, whatever a browser does to its white space."""
    if not question.choices:
        # A browser counts a line break as one character, and sends it as two.
        return posted.replace("\r\n", "\n").strip()[:LONGEST_ANSWER]
    alike = [choice for choice in question.choices if choice.split() == posted.split()]
    return posted if posted in alike else next(iter(alike), "")


def with_answers(row: dict[str, object], answers: Mapping[str, str]) -> dict[str, object]:
    """An export's row and a column for each question. A name that is taken gets `survey_`."""
    fixed, extended = {name.lower() for name in row}, dict(row)
    for name, answer in answers.items():
        column = name
        while column.lower() in fixed or (column != name and column in answers):
            column = f"survey_{column}"
        extended[column] = answer
    return extended
