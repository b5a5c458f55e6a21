"""The pages that every game has. An app's own pages add its texts and tables to them."""

import json
from dataclasses import dataclass
from html import escape
from typing import Any

from coordlab.design import Design
from coordlab.lab import survey
from coordlab.lab.internals.paging import ChoicePage, GamePage, GameWaitPage
from coordlab.lab.language import from_catalogue, say
from coordlab.lab.numbers import readings, typed_action
from coordlab.lab.positions import Activity, Phase

QUESTIONS = survey.read_survey(survey.SURVEY_FILE)
_ATTEMPTS_BEFORE_HELP = 2


def worded_survey() -> list[dict[str, Any]]:
    """The questions in the study's language. A choice is recorded as the file spells it."""
    return [
        {
            "name": question.name,
            "text": escape(from_catalogue(question.text)),
            "choices": [
                (escape(choice), escape(from_catalogue(choice))) for choice in question.choices
            ],
        }
        for question in QUESTIONS
    ]


class Instructions(GamePage):
    """Shows the app's `rules.html`, until the quiz is passed."""

    _phase, _activity = Phase.BRIEFING, Activity.READING
    template_name = "lab/Instructions.html"


@dataclass(frozen=True)
class Question:
    text: str
    answer: float
    hint: str

    def accepts(self, typed: object) -> bool:
        return any(abs(number - self.answer) < 0.0051 for number in readings(typed))


class Quiz(Instructions):
    """Asks the app's `questions`. After two attempts the answers show, so nobody is stuck."""

    template_name = "lab/Quiz.html"

    @staticmethod
    def questions(design: Design) -> list[Question]:
        raise NotImplementedError

    @property
    def _attempts(self) -> int:
        return self.player.field_maybe_none("quiz_attempts") or 0

    def _variables(self) -> dict[str, Any]:
        rows = []
        for number, question in enumerate(self.questions(self._view.design), 1):
            typed, note = self._posted.get(f"quiz_{number}", ""), ""
            if self._posted and not question.accepts(typed):
                note = question.hint
                if self._attempts >= _ATTEMPTS_BEFORE_HELP:
                    note += " " + say("The answer is {answer}.", answer=question.answer)
            rows.append({"text": question.text, "typed": escape(str(typed)), "note": note})
        signed = any(question.answer < 0 for question in self.questions(self._view.design))
        return {"quiz": rows, "attempt": self._attempts, "signed": signed}

    def _refusal(self) -> str:
        # A form that is sent again carries the count that it was first sent with.
        if self._posted.get("attempt", str(self._attempts)) == str(self._attempts):
            self.player.quiz_attempts = self._attempts + 1
        questions = enumerate(self.questions(self._view.design), 1)
        if all(question.accepts(self._posted.get(f"quiz_{n}")) for n, question in questions):
            return ""
        return say("Not every answer is right yet. Please try again.")

    def _accept(self) -> None:
        self._view.play.pass_quiz(self._view.seat)


class Lobby(GameWaitPage):
    """Waits for the game to start. Empty seats then go to agents, and groups are drawn."""

    _phase = Phase.LOBBY


class Decision(ChoicePage):
    """Takes a legal `action`. If its time runs out, an agent chooses."""

    def _variables(self) -> dict[str, Any]:
        return {"missed_last_round": self._view.missed(rounds_ago=1)}

    def _refusal(self) -> str:
        view, typed = self._view, self._posted.get("action")
        game = view.game
        if typed_action(game, typed) is not None:
            return ""
        limits = {"lowest": game.lowest, "highest": game.highest}
        if any(map(game.allows, readings(typed))):
            return say(
                "That can be read as two different numbers. Please leave out the mark between "
                "thousands, or add a 0 after the last decimal."
            )
        if not game.levels:
            return say("Please choose a number from {lowest} to {highest}.", **limits)
        if view.design.game == "battle_of_sexes":
            return say("Please choose one of the two colours.")
        return say("Please choose a whole number from {lowest} to {highest}.", **limits)


class ResultsWaitPage(GameWaitPage):
    """Waits for the group's choices. Then agents move, and each `player.points` is set."""

    _phase = Phase.SETTLING


class Outcome(GamePage):
    """Shows a round in which the person chose."""

    _phase, _activity = Phase.OUTCOME, Activity.DECIDING


class Survey(GamePage):
    """Asks `wording/survey.toml`, after the last round of the session's last game."""

    _phase, _activity = Phase.SURVEY, Activity.OTHER_PAGE
    template_name = "lab/Survey.html"

    @staticmethod
    def is_displayed(player: Any) -> bool:
        return bool(QUESTIONS)

    def _variables(self) -> dict[str, Any]:
        return {"survey": worded_survey(), "room": survey.LONGEST_ANSWER}

    def _accept(self) -> None:
        answers = survey.answers(QUESTIONS, self._posted)
        self.player.survey = json.dumps(answers, ensure_ascii=False)
