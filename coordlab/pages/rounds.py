"""The pages of a round, and the lobby before it."""

from collections.abc import Mapping
from typing import TypedDict

from coordlab.engine.positions import Phase
from coordlab.engine.view import SeatView
from coordlab.play.moves import LOST
from coordlab.texts import calculator, review, screens
from coordlab.texts.game_texts import GameTexts
from coordlab.texts.screens import Screen


class ShownLine(TypedDict):
    label: str
    text: str
    own: bool


def screen(view: SeatView, phase: Phase, texts: type[GameTexts]) -> Screen:
    """What the seat is shown in this phase of its round."""
    if phase in (Phase.LOBBY, Phase.TURN_WAIT, Phase.SETTLING):
        return _waiting(view, texts)
    if phase is Phase.INTERRUPTION:
        return _rounds_lost(view, texts)
    assert view.group is not None
    if phase is Phase.OUTCOME:
        return screens.result(texts(view.design, view.game, view.group), view.past)
    lines = transcript(view)
    if phase is Phase.CHAT:
        label = view.play.board.label(view.seat.number, view.period)
        chat = screens.chat(texts(view.design, view.game, view.group), view.past, label)
        return _with(chat, chat_lines=lines)
    question = screens.question(texts(view.design, view.question, view.group), view.past)
    return _with(question, missed_last_round=view.missed(rounds_ago=1), said_in_chat=lines)


def calculation(view: SeatView, texts: type[GameTexts], query: Mapping[str, str]) -> dict[str, str]:
    """The calculator's reply. On a page of rules, it is for any role in the block that is shown."""
    phase = view.seat.position.phase
    if view.group and phase not in (Phase.BRIEFING, Phase.NEW_RULES):
        return calculator.reply(texts(view.design, view.game, view.group), query)
    block = view.block if phase is Phase.NEW_RULES else view.design.each_block[0]
    return calculator.reply(texts.example(view.design, block), query)


def transcript(view: SeatView) -> list[ShownLine]:
    """This round's chat, for `lab/chat_lines.html`."""
    return [
        {"label": line.label, "text": line.text, "own": line.participant == view.seat.number}
        for line in view.play.board.lines(view.seat.number, view.period)
    ]


def _waiting(view: SeatView, texts: type[GameTexts]) -> Screen:
    waiting = Screen("lab/Waiting.html", {"title": ""})
    if view.group:
        waiting = screens.waiting(texts(view.design, view.game, view.group), view.past)
    return _with(waiting, started=view.play.started, missed=view.missed(rounds_ago=0))


def _rounds_lost(view: SeatView, texts: type[GameTexts]) -> Screen:
    board, number = view.play.board, view.seat.number
    return _with(
        Screen("lab/RoundsLost.html", review.just_lost(texts, board, number)),
        own_absence=view.move.source != LOST,
        skipped=board.was_skipped(number, view.period),
        is_last=view.is_last_round,
    )


def _with(screen: Screen, **variables: object) -> Screen:
    return Screen(screen.template, screen.variables | variables)
