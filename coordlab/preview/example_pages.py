"""The pages of an example session, as the server would send them."""

from dataclasses import dataclass
from types import SimpleNamespace

from coordlab.engine import ledger
from coordlab.engine.positions import Activity, Phase
from coordlab.engine.roster import Caller
from coordlab.engine.seats import Seat
from coordlab.pages import arriving, leaving, rounds
from coordlab.pages.frame import seat_variables, session_variables
from coordlab.preview.example_session import ExampleSession
from coordlab.preview.failures import Failure
from coordlab.texts import instructions
from coordlab.texts.game_texts import GameTexts, Variables
from coordlab.texts.rendering import render
from coordlab.texts.study import current_study

Page = str | Failure  # a string is a whole page, as HTML


@dataclass(frozen=True)
class ExamplePages:
    session: ExampleSession
    texts: type[GameTexts]
    currency: str

    def role(self, seat: Seat) -> str:
        view = self.session.view(seat)
        role = view.group and self.texts(view.design, view.game, view.group).role
        return f"role {role}" if role else ""

    def server_error(self) -> Page:
        return _page("lab/Error.html", {})

    def consent(self, **variant: bool) -> Page:
        known = Caller(attendance="declined" if variant.get("declined") else "")
        with self.session.as_designed():
            variables = arriving.consent(self.session, self.currency, known)
            return _page("lab/Consent.html", variables | variant)

    def notice(self, reason: str) -> Page:
        known = Caller(attendance=reason)
        with self.session.as_designed():
            variables = arriving.notice(self.session, self.currency, known, reason)
            return _page("lab/Notice.html", variables)

    def stop(self, seat: Seat) -> Page:
        with self.session.as_designed():
            terms = leaving.terms_of_stopping(self.session, seat)
            return self._framed(seat, "lab/Stop.html", terms | {"back_url": "", "stop_url": ""})

    def open_page(self, seat: Seat) -> Page:
        """The page that the seat is on."""
        with self.session.as_designed():
            if seat.activity is Activity.FINISHED:
                return self._framed(seat, "lab/Earnings.html", self._earnings(seat))
            view = self.session.view(seat)
            if seat.position.phase is Phase.BRIEFING:
                return self._framed(
                    seat,
                    "lab/Instructions.html",
                    instructions.first_rules(self.texts, view.design, self.currency),
                )
            if seat.position.phase is Phase.NEW_RULES:
                return self._framed(
                    seat,
                    "lab/NewRules.html",
                    instructions.new_rules(
                        self.texts,
                        view.design,
                        view.block,
                        self.currency,
                        own=self.texts(view.design, view.game, view.group),
                    ),
                )
            if seat.position.phase is Phase.SURVEY:
                return self._framed(seat, "lab/Survey.html", {"survey": [], "any_free_text": False})
            return self._framed(seat, *rounds.screen(view, seat.position.phase, self.texts))

    def _earnings(self, seat: Seat) -> Variables:
        account = ledger.account(self.session, seat, side_money={})
        return leaving.earnings(self.session, seat, account, {0: self.texts}, self.currency)

    def _framed(self, seat: Seat, template: str, variables: Variables) -> Page:
        frame = {
            **session_variables(self.session, self.currency),
            **seat_variables(self.session, seat, code="example"),
            "round_number": seat.position.round_number,
        }
        return _page(template, frame | variables)


def _page(template: str, variables: Variables, refusal: str = "") -> Page:
    form = SimpleNamespace(non_field_error=refusal, errors=bool(refusal), field_names=[])
    errors = current_study().module("otree.templating.errors")
    try:
        return render(template, {"form": form} | variables)
    except errors.TemplateError as error:
        return Failure.of(error, template)
