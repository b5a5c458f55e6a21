"""The closing survey, whose questions a study keeps in `wording/survey.toml`."""

from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from coordlab.errors import InputError
from coordlab.toml_files import read_toml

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
    given = {}
    for question in questions:
        answer = str(form.get(f"survey_{question.name}", "")).strip()
        allowed = not question.choices or answer in question.choices
        given[question.name] = answer[:LONGEST_ANSWER] if allowed else ""
    return given
