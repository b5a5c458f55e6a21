"""The pages that every game has. An app's own pages add its texts and tables to them."""

from starlette.responses import Response

from coordlab.design import MOST_STAGES
from coordlab.engine.positions import Activity, Phase
from coordlab.lab.web.briefing import Instructions as Instructions
from coordlab.lab.web.briefing import NewRules as NewRules
from coordlab.lab.web.briefing import Quiz as Quiz
from coordlab.lab.web.briefing import Survey as Survey
from coordlab.lab.web.navigation import to_current_page
from coordlab.lab.web.paging import AnswerPage, GamePage, GameWaitPage, RoundPage
from coordlab.texts.game_texts import Variables


class Lobby(GameWaitPage):
    """Waits for the seat's group to be drawn: at the start, and among people alone later too."""

    _phase = Phase.LOBBY


class Message(AnswerPage):
    """Takes the action that the seat names to its group, under `intent` and `leader`."""

    _phase = Phase.MESSAGE
    form_fields = ["message"]


class TalkWaitPage(GameWaitPage):
    """Waits for the group's messages, or for its members to come to the chat."""

    _phase = Phase.TURN_WAIT


class Chat(RoundPage):
    """Lasts `chat_seconds`. Its lines are sent beside the page's form."""

    _phase, _activity = Phase.CHAT, Activity.WAITING

    def _variables(self) -> Variables:
        address = f"/p/{self.participant.code}/chat/{self._view.round_number}"
        return super()._variables() | {"chat_url": address}

    def post(self) -> Response:
        return super().post() if self._view.seat.bot else to_current_page(self.participant)


class Belief(AnswerPage):
    """Takes a guess at what the others will choose."""

    _phase = Phase.BELIEF
    form_fields = ["belief"]


class TurnWaitPage(GameWaitPage):
    """Waits for the others' answers that come before the seat's next question."""

    _phase = Phase.TURN_WAIT


class Stage(AnswerPage):
    """Takes the answer to one of the design's own stages."""

    _phase = Phase.STAGE


def turns(stage: type[Stage] = Stage) -> list[type[GamePage]]:
    """Enough pages for a seat to wait for each of a design's own stages, and to answer it."""
    one_turn: list[type[GamePage]] = [TurnWaitPage, stage]
    return [*one_turn * MOST_STAGES, TurnWaitPage]


class Decision(AnswerPage):
    """Takes the action."""

    _phase = Phase.CHOICE


class ResultsWaitPage(GameWaitPage):
    """Waits for the group's choices. Then agents move, and each `player.points` is set."""

    _phase = Phase.SETTLING


class Outcome(RoundPage):
    """Shows the result of a round in which the person chose or watched."""

    _phase, _activity = Phase.OUTCOME, Activity.DECIDING


class RoundsLost(RoundPage):
    """Tells of the rounds that were lost, through an absence or because a formula failed."""

    _phase, _activity = Phase.INTERRUPTION, Activity.DECIDING
