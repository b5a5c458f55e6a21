"""An oTree page that follows the state of play.

oTree finds the next page by loading a Player for every page that it skips, accepts a form for a
page that is no longer displayed, and can wait only for a whole group's browsers. These pages skip
ahead from memory, ignore stale forms, and wait for the round to be settled.
"""

import json
from collections.abc import Mapping
from html import escape
from typing import Any

from otree import constants
from otree.api import Page
from otree.lookup import get_page_lookup
from otree.templating import render
from otree.views.abstract import MockForm
from starlette.responses import Response

from coordlab.lab.internals import patches, store, ticker
from coordlab.lab.internals.lookups import Lazy
from coordlab.lab.view import SeatView

patches.install()


def seat_view(player: Any) -> SeatView:
    """What this player's seat may know in this round."""
    return _view(player.participant, player.round_number)


def app_templates(app: str) -> dict[str, str]:
    """Variables through which the shared pages include an app's own parts."""
    return {f"{part}_template": f"{app}/{part}.html" for part in ("rules", "table")}


def _view(participant: Any, round_number: int) -> SeatView:
    play = store.opened(participant._session_code).play
    return SeatView(play, play.seats[participant.id_in_session], round_number)


class SeatPage(Page):
    @staticmethod
    def shown(view: SeatView) -> bool:
        raise NotImplementedError

    def waits(self, view: SeatView) -> bool:
        """Whether to show the waiting screen in place of the page."""
        return False

    def common_vars(self, view: SeatView) -> dict[str, Any]:
        return {}

    def fault(self, view: SeatView) -> str:
        """What is wrong with the form in `posted`, if anything."""
        return ""

    def submitted(self, view: SeatView) -> None:
        pass

    def timed_out(self, view: SeatView) -> None:
        """A bot has submitted the page with `timeout_happened`."""

    def leaves(self, view: SeatView) -> bool:
        """Whether a submitted page gives way to the next."""
        return True

    @property
    def posted(self) -> Mapping[str, Any]:
        return self._form_data or {}

    # oTree would load all three for every template. A form needs the real row.
    group = property(
        lambda self: self.player.group if self.form_model else Lazy(lambda: self.player.group)
    )
    subsession = property(lambda self: Lazy(lambda: self.player.subsession))
    session = property(lambda self: Lazy(lambda: self.player.session))

    def inner_dispatch(self, request: Any) -> Response:
        participant, stored = self.participant, store.opened(self.participant._session_code)
        if store.follow_pages(stored):
            return self._redirect_to_page_the_user_should_be_on()
        view = self._seat = _view(participant, self.round_number)
        view.play.visit(view.seat, participant._is_bot)
        if self._is_displayed() and self.waits(view):
            ticker.advance(view.play)
        if not self._is_displayed():
            self._increment_index_in_pages()
            response = self._redirect_to_page_the_user_should_be_on()
        elif self.waits(view):
            response = self._waiting_screen(view)
        else:
            response = super().inner_dispatch(request)
        store.save(stored)
        response.headers["Cache-Control"] = "no-store"  # so that the back button asks again
        return response

    def _is_displayed(self) -> bool:
        view = _view(self.participant, self.round_number)
        return self.shown(view) and self.call_user_defined("is_displayed")

    def post(self) -> Response:
        # oTree's own back button would let a form move the participant to an earlier page.
        if constants.back_button in self.posted:
            return self._redirect_to_page_the_user_should_be_on()
        return super().post()

    def call_user_defined(self, method_name: str, *args: Any, **kwargs: Any) -> Any:
        if method_name == "error_message":
            return super().call_user_defined(method_name, *args) or self.fault(self._seat)
        if method_name == "before_next_page":
            (self.timed_out if self.timeout_happened else self.submitted)(self._seat)
            ticker.advance(self._seat.play)
            store.save(store.opened(self.participant._session_code))
        return super().call_user_defined(method_name, *args, **kwargs)

    @staticmethod
    def error_message(player: Any, values: dict[str, Any]) -> str:
        return ""

    def _increment_index_in_pages(self) -> None:
        participant = self.participant
        if self._is_displayed() and not self.leaves(self._seat):
            return
        for index in range(participant._index_in_pages + 1, participant._max_page_index + 1):
            lookup = get_page_lookup(participant._session_code, index)
            view = _view(participant, lookup.round_number)
            # A page of the study's own skips itself, if it wishes, once it is requested.
            if not issubclass(lookup.page_class, SeatPage) or lookup.page_class.shown(view):
                participant._index_in_pages = index
                return
        raise RuntimeError(f"No page is left for participant {participant.id_in_session}.")

    def _frame_vars(self, view: SeatView) -> dict[str, Any]:
        return self.common_vars(view) | {
            **app_templates(self._lookup.app_name),
            "socket": f"/seat/{self.participant.code}",
            "status": escape(json.dumps(ticker.message(view.status()))),
        }

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context | self._frame_vars(self._seat))

    def _waiting_screen(self, view: SeatView) -> Response:
        self._update_monitor_table()
        missed = view.missed(rounds_ago=0)
        variables = {"form": MockForm(), "progress": view.progress, "missed": missed}
        response = render("lab/Waiting.html", self._frame_vars(view) | variables)
        # Tells oTree's bots to ask again later, as they do on a wait page.
        response.headers[constants.wait_page_http_header] = constants.get_param_truth_value
        return response
