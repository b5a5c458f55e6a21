"""The pages that frame both games. Each says when it is shown, and what submitting it means."""

import json
from dataclasses import dataclass
from decimal import Decimal
from html import escape
from typing import Any

from coordlab.columns import TAKEOVER
from coordlab.design import Design
from coordlab.lab import ledger, survey
from coordlab.lab.internals import store
from coordlab.lab.internals.paging import SeatPage, seat_view
from coordlab.lab.language import from_catalogue, say
from coordlab.lab.overview import overview
from coordlab.lab.view import SeatView

__all__ = ["seat_view"]

QUESTIONS = survey.read_survey(survey.SURVEY_FILE)
_ATTEMPTS_BEFORE_HELP = 2


def facts(design: Design) -> dict[str, Any]:
    """The settings that texts may name as {blanks}. The seed stays secret."""
    return dict(design) | {
        "seed": None,
        "periods": design.periods,
        "people": design.participants - design.agent_seats,
        "tables": len(set(design.costs)),
        "one_unit": Decimal(1),
    }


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


def admin_report(subsession: Any) -> dict[str, Any]:
    stored = store.opened(subsession.session.code)
    return overview(stored.play, stored.labels())


class Page(SeatPage):
    def common_vars(self, view: SeatView) -> dict[str, Any]:
        return facts(view.design) | {"round_number": view.round_number}


class NoSeat(Page):
    """For someone who comes after the start, or opens an agent's link."""

    template_name = "lab/NoSeat.html"

    @staticmethod
    def shown(view: SeatView) -> bool:
        return view.seat.agent

    def leaves(self, view: SeatView) -> bool:
        return False


class Consent(Page):
    template_name = "lab/Consent.html"

    @staticmethod
    def shown(view: SeatView) -> bool:
        return view.round_number == 1 and not view.seat.consented

    def common_vars(self, view: SeatView) -> dict[str, Any]:
        return super().common_vars(view) | {"declined": view.seat.declined}

    def submitted(self, view: SeatView) -> None:
        if self.posted.get("consent") in ("yes", "no"):
            self.player.consent = self.posted["consent"] == "yes"
            view.play.answer_consent(view.seat, self.player.consent)

    def leaves(self, view: SeatView) -> bool:
        return view.seat.consented


class Instructions(Page):
    """An app's page gives the variables for its `rules.html`, and a `handout` of them for print."""

    template_name = "lab/Instructions.html"

    @staticmethod
    def shown(view: SeatView) -> bool:
        return view.round_number == 1 and not view.seat.ready


@dataclass(frozen=True)
class Question:
    text: str
    answer: float
    hint: str

    def accepts(self, typed: object) -> bool:
        try:
            return abs(float(str(typed).replace(",", ".")) - self.answer) < 0.0051
        except ValueError:
            return False


class Quiz(Instructions):
    """An app's page gives `questions`. After two attempts the answers show, so nobody is stuck."""

    template_name = "lab/Quiz.html"

    @staticmethod
    def questions(design: Design) -> list[Question]:
        raise NotImplementedError

    def common_vars(self, view: SeatView) -> dict[str, Any]:
        attempts = self.player.field_maybe_none("quiz_attempts") or 0
        rows = []
        for number, question in enumerate(self.questions(view.design), 1):
            typed, note = self.posted.get(f"quiz_{number}", ""), ""
            if self.posted and not question.accepts(typed):
                note = question.hint
                if attempts >= _ATTEMPTS_BEFORE_HELP:
                    note += " " + say("The answer is {answer}.", answer=question.answer)
            rows.append({"text": question.text, "typed": escape(str(typed)), "note": note})
        return super().common_vars(view) | {"quiz": rows}

    def fault(self, view: SeatView) -> str:
        self.player.quiz_attempts = (self.player.field_maybe_none("quiz_attempts") or 0) + 1
        questions = enumerate(self.questions(view.design), 1)
        if all(question.accepts(self.posted.get(f"quiz_{n}")) for n, question in questions):
            return ""
        return say("Not every answer is right yet. Please try again.")

    def submitted(self, view: SeatView) -> None:
        view.play.pass_quiz(view.seat)


class Lobby(Page):
    @staticmethod
    def shown(view: SeatView) -> bool:
        return view.round_number == 1 and not view.play.started

    def waits(self, view: SeatView) -> bool:
        return True


class Decision(Page):
    @staticmethod
    def shown(view: SeatView) -> bool:
        return view.progress == view.round_number and view.play.to_move(view.seat)

    def common_vars(self, view: SeatView) -> dict[str, Any]:
        return super().common_vars(view) | {"missed_last_round": view.missed(rounds_ago=1)}

    def fault(self, view: SeatView) -> str:
        game, action = view.game, self._action()
        if action is not None and game.allows(action):
            return ""
        limits = {"lowest": game.lowest, "highest": game.highest}
        if not game.levels:
            return say("Please choose a number from {lowest} to {highest}.", **limits)
        if view.design.game == "battle_of_sexes":
            return say("Please choose one of the two colours.")
        return say("Please choose a whole number from {lowest} to {highest}.", **limits)

    def submitted(self, view: SeatView) -> None:
        view.play.submit(view.seat, self._action())

    def timed_out(self, view: SeatView) -> None:
        view.play.take_over(view.seat)

    def _action(self) -> Any:
        try:
            return float(str(self.posted.get("action")).replace(",", ".")) + 0.0
        except ValueError:
            return None


class Outcome(Page):
    """It waits for the round to be settled, and only then asks the app for its variables."""

    @staticmethod
    def shown(view: SeatView) -> bool:
        if len(view.moves) != view.round_number:
            return False
        return view.move.source != TAKEOVER or view.move.points is None

    def waits(self, view: SeatView) -> bool:
        return view.move.points is None


class Survey(Page):
    template_name = "lab/Survey.html"

    @staticmethod
    def shown(view: SeatView) -> bool:
        return bool(QUESTIONS) and Earnings.shown(view) and not view.seat.surveyed

    def common_vars(self, view: SeatView) -> dict[str, Any]:
        variables = {"survey": worded_survey(), "room": survey.LONGEST_ANSWER}
        return super().common_vars(view) | variables

    def submitted(self, view: SeatView) -> None:
        self.player.survey = json.dumps(survey.answers(QUESTIONS, self.posted), ensure_ascii=False)
        view.seat.surveyed = True


class Earnings(Page):
    template_name = "lab/Earnings.html"

    @staticmethod
    def shown(view: SeatView) -> bool:
        return view.round_number == view.design.periods and view.play.done(view.seat)

    def common_vars(self, view: SeatView) -> dict[str, Any]:
        board, number = view.play.board, view.seat.number
        with_agents = sum(
            any(board.moves[other][period].agent for other in members if other != number)
            for period in range(view.design.periods)
            for members in [board.members(number, period)]
        )
        return super().common_vars(view) | {
            "account": ledger.account(view.play, view.seat),
            "number": number,
            "missed": sum(move.source == TAKEOVER for move in view.moves),
            "with_agents": with_agents,
        }

    def leaves(self, view: SeatView) -> bool:
        return False
