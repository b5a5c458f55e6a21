"""The pages of a round, and the lobby before it."""

from typing import NamedTuple, TypedDict

from coordlab.engine.positions import Phase
from coordlab.engine.view import SeatView
from coordlab.play.board import LOST
from coordlab.texts import review, screens
from coordlab.texts.game_texts import GameTexts, Variables


class Screen(NamedTuple):
    template: str
    variables: Variables


class ShownLine(TypedDict):
    label: str
    text: str
    own: bool


def screen(view: SeatView, phase: Phase, texts: type[GameTexts]) -> Screen:
    """What the seat is shown in this phase of its round."""
    if phase in (Phase.LOBBY, Phase.TALK_WAIT, Phase.SETTLING):
        return _waiting(view, texts)
    if phase is Phase.INTERRUPTION:
        return _rounds_lost(view, texts)
    own = texts(view.design, view.game, view.group or 1)
    if phase is Phase.OUTCOME:
        return Screen(texts.template("Outcome"), screens.outcome(own, view.past))
    if phase is Phase.CHAT:
        label = view.play.board.label(view.seat.number, view.period)
        lines = {"chat_lines": transcript(view)}
        return Screen("lab/Chat.html", screens.chat(own, view.past, label) | lines)
    return _question(view, phase, own)


def transcript(view: SeatView) -> list[ShownLine]:
    """This round's chat, for `lab/chat_lines.html`."""
    return [
        {"label": line.label, "text": line.text, "own": line.participant == view.seat.number}
        for line in view.play.board.lines(view.seat.number, view.period)
    ]


def _question(view: SeatView, phase: Phase, texts: GameTexts) -> Screen:
    notes = {"missed_last_round": view.missed(rounds_ago=1), "said_in_chat": transcript(view)}
    if phase is Phase.MESSAGE:
        return Screen("lab/Message.html", screens.message(texts, view.past) | notes)
    known = texts, view.past, view.said, view.heard
    if phase is Phase.BELIEF:
        return Screen("lab/Belief.html", screens.belief(*known) | notes)
    return Screen(texts.template("Decision"), screens.decision(*known) | notes)


def _waiting(view: SeatView, texts: type[GameTexts]) -> Screen:
    group = view.group
    title = screens.frame(texts(view.design, view.game, group), [])["title"] if group else ""
    variables = {"started": view.play.started, "title": title, "missed": view.missed(rounds_ago=0)}
    return Screen("lab/Waiting.html", variables)


def _rounds_lost(view: SeatView, texts: type[GameTexts]) -> Screen:
    lost = review.just_lost(texts, view.play.board, view.seat.number)
    reason = {"own_absence": view.move.source != LOST, "is_last": view.is_last_round}
    return Screen("lab/RoundsLost.html", lost | reason)
