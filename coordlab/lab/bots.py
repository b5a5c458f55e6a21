"""What `otree test` does in either app: each bot is a learner that goes through the real pages."""

from collections.abc import Iterator
from types import ModuleType
from typing import Any

from otree.api import Submission, SubmissionMustFail, expect

from coordlab.lab import pages


def play_round(bot: Any, app: ModuleType) -> Iterator[Any]:
    view = pages.seat_view(bot.player)
    design, first = view.design, view.round_number == 1
    if view.seat.agent or view.round_number > design.periods:
        return
    if first:
        yield Submission(pages.Consent, {"consent": "yes"})
        yield app.Instructions
        right = {f"quiz_{n}": q.answer for n, q in enumerate(app.Quiz.questions(design), 1)}
        yield SubmissionMustFail(app.Quiz, right | {"quiz_1": right["quiz_1"] + 1})
        yield Submission(app.Quiz, right)
        yield SubmissionMustFail(app.Decision, {"action": view.game.highest + 1})
    action = view.play.stand_ins.choose(view.seat.number, design.bot)
    yield Submission(app.Decision, {"action": action})
    expect(view.move.action, action)
    yield app.Outcome
    if view.round_number == design.periods and pages.QUESTIONS:
        yield pages.Survey
