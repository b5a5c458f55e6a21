"""The kinds of page that a game is made of, as oTree has Page and WaitPage.

Each does its job in oTree's private methods. That leaves `is_displayed`, `form_fields`,
`vars_for_template`, `error_message` and `before_next_page` to the study, with their usual meanings.
"""

from collections.abc import Mapping
from typing import Any, ClassVar

import otree.bots.browser
from otree import constants
from otree.api import Page
from otree.common import get_models_module
from otree.models import Participant
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import Response

from coordlab.engine import absence
from coordlab.engine.positions import Activity, Phase
from coordlab.engine.view import SeatView
from coordlab.lab.otree_compat.reach import require
from coordlab.lab.storage.lookups import Lazy
from coordlab.lab.storage.state import ARRIVED_AT, lab
from coordlab.lab.storage.stored import Stored
from coordlab.play.columns import HUMAN
from coordlab.texts import screens
from coordlab.texts.numbers import readings, typed_action


def install() -> None:
    overridden = "call_user_defined", "post", "post_handle_form", "browser_bot_stuff"
    require(Page, *overridden, "get_context_data", "_form_data")
    require(Page, "_redirect_to_page_the_user_should_be_on", "group", "subsession", "session")
    require(otree.bots.browser.BotWorker(), "queued_post_data")


def seat_view(player: Any) -> SeatView:
    """What this player's seat may know in this round of its game."""
    stored = lab.store.opened(player.participant._session_code)
    (game,) = (game for game in stored.games if isinstance(player, game.app.Player))
    return SeatView(game.play, stored.seat_of(player.participant), player.round_number)


class GamePage(Page):
    _phase: ClassVar[Phase]
    _activity: ClassVar[Activity]

    # oTree would load all three for every template. A form may need the group's real row.
    group = property(
        lambda self: (
            self.player.group if self.form_model == "group" else Lazy(lambda: self.player.group)
        )
    )
    subsession = property(lambda self: Lazy(lambda: self.player.subsession))
    session = property(lambda self: Lazy(lambda: self.player.session))

    @property
    def _view(self) -> SeatView:
        return seat_view(self.player)

    @property
    def _app(self) -> Any:
        return get_models_module(self._lookup.app_name)

    @property
    def _currency(self) -> str:
        return lab.store.opened(self.participant._session_code).currency

    @property
    def _texts(self) -> Any:
        """The seat's round in its app's words."""
        view = self._view
        return self._app.Texts(view.design, view.game, view.group)

    @property
    def _posted(self) -> Mapping[str, Any]:
        return self._form_data or {}

    def _variables(self) -> dict[str, Any]:
        """For the template, beside those of `vars_for_template`."""
        return {}

    def _refusal(self) -> str:
        """What is wrong with the posted form, if anything."""
        return ""

    def _accept(self) -> None:
        """Act on the form, or on `timeout_happened`."""

    def error_message(player: Any, values: dict[str, Any]) -> str:
        """oTree checks a page without fields only if it has this."""
        return ""

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context | self._variables())

    def post(self) -> Response:
        # oTree's own back button would let a form move the participant to an earlier page.
        if constants.back_button in self._posted:
            return self._redirect_to_page_the_user_should_be_on()
        if self.participant.is_browser_bot:  # oTree looks up their answers later than we need them
            queued = otree.bots.browser.browser_bot_worker.queued_post_data[self.participant.code]
            self._form_data = FormData({key: str(v) for key, v in queued.post_data.items()})
        return super().post()

    def call_user_defined(self, method_name: str, *args: Any, **kwargs: Any) -> Any:
        if method_name == "error_message":
            return self._refusal() or super().call_user_defined(method_name, *args)
        if method_name == "before_next_page":
            self._accept()
            lab.store.save(lab.store.opened(self.participant._session_code))
        return super().call_user_defined(method_name, *args, **kwargs)


class GameWaitPage(GamePage):
    """Shows for as long as its phase lasts. oTree's wait pages need every member's browser."""

    _activity = Activity.WAITING
    template_name = "lab/Waiting.html"

    def post(self) -> Response:
        return self._redirect_to_page_the_user_should_be_on()

    def _variables(self) -> dict[str, Any]:
        view = self._view
        title = screens.frame(self._texts, [])["title"] if view.group else ""
        return {"started": view.play.started, "title": title, "missed": view.missed(rounds_ago=0)}

    def browser_bot_stuff(self, response: Response) -> None:
        """Tells oTree's bots to ask again later, as they do on a wait page."""
        response.headers[constants.wait_page_http_header] = constants.get_param_truth_value


class AnswerPage(GamePage):
    """Takes the field that its stage names as the seat's message, belief or action."""

    _activity = Activity.DECIDING
    _stage: ClassVar[str]
    form_model = "player"

    def post_handle_form(self, post_data: FormData) -> Response | None:
        # oTree's own reading and refusals follow the browser's language. A stand-in value gets an
        # unreadable answer past them, to `_refusal`.
        answer = typed_action(self._view.game, post_data.get(self._stage))
        others = [(key, value) for key, value in post_data.multi_items() if key != self._stage]
        return super().post_handle_form(FormData([*others, (self._stage, repr(answer or 0.0))]))

    def _accept(self) -> None:
        view, opened_at = self._view, self._view.seat.opened_at
        if self.timeout_happened:
            absence.go_without(view.play, view.seat)
            return
        arrived_at = self.scope.get(ARRIVED_AT, 0.0)
        seconds = None if opened_at is None else round(max(arrived_at - opened_at, 0.0), 3)
        view.play.answer(view.seat, self._stage, getattr(self.player, self._stage), seconds)

    @classmethod
    def _note_late_form(
        cls, stored: Stored, participant: Participant, request: Request, form: FormData
    ) -> None:
        """An answer came for a round that has gone on. Unless it only repeats one, say so."""
        seat, index = stored.seat_of(participant), request.path_params["page_index"]
        if not index.isdecimal() or len(index) > 9:
            return
        page = stored.layout.position(int(index))
        play = stored.live.play_at(page.part)
        for move in play.moves(seat)[page.round_number - 1 :][:1] if play else ():
            repeats = getattr(move, cls._stage) in readings(form.get(cls._stage))
            seat.refused_choice = not repeats or move.source != HUMAN
