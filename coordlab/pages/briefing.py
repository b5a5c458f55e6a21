"""The pages that explain the rules, and that ask questions about them."""

from collections.abc import Mapping
from decimal import Decimal

from coordlab.design import Design
from coordlab.engine.positions import Phase
from coordlab.engine.view import SeatView
from coordlab.texts import instructions
from coordlab.texts.game_texts import GameTexts, Variables
from coordlab.texts.language import say
from coordlab.texts.quiz import QuizQuestion
from coordlab.texts.wording import current_wording
from coordlab.texts.wording_variables import role_of

Form = Mapping[str, object]


def instructions_page(view: SeatView, texts: type[GameTexts], currency: str) -> Variables:
    return instructions.first_rules(texts, _as_promised(view), currency)


def quiz_page(
    view: SeatView,
    texts: type[GameTexts],
    currency: str,
    posted: Form | None = None,
    attempts: int = 0,
) -> Variables:
    """With `posted`, the page marks the wrong answers in that form."""
    asked = questions(view, Phase.BRIEFING, texts, currency)
    page = instructions.quiz_page(texts, _as_promised(view), currency)
    return page | instructions.shown_questions(asked, posted, attempts)


def new_rules_page(
    view: SeatView,
    texts: type[GameTexts],
    currency: str,
    posted: Form | None = None,
    attempts: int = 0,
) -> Variables:
    """The page before a new block, or before a person's first round in a role."""
    own, past = _own(view, texts), view.play.board.past(view.seat.number)
    before = texts(view.design, past[-1].game, past[-1].group).before_the_round() if past else None
    for_role = current_wording().by_role and bool(role_of(own))
    page = instructions.new_rules(texts, view.design, view.block, currency, own, before, for_role)
    asked = questions(view, Phase.NEW_RULES, texts, currency)
    return page | instructions.shown_questions(asked, posted, attempts)


def questions(
    view: SeatView, phase: Phase, texts: type[GameTexts], currency: str
) -> list[QuizQuestion]:
    """Those of the quiz, or those for a role that the person has not played before."""
    if phase is Phase.BRIEFING:
        return instructions.quiz(texts, view.design, currency)
    if not current_wording().by_role:
        return []
    own, past = _own(view, texts), view.play.board.past(view.seat.number)
    played = {role_of(texts(view.design, seen.game)) for seen in past if not seen.taken_over}
    return [] if role_of(own) in played else instructions.role_quiz(own, currency)


def right_form(asked: list[QuizQuestion]) -> dict[str, object]:
    return {
        f"quiz_{number}": question.right_answer if question.choices else question.answer
        for number, question in enumerate(asked, 1)
    }


def refusal(asked: list[QuizQuestion], posted: Form) -> str:
    """Why the form is not accepted, or "" if every answer is right."""
    typed = (posted.get(f"quiz_{number}", "") for number in range(1, len(asked) + 1))
    if all(map(QuizQuestion.accepts, asked, typed)):
        return ""
    return say("Not every answer is right yet. Please try again.")


def _own(view: SeatView, texts: type[GameTexts]) -> GameTexts:
    """The rules must not depend on the round's draws, or on what others have answered so far."""
    return texts(view.design, view.game, view.group or 1).before_the_round()


def _as_promised(view: SeatView) -> Design:
    """Someone whose fee belongs to an earlier session must not be promised a second one."""
    if view.seat.fee_counted_earlier:
        return view.design.model_copy(update={"participation_fee": Decimal(0)})
    return view.design
