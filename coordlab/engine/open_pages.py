"""Which of a game's pages a seat should be shown now. The others are skipped."""

from agents.definitions import CHAT
from coordlab.engine.play import Play
from coordlab.engine.positions import QUESTIONS, Phase, Position, phase_of
from coordlab.engine.seats import Seat
from coordlab.play.columns import TAKEOVER
from coordlab.play.moves import ABSENT, LOST


def is_open(play: Play, seat: Seat, page: Position) -> bool:
    period = page.round_number - 1
    if seat.agent or period >= len(play.periods_of(seat)):
        return False
    if page.phase is Phase.BRIEFING:
        return period == 0 and not play.is_ready(seat) and not play.done(seat)
    if page.phase is Phase.INTRO and period == 0:
        return not play.done(seat)
    if period == play.period(seat) and not play.done(seat):
        return _in_the_round(play, seat, page.phase)
    return _after_the_round(play, seat, page.phase, period)


def survey_is_open(plays: list[Play], seat: Seat, page: Position) -> bool:
    """The survey follows the last game, for everyone who took part in any of the games."""
    last = plays[-1]
    at_the_end = page.round_number == len(last.periods_of(seat)) and last.done(seat)
    return at_the_end and not seat.agent and any(_took_part(play, seat) for play in plays)


def _took_part(play: Play, seat: Seat) -> bool:
    settled = play.moves(seat)[: play.period(seat)]
    return any(move.source not in (TAKEOVER, ABSENT) for move in settled)


def _in_the_round(play: Play, seat: Seat, phase: Phase) -> bool:
    if play.group_of(seat) is None:
        return phase in (Phase.INTRO, Phase.LOBBY)
    if phase is Phase.AFTER_CHOICE:
        move = play.current_move(seat)
        return move is not None and move.action is not None and move.source != TAKEOVER
    if phase is Phase.SETTLING or not play.is_still_needed(seat):
        return phase is Phase.SETTLING
    round = play.round_of(seat)
    stage, finished = round.next_stage(seat.number), round.has_finished(seat.number)
    if phase in QUESTIONS:
        return stage is not None and phase is phase_of(stage) and play.chat_is_over(seat)
    match phase:
        case Phase.NEW_RULES:
            return play.has_rules_to_read(seat)
        case Phase.TURN_WAIT if play.chat_is_over(seat):
            return stage is None and not finished
        case Phase.TURN_WAIT:
            return not play.chat_has_begun(seat)
        case Phase.CHAT:
            has_chat = CHAT in round.group.period.stages and not round.failure
            return has_chat and play.chat_seconds_left.get(round.group.key, 1) > 0
        case Phase.BEFORE_CHOICE:
            return not finished
        case _:
            return phase is Phase.INTRO


def _after_the_round(play: Play, seat: Seat, phase: Phase, period: int) -> bool:
    moves = play.moves(seat)
    settled = moves[: play.period(seat)]
    # Rounds that are lost straight after one that was played must not hide its outcome.
    later = moves[period + 1 :]
    latest = period < len(settled) and all(move.source in (LOST, ABSENT) for move in later)
    was_there = latest and settled[period].played and settled[period].source != TAKEOVER
    is_last = period == len(play.periods_of(seat)) - 1
    closing = is_last and play.done(seat) and _took_part(play, seat)
    match phase:
        case Phase.AFTER_CHOICE:
            return was_there and settled[period].action is not None
        case Phase.OUTCOME:
            return was_there
        case Phase.AFTER_OUTCOME:
            return was_there or closing
        case Phase.INTERRUPTION:
            return period == len(settled) - 1 and not settled[period].played
        case _:
            return False
