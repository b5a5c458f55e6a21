"""A person's points, round by round, from which they can recount what they are paid."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from agents.definitions import BELIEF
from coordlab.play.board import Board
from coordlab.play.columns import TAKEOVER
from coordlab.play.moves import ABSENT, LOST
from coordlab.play.schedule import Period
from coordlab.texts.game_texts import GameTexts, Variables
from coordlab.texts.language import show
from coordlab.texts.outline import blocks_are_marked, shown_round

_NOTHING = "–"


@dataclass(frozen=True)
class Row:
    block: int  # its position
    round: int  # as the person's pages numbered it
    points: float
    paid: bool
    taken_over: bool = False
    lost: bool = False  # through someone else's absence
    skipped: bool = False  # by the researcher, because a formula of the game failed
    rounds: float = 1  # more, where a lost round stands for those that were left to chance
    # These three are HTML.
    guess: str = _NOTHING
    truth: str = _NOTHING
    guess_points: str = _NOTHING


def at_the_end(texts: type[GameTexts], board: Board, number: int, stopped: bool) -> Variables:
    """For `lab/review.html`: the draw for payment, and all that was hidden until the end.

    Someone who `stopped` is shown nothing of the rounds that an agent played for them, since
    their number would give a random length away.
    """
    rows = [
        row
        for row in _rows(texts, board, number, range(board.period(number)))
        if not (stopped and row.taken_over)
    ]
    listed, round = board.pay_draws.drawn(number) or (None, None)
    periods = board.periods_of(number)
    block = next((period.position for period in periods if period.block.number == listed), None)
    return _table(board, rows) | {
        "block": block,
        "round": shown_round(board.design, block, round) if block and round else None,
        "own_draw": number in board.pay_draws.own,
        "none_paid": not any(row.paid for row in rows),
    }


def just_lost(texts: type[GameTexts], board: Board, number: int) -> Variables:
    """For `lab/RoundsLost.html`: the rounds lost since the person last played.

    It does not say which of them are paid, since any draw is still secret.
    """
    moves = board.moves[number][: board.period(number)]
    first = max((index + 1 for index, move in enumerate(moves) if move.played), default=0)
    rows = _rows(texts, board, number, range(first, len(moves)))
    periods = board.periods_of(number)[first : len(moves)]
    return {
        "points": _table(board, [replace(row, paid=True) for row in rows]),
        "only_practice": not any(period.block.paid for period in periods),
        "skipped": bool(periods) and board.was_skipped(number, periods[-1].index),
    }


def _table(board: Board, rows: list[Row]) -> Variables:
    """For `lab/points.html`."""
    return {
        "rows": rows,
        "marked": blocks_are_marked(board.design),
        "guesses": any(row.guess != _NOTHING for row in rows),
        "all_paid": all(row.paid for row in rows),
        "any_taken_over": any(row.taken_over for row in rows),
        "any_skipped": any(row.skipped for row in rows),
        "lost": sum(row.rounds for row in rows if row.lost),
        "by_average": any(row.rounds > 1 for row in rows),
        "further_rounds": board.design.expected_further_rounds,
    }


def _rows(texts: type[GameTexts], board: Board, number: int, periods: range) -> Iterator[Row]:
    paid = board.pay_draws.paid(number)
    for period in board.periods_of(number)[periods.start : periods.stop]:
        move, block = board.moves[number][period.index], period.block
        shown = shown_round(board.design, period.position, period.round)
        row = Row(period.position, shown, move.points or 0.0, paid[period.index])
        if move.source == TAKEOVER:
            yield replace(row, points=0.0, taken_over=True)
        elif move.source == LOST and board.was_skipped(number, period.index):
            yield replace(row, skipped=True)
        elif move.source == LOST:
            if block.paid and (rounds := _rounds_paid_for(board, number, period)):
                yield replace(row, lost=True, rounds=rounds)
        elif move.source != ABSENT:
            yield _with_guess(row, texts, board, number, period) if block.game.beliefs else row


def _rounds_paid_for(board: Board, number: int, lost: Period) -> float:
    """It is 0 for a round that was left to chance, which must not show."""
    points = board.moves[number][lost.index].points or 0.0
    if board.design.continuation and (for_one := board.lost_round_points(number, lost.index)):
        return round(points / for_one, 2)
    return lost.round <= lost.block.game.rounds


def _with_guess(row: Row, texts: type[GameTexts], board: Board, number: int, period: Period) -> Row:
    move, seen = board.moves[number][period.index], board.seen(number, period.index)
    if (guess := seen.game.value(BELIEF)) is None:  # the seat was not asked
        return row
    label = texts(board.design, seen.game, seen.group).guessing().label
    low, high = board.round(number, period.index).figure(seen.game.seat)
    truth = label(low) if low == high else f"{label(low)} – {label(high)}"
    return replace(
        row,
        guess=label(guess),
        truth=_NOTHING if math.isnan(low) else truth,  # nobody else may have chosen
        guess_points=show(move.belief_points),
    )
