"""What `otree test` does in a game: each bot is a learner that goes through the real pages."""

from collections.abc import Iterator
from dataclasses import replace
from types import ModuleType

from otree.api import Bot, Page, Submission, SubmissionMustFail, WaitPage, expect

from coordlab.engine.play import Play
from coordlab.engine.seats import Seat
from coordlab.engine.stepping import agents_answer
from coordlab.lab.storage.state import lab
from coordlab.lab.web import pages
from coordlab.lab.web.paging import AnswerPage, GamePage, GameWaitPage, seat_view
from coordlab.loading.learners import is_slow
from coordlab.pages.briefing import questions, right_form
from coordlab.texts.numbers import unmistakable
from coordlab.texts.wording import worded


def play_round(
    bot: Bot, app: ModuleType, forms: dict[type[Page], dict[str, object]] | None = None
) -> Iterator[object]:
    """`forms` holds what to submit on the study's own pages and fields, by page."""
    view = seat_view(bot.player)
    if view.seat.agent or not view.in_use:
        return
    live = lab.store.opened(bot.participant_bot.session_code).live
    if view.seat.position.part < view.play.part:
        # An earlier app's bot has left a page unsent. This makes oTree fail, and name that page.
        yield Submission(app.page_sequence[0])
    # The games' own pages have the same fields in every round of a block.
    first_of_block = view.periods[view.period].round == 1
    for page in app.page_sequence:
        # The seat has another play once its matching group has started.
        view = replace(view, play=live.play_at(view.seat, view.play.part) or view.play)
        position = view.seat.position
        here = (position.part, position.round_number) == (view.play.part, view.round_number)
        if not here or f"/{page.__name__}/" not in bot.participant_bot.path:
            continue
        form = (forms or {}).get(page, {})
        check_html = first_of_block or bool(form) or not issubclass(page, GamePage)
        if issubclass(page, pages.Quiz | pages.NewRules):
            with worded(view.play.wording):
                right = form | right_form(questions(view, page._phase, app.Texts, ""))
            if "quiz_1" in right:
                yield SubmissionMustFail(page, right | {"quiz_1": "no answer"})
            yield Submission(page, right)
        elif issubclass(page, AnswerPage):
            question = view.question
            if view.round_number == 1:
                yield SubmissionMustFail(page, form | {question.stage: question.highest + 1})
            answer = _answer(view.play, view.seat, question.stage)
            typed = {question.stage: unmistakable(answer)}
            yield Submission(page, form | typed, check_html=check_html)
            expect(view.move.answers[question.stage], answer)
        elif not issubclass(page, GameWaitPage | WaitPage):
            yield Submission(page, form, check_html=check_html and not issubclass(page, pages.Chat))


def _answer(play: Play, seat: Seat, stage: str) -> float:
    """Ask all slow bots at this stage at once, so that they work at the same time."""
    others = play.seats.values() if is_slow(play.learner_of(seat)) else ()
    for other in others:
        if other.bot and other is not seat and play.asked(other) == stage:
            agents_answer(play, other, play.learner_of(other), stage)
    while not (answer := agents_answer(play, seat, play.learner_of(seat), stage)):
        play.stand_ins.wait()
    return float(answer.value)
