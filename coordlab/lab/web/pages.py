"""The pages that every game has. An app's own pages add its texts and tables to them."""

from starlette.responses import Response

from coordlab.engine.positions import Activity, Phase
from coordlab.lab.web import chat_lines
from coordlab.lab.web.briefing import Instructions as Instructions
from coordlab.lab.web.briefing import NewRules as NewRules
from coordlab.lab.web.briefing import Quiz as Quiz
from coordlab.lab.web.briefing import Survey as Survey
from coordlab.lab.web.navigation import to_current_page
from coordlab.lab.web.paging import AnswerPage, GamePage, GameWaitPage
from coordlab.play.board import LOST
from coordlab.texts import review, screens
from coordlab.texts.game_texts import Variables
from coordlab.texts.language import say
from coordlab.texts.numbers import readings, typed_action


class Lobby(GameWaitPage):
    """Waits for the seat's group to be drawn: at the start, and among people alone later too."""

    _phase = Phase.LOBBY


class _Stage(AnswerPage):
    def _screen(self) -> Variables:
        raise NotImplementedError

    def _variables(self) -> Variables:
        return self._screen() | {
            "missed_last_round": self._view.missed(rounds_ago=1),
            "said_in_chat": chat_lines.transcript(self._view),
        }

    def _refusal(self) -> str:
        game, typed = self._view.game, self._posted.get(self._stage)
        if typed_action(game, typed) is not None:
            return ""
        if any(map(game.allows, readings(typed))):
            return say(
                "That can be read as two different numbers. Please leave out the mark between "
                "thousands, or add a 0 after the last decimal."
            )
        return self._texts.refusal()


class Message(_Stage):
    """Takes the action that the seat names to its group, under `intent` and `leader`."""

    _phase, _stage = Phase.MESSAGE, "message"
    template_name = "lab/Message.html"
    form_fields = ["message"]

    def _screen(self) -> Variables:
        return screens.message(self._texts, self._view.past)


class TalkWaitPage(GameWaitPage):
    """Waits for the group's messages, or for its members to come to the chat."""

    _phase = Phase.TALK_WAIT


class Chat(GamePage):
    """Lasts `chat_seconds`. Its lines are sent beside the page's form."""

    _phase, _activity = Phase.CHAT, Activity.WAITING
    template_name = "lab/Chat.html"

    def _variables(self) -> Variables:
        view = self._view
        label = view.play.board.label(view.seat.number, view.period)
        return screens.chat(self._texts, view.past, label) | {
            "chat_lines": chat_lines.transcript(view),
            "chat_url": f"/p/{self.participant.code}/chat/{view.round_number}",
        }

    def post(self) -> Response:
        return super().post() if self._view.seat.bot else to_current_page(self.participant)


class Belief(_Stage):
    """Takes a guess at what the others will choose."""

    _phase, _stage = Phase.BELIEF, "belief"
    template_name = "lab/Belief.html"
    form_fields = ["belief"]

    def _screen(self) -> Variables:
        return screens.belief(self._texts, self._view.past, self._view.said, self._view.heard)


class Decision(_Stage):
    """Takes the action."""

    _phase, _stage = Phase.CHOICE, "action"

    def _screen(self) -> Variables:
        return screens.decision(self._texts, self._view.past, self._view.said, self._view.heard)


class ResultsWaitPage(GameWaitPage):
    """Waits for the group's choices. Then agents move, and each `player.points` is set."""

    _phase = Phase.SETTLING


class Outcome(GamePage):
    """Shows a round in which the person chose."""

    _phase, _activity = Phase.OUTCOME, Activity.DECIDING

    def _variables(self) -> Variables:
        return screens.outcome(self._texts, self._view.past)


class RoundsLost(GamePage):
    """Tells of the rounds that an absence has cost, among people alone."""

    _phase, _activity = Phase.INTERRUPTION, Activity.DECIDING
    template_name = "lab/RoundsLost.html"

    def _variables(self) -> Variables:
        view = self._view
        lost = review.just_lost(self._app.Texts, view.play.board, view.seat.number)
        return lost | {"own_absence": view.move.source != LOST, "is_last": view.is_last_round}
