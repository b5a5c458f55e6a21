"""The base classes of a game's pages, which take the place of oTree's Page and WaitPage.

They work in methods that an oTree app does not define. So a study can use `is_displayed`,
`form_fields`, `vars_for_template`, `error_message` and `before_next_page` as in any oTree app.
"""

from functools import cached_property, partial
from types import ModuleType
from typing import ClassVar

import otree.bots.browser
from otree import constants
from otree.api import BaseGroup, BasePlayer, Page
from otree.common import get_models_module
from otree.models import Participant
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import Response

from coordlab.engine import absence
from coordlab.engine.positions import Activity, Phase
from coordlab.engine.view import SeatView
from coordlab.lab.otree_compat.pages import app_name, posted_form, set_posted_form
from coordlab.lab.otree_compat.participants import session_code
from coordlab.lab.otree_compat.patching import Original, wrap
from coordlab.lab.otree_compat.table import Patch
from coordlab.lab.storage.lookups import Lazy
from coordlab.lab.storage.models import LabPlayer
from coordlab.lab.storage.state import ARRIVED_AT, lab
from coordlab.lab.storage.stored import Stored
from coordlab.lab.web.navigation import to_current_page
from coordlab.pages import rounds
from coordlab.play.columns import HUMAN
from coordlab.play.moves import LOST
from coordlab.texts.game_texts import GameTexts, Variables
from coordlab.texts.language import say
from coordlab.texts.numbers import readings, typed_action
from coordlab.texts.screens import Screen
from coordlab.texts.wording import worded


def install() -> None:
    wrap(Patch.FORM_CLASS, partial(_form_class, {}))


def _form_class(
    built: dict[tuple[object, ...], type],
    original: Original,
    model: type,
    obj: BasePlayer | BaseGroup,
    only: list[str],
) -> type:
    """Build a game's form once, unless a function such as `guess_max` makes it vary."""
    app = obj.get_user_defined_target()
    varies = any(hasattr(app, f"{name}_{of}") for name in only for of in ("choices", "min", "max"))
    if varies or not isinstance(obj, LabPlayer):
        return original(model, obj, only)
    if (model, *only) not in built:
        built[model, *only] = original(model, obj, only)
    return built[model, *only]


def seat_view(player: LabPlayer) -> SeatView:
    """What this player's seat may know in this round of its game."""
    stored = lab.store.opened(session_code(player.participant))
    (game,) = (game for game in stored.games if isinstance(player, game.app.Player))
    seat = stored.seat_of(player.participant)
    return SeatView(game.play_of(seat), seat, player.round_number)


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
    def _app(self) -> ModuleType:
        return get_models_module(app_name(self))

    @property
    def _currency(self) -> str:
        return lab.store.opened(session_code(self.participant)).currency

    @property
    def _texts(self) -> GameTexts:
        """The app's texts for this seat and round."""
        view = self._view
        return self._app.Texts(view.design, view.game, view.group)

    @property
    def _posted(self) -> FormData:
        return posted_form(self)

    def _variables(self) -> Variables:
        """Variables for the template, in addition to those of `vars_for_template`."""
        return {}

    def _refusal(self) -> str:
        """What is wrong with the posted form, if anything."""
        return ""

    def _accept(self) -> None:
        """Act on the form, or on `timeout_happened`."""

    def error_message(player: LabPlayer, values: dict[str, object]) -> str:
        """oTree validates a page that has no fields only if the page has this method."""
        return ""

    def inner_dispatch(self, request: Request) -> Response:
        with worded(self._view.play.wording):
            return super().inner_dispatch(request)

    def get_context_data(self, **context: object) -> dict[str, object]:
        return super().get_context_data(**context | self._variables())

    def post(self) -> Response:
        # oTree's own back button would let a form move the participant to an earlier page.
        if constants.back_button in self._posted:
            return to_current_page(self.participant)
        if self.participant.is_browser_bot:  # oTree looks up their answers later than we need them
            queued = otree.bots.browser.browser_bot_worker.queued_post_data[self.participant.code]
            set_posted_form(self, FormData({key: str(v) for key, v in queued.post_data.items()}))
        return super().post()

    def call_user_defined(self, method_name: str, *args: object, **kwargs: object) -> object:
        if method_name == "error_message":
            return self._refusal() or super().call_user_defined(method_name, *args)
        if method_name == "before_next_page":
            self._accept()
            lab.store.save(lab.store.opened(session_code(self.participant)), by=self._view.seat)
        return super().call_user_defined(method_name, *args, **kwargs)


class RoundPage(GamePage):
    """A page that `coordlab.pages.rounds` fills, unless the study gives it a `template_name`."""

    def get_template_name(self) -> str:
        return self.template_name or self._screen.template

    @cached_property
    def _screen(self) -> Screen:
        return rounds.screen(self._view, self._phase, self._app.Texts)

    def _variables(self) -> Variables:
        return self._screen.variables


class GameWaitPage(RoundPage):
    """Is shown while its phase lasts. oTree's wait pages would need a browser for every agent."""

    _activity = Activity.WAITING

    def post(self) -> Response:
        return to_current_page(self.participant)

    def browser_bot_stuff(self, response: Response) -> None:
        """Tells oTree's bots to ask again later, as they do on a wait page."""
        response.headers[constants.wait_page_http_header] = constants.get_param_truth_value


class AnswerPage(RoundPage):
    """Asks the seat's present question. The form's field has the stage's name."""

    _activity = Activity.DECIDING
    form_model = "player"

    @property
    def _answer(self) -> float | None:
        """None if what was posted is not one of the possible answers."""
        question = self._view.question
        return typed_action(question, self._posted.get(question.stage))

    def post_handle_form(self, post_data: FormData) -> Response | None:
        # We read the number ourselves. If it cannot be read, oTree gets 0 in its place, so that
        # the message comes from `_refusal`, in the study's language.
        stage = self._view.question.stage
        others = [(key, value) for key, value in post_data.multi_items() if key != stage]
        return super().post_handle_form(FormData([*others, (stage, repr(self._answer or 0.0))]))

    def _refusal(self) -> str:
        if self._answer is not None:
            return ""
        view, question = self._view, self._view.question
        if any(map(question.allows, readings(self._posted.get(question.stage)))):
            return say(
                "That can be read as two different numbers. Please leave out the mark between "
                "thousands, or add a 0 after the last decimal."
            )
        return self._app.Texts(view.design, question, view.group).refusal()

    def _accept(self) -> None:
        view, opened_at, answer = self._view, self._view.seat.opened_at, self._answer
        if self.timeout_happened or answer is None:
            absence.go_without(view.play, view.seat)
            return
        arrived_at = self.scope.get(ARRIVED_AT, 0.0)
        seconds = None if opened_at is None else round(max(arrived_at - opened_at, 0.0), 3)
        view.play.answer(view.seat, view.question.stage, answer, seconds)

    @classmethod
    def _note_late_form(
        cls, stored: Stored, participant: Participant, request: Request, form: FormData
    ) -> None:
        """Tell a person that their answer came too late, unless they only sent it twice."""
        seat, index = stored.seat_of(participant), request.path_params["page_index"]
        if not index.isdecimal() or len(index) > 9:
            return
        page = stored.layout.position(int(index))
        play = stored.live.play_at(seat, page.part)
        for move in play.moves(seat)[page.round_number - 1 :][:1] if play else ():
            own = move.answers if move.source == HUMAN else move.person_answered
            repeats = any(move.answers[stage] in readings(form.get(stage)) for stage in own)
            # A round that was lost to another member's absence has a page that says so.
            seat.refused_choice = move.source != LOST and not repeats
