"""The questions of a researcher's `quiz.toml`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from html import unescape
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, StrictFloat, StrictStr, ValidationError

from coordlab.errors import InputError
from coordlab.texts import wording_answers, wording_markdown
from coordlab.texts.game_texts import GameTexts, Variables
from coordlab.texts.language import say, show
from coordlab.texts.numbers import readings
from coordlab.texts.quiz import TOLERANCE, QuizQuestion, same_choice
from coordlab.texts.wording import current_wording
from coordlab.texts.wording_cases import Case
from coordlab.texts.wording_files import TomlFile, WordingError
from coordlab.texts.wording_folders import QUIZ
from coordlab.texts.wording_tags import tags_in, unknown_names

_HOW = (
    'A question is a line [name], a line text = "...", and a line answer = 12. It may also have '
    'choices = ["...", "..."], note = "...", given = {own = 1, others = 2} and role = "...".'
)


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    text: str = Field(pattern=r"\S")
    answer: StrictFloat | StrictStr
    choices: list[StrictFloat | StrictStr] = []
    note: str = ""
    given: dict[str, Any] = {}
    role: str | int | list[str | int] = []


@dataclass(frozen=True)
class WrittenQuestion:
    """A question as the file has it."""

    file: TomlFile
    keys: tuple[str | int, ...]
    entry: _Entry

    @property
    def roles(self) -> list[str]:
        """Who is asked. It is empty if everyone is."""
        role = self.entry.role
        return list(map(str, role if isinstance(role, list) else [role]))

    @property
    def waits_for_role(self) -> bool:
        """Whether it can be asked only of someone who knows their role."""
        texts = (self.entry.text, self.entry.note, self.entry.answer, *self.entry.choices)
        tags = (tag for text in texts for tag in tags_in(str(text)))
        return bool(self.roles) or any("role" in tag.names for tag in tags)

    def worked_out(self, reader: GameTexts, variables: Variables) -> QuizQuestion | None:
        """None if an `if` in its text leaves nothing to ask in this design."""
        entry = self.entry
        with self._errors_at("given"):
            seen = variables | Case(reader, entry.given, bool(variables["role"])).as_shown()
        if not (text := self._inline("text", seen)):
            return None
        choices = tuple(self._plain("choices", choice, seen) for choice in entry.choices)
        if len(choices) == 1 or any(sum(same_choice(a, b) for b in choices) > 1 for a in choices):
            raise self.error("choices", "Give two or more choices, which all differ.")
        with self._errors_at("answer"):
            question = self._answered(reader, choices, seen)
        note = self._inline("note", seen | {"answer": question.right_answer})
        hint = note or say("Please read the instructions again.")
        return replace(question, text=text, hint=hint)

    def error(self, key: str, problem: str) -> WordingError:
        return self.file.error((*self.keys, key), problem)

    def _answered(
        self, reader: GameTexts, choices: tuple[str, ...], seen: Variables
    ) -> QuizQuestion:
        """The question with its choices and its answer, but no text yet."""
        blank, text = (
            QuizQuestion("", 0, "", choices),
            self._plain("answer", self.entry.answer, seen),
        )
        if not choices:
            return replace(blank, answer=self._number(reader, seen))
        right = [same_choice(choice, text) for choice in choices]
        if not any(right) and any(map(_numbers_in, choices)):
            number = self._number(reader, seen)
            right = [
                any(abs(n - number) < TOLERANCE for n in _numbers_in(each)) for each in choices
            ]
            text = show(number)
        if sum(right) > 1:
            raise InputError(f"The answer, {text}, fits more than one of the choices.")
        if not any(right):
            raise InputError(f"The answer, {text}, is not among the choices: {'; '.join(choices)}.")
        return replace(blank, answer=blank.values[right.index(True)])

    def _number(self, reader: GameTexts, seen: Variables) -> float:
        written = self.entry.answer
        if not isinstance(written, str):
            return written
        if len(typed := readings(written)) == 1:
            return typed.pop()
        formula = written.replace("{{", "(").replace("}}", ")")
        try:
            return wording_answers.answer(reader, formula, self.entry.given, seen.get)
        except InputError as error:
            if self.entry.given and "cannot see" not in str(error):
                raise
            lacks = "is not among the choices" if self.entry.choices else "needs choices"
            problem = (
                f"The answer, {written}, {lacks}, unless it is a formula. As a formula: {error}"
            )
            raise InputError(problem) from None

    def _inline(self, key: str, seen: Variables) -> str:
        with self._errors_at(key):
            _require_known_names(getattr(self.entry, key), seen)
            return wording_markdown.inline(self.file.name, getattr(self.entry, key), seen)

    def _plain(self, key: str, written: float | str, seen: Variables) -> str:
        if not isinstance(written, str):
            return show(written)
        with self._errors_at(key):
            _require_known_names(written, seen)
            return unescape(wording_markdown.plain(self.file.name, written, seen))

    @contextmanager
    def _errors_at(self, key: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise self.error(key, getattr(error, "problem", str(error))) from None


def written_questions() -> list[WrittenQuestion]:
    """A question is a table [name]. Several may also share a name, as [[question]]."""
    file, questions = current_wording().toml(QUIZ), []
    for name, value in file.tables.items():
        tables = enumerate(value) if isinstance(value, list) else [(None, value)]
        for place, table in tables:
            keys = (name,) if place is None else (name, place)
            if not isinstance(table, dict):
                raise file.error(keys, f"This line stands before the first [name]. {_HOW}")
            try:
                questions.append(WrittenQuestion(file, keys, _Entry.model_validate(table)))
            except ValidationError as error:
                # A misspelt key is also a missing one, and the first tells the author more.
                first = min(error.errors(), key=lambda each: each["type"] == "missing")
                key = first["loc"][0]
                raise file.error((*keys, key), f"{_why(str(key), first['type'])} {_HOW}") from None
    return questions


def _numbers_in(choice: str) -> set[float]:
    """What a choice such as "45 points" can mean. It is empty unless the choice has one number."""
    found = re.findall(r"[−–-]?\d(?:[.,]?\d)*", choice)
    return readings(found[0]) if len(found) == 1 else set()


def _why(key: str, kind: str) -> str:
    reasons = {"missing": "This question has no {}.", "extra_forbidden": "{!r} is not known here."}
    return reasons.get(kind, "The value of {} cannot be used.").format(key)


def _require_known_names(source: str, seen: Variables) -> None:
    for _, problem in unknown_names(source, seen):
        raise InputError(problem)
