"""What `otree test` does in a game: each bot is a learner that goes through the real pages."""

from collections.abc import Iterator
from types import ModuleType
from typing import Any

from otree.api import Submission, SubmissionMustFail, WaitPage, expect

from coordlab.lab import pages
from coordlab.lab.internals.paging import GameWaitPage, seat_view


def play_round(bot: Any, app: ModuleType, forms: dict[type, Any] | None = None) -> Iterator[Any]:
    """`forms` holds what to submit on the study's own pages and fields, by page."""
    view = seat_view(bot.player)
    if view.seat.agent or not view.in_use:
        return
    for page in app.page_sequence:
        if issubclass(page, GameWaitPage | WaitPage) or not _is_on(bot, page):
            continue
        form = (forms or {}).get(page, {})
        if issubclass(page, pages.Quiz):
            questions = enumerate(page.questions(view.design), 1)
            right = form | {f"quiz_{n}": question.answer for n, question in questions}
            yield SubmissionMustFail(page, right | {"quiz_1": right["quiz_1"] + 1})
            yield Submission(page, right)
        elif issubclass(page, pages.Decision):
            if view.round_number == 1:
                yield SubmissionMustFail(page, form | {"action": view.game.highest + 1})
            action = view.play.stand_ins.choose(view.seat.number, view.design.bot)
            yield Submission(page, form | {"action": action})
            expect(view.move.action, action)
        else:
            yield Submission(page, form)


def _is_on(bot: Any, page: type) -> bool:
    view = seat_view(bot.player)
    position = view.seat.position
    here = (position.part, position.round_number) == (view.play.part, view.round_number)
    return here and f"/{page.__name__}/" in bot.participant_bot.path
