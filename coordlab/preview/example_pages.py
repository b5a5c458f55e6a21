"""The pages of an example session, as the server would send them."""

from types import SimpleNamespace

from coordlab.engine import attendance, ledger
from coordlab.engine.positions import Activity, Phase
from coordlab.engine.roster import Caller
from coordlab.engine.seats import Seat
from coordlab.pages import arriving, briefing, leaving, rounds
from coordlab.pages.frame import seat_variables, session_variables
from coordlab.preview.arms import Arm
from coordlab.preview.example_session import ExampleSession
from coordlab.preview.failures import Failure
from coordlab.texts import instructions
from coordlab.texts.game_texts import GameTexts, Variables
from coordlab.texts.language import show
from coordlab.texts.quiz import QuizQuestion
from coordlab.texts.rendering import render
from coordlab.texts.wording import current_wording
from coordlab.texts.wording_files import WordingError
from coordlab.texts.wording_tags import located_errors

# A string is a whole page, as HTML. None is a page that no example session has reached.
Page = str | Failure | None


class ExamplePages:
    def __init__(self, arm: Arm, session: ExampleSession) -> None:
        self.session, self._texts, self._currency = session, arm.texts, arm.currency

    def own_texts(self, seat: Seat) -> GameTexts | None:
        """None until the seat has a group."""
        view = self.session.view(seat)
        return self._texts(view.design, view.game, view.group) if view.group else None

    def questions(self, seat: Seat) -> list[QuizQuestion]:
        """Those of the quiz, or of the page that tells a person their role."""
        view = self.session.view(seat)
        return briefing.questions(view, seat.position.phase, self._texts, self._currency)

    def consent(self, **variant: bool) -> Page:
        known = Caller(attendance=attendance.DECLINED if variant.get("declined") else "")
        variables = arriving.consent(self.session, self._currency, known)
        return _rendered("lab/Consent.html", variables | variant)

    def notice(self, reason: str) -> Page:
        variables = arriving.notice(self.session, self._currency, Caller(attendance=reason), reason)
        return _rendered("lab/Notice.html", variables)

    def server_error(self) -> Page:
        return _rendered("lab/Error.html", {})

    def stop(self, seat: Seat) -> Page:
        terms = leaving.terms_of_stopping(self.session, seat)
        return self._framed(seat, "lab/Stop.html", terms | {"back_url": "", "stop_url": ""})

    def open_page(self, seat: Seat) -> Page:
        """The page that the seat is on."""
        if seat.activity is Activity.FINISHED:
            account, texts = ledger.account(self.session, seat, {}), {0: self._texts}
            earnings = leaving.earnings(self.session, seat, account, texts, self._currency)
            return self._framed(seat, "lab/Earnings.html", earnings)
        view, phase = self.session.view(seat), seat.position.phase
        if phase is Phase.BRIEFING:
            variables = briefing.instructions_page(view, self._texts, self._currency)
            return self._framed(seat, "lab/Instructions.html", variables)
        if phase is Phase.NEW_RULES:
            return self._with_questions(seat, {})
        if phase is Phase.SURVEY:
            return self._framed(seat, "lab/Survey.html", instructions.survey_page())
        return self._framed(seat, *rounds.screen(view, phase, self._texts))

    def after_bad_answer(self, seat: Seat) -> Page:
        view = self.session.view(seat)
        screen = rounds.screen(view, seat.position.phase, self._texts)
        refusal = self._texts(view.design, view.question, view.group or 1).refusal()
        return self._framed(seat, *screen, refusal)

    def time_out(self, seat: Seat) -> Page:
        """Let the seat's time run out. Its page stays open, and the server adds a notice to it."""
        screen = rounds.screen(self.session.view(seat), seat.position.phase, self._texts)
        self.session.time_out(seat)
        return self._framed(seat, *screen)

    def quiz(self, seat: Seat) -> Page:
        return self._with_questions(seat, {})

    def after_wrong_answers(self, seat: Seat) -> Page:
        """Every answer has been wrong often enough for the page to show the right one."""
        numbered = enumerate(self.questions(seat), 1)
        posted = {f"quiz_{number}": _wrong_answer(question) for number, question in numbered}
        return self._with_questions(seat, posted)

    def _with_questions(self, seat: Seat, posted: dict[str, str]) -> Page:
        template, fill = "lab/Quiz.html", briefing.quiz_page
        if seat.position.phase is Phase.NEW_RULES:
            template, fill = "lab/NewRules.html", briefing.new_rules_page
        attempts = instructions.ATTEMPTS_BEFORE_HELP if posted else 0
        variables = fill(self.session.view(seat), self._texts, self._currency, posted, attempts)
        refusal = briefing.refusal(self.questions(seat), posted) if posted else ""
        return self._framed(seat, template, variables, refusal)

    def _framed(self, seat: Seat, template: str, variables: Variables, refusal: str = "") -> Page:
        frame = {
            **session_variables(self.session, self._currency, seat),
            **seat_variables(self.session, seat, code="example"),
            "round_number": seat.position.round_number,
        }
        return _rendered(template, frame | variables, refusal)


def page_with(html: str) -> str:
    """A page for pieces that stand on several live pages."""
    return f'<html lang="{current_wording().language.replace("_", "-")}"><main>{html}</main></html>'


def _rendered(template: str, variables: Variables, refusal: str = "") -> Page:
    form = SimpleNamespace(non_field_error=refusal, errors=bool(refusal), field_names=[])
    try:
        with located_errors(variables):
            return render(template, {"form": form} | variables)
    except WordingError as error:
        return Failure(error)


def _wrong_answer(question: QuizQuestion) -> str:
    wrong = (choice for choice in question.choices if not question.accepts(choice))
    return next(wrong, show(question.answer + 1))
