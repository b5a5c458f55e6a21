"""The closing survey, whose questions a study keeps in `wording/survey.toml`."""

from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from coordlab.errors import InputError
from coordlab.inputs.toml_files import read_toml

SURVEY_FILE = Path("wording/survey.toml")
LONGEST_ANSWER = 2000


class Question(BaseModel):
    """Without choices, the answer is free text. Any question may be left blank."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    name: str = Field(pattern=r"^[A-Za-z]\w*$")
    text: str
    choices: list[str] = []


def read_survey(path: Path) -> list[Question]:
    if not path.exists():
        return []
    try:
        tables = read_toml(path)
        return [Question.model_validate({"name": name} | table) for name, table in tables.items()]
    except ValidationError as error:
        problem = f"{error.errors()[0]['loc'][0]}: {error.errors()[0]['msg']}"
    except InputError as error:
        problem = str(error).removesuffix(".")
    except TypeError:
        problem = "a line stands before the first [name]"
    raise InputError(
        f'{path}: {problem}. A question is a line [name], a line text = "...", and perhaps a line '
        'choices = ["...", "..."].'
    )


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
