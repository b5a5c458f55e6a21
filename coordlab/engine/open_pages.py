"""Which of a game's pages a seat should be shown now. The others are skipped."""

from coordlab.engine.play import Play
from coordlab.engine.positions import Phase, Position
from coordlab.engine.seats import Seat
from coordlab.play.board import ABSENT, LOST
from coordlab.play.columns import TAKEOVER
from coordlab.texts.instructions import announces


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
    if not play.is_yet_to_choose(seat):
        move = play.current_move(seat)
        chose = move is not None and move.source != TAKEOVER
        return phase is Phase.SETTLING or (phase is Phase.AFTER_CHOICE and chose)
    period = play.now(seat)
    match phase:
        case Phase.NEW_RULES:
            return not play.knows_rules(seat) and announces(play.design, period.block)
        case Phase.MESSAGE:
            return play.asked(seat) == "message"
        case Phase.TALK_WAIT:
            return not play.talk_is_over(seat) and not play.chat_has_begun(seat)
        case Phase.CHAT:
            left = play.chat_seconds_left.get(play.group_of(seat) or (0, 0), 1)
            return "chat" in period.stages and left > 0
        case Phase.BELIEF:
            return play.asked(seat) == "belief"
        case Phase.CHOICE:
            return play.asked(seat) == "action"
        case _:
            return phase in (Phase.INTRO, Phase.BEFORE_CHOICE, Phase.SETTLING)


def _after_the_round(play: Play, seat: Seat, phase: Phase, period: int) -> bool:
    moves = play.moves(seat)
    settled = moves[: play.period(seat)]
    # Rounds that are lost straight after one that was played must not hide its outcome.
    later = moves[period + 1 :]
    latest = period < len(settled) and all(move.source in (LOST, ABSENT) for move in later)
    chose = latest and settled[period].played and settled[period].source != TAKEOVER
    is_last = period == len(play.periods_of(seat)) - 1
    closing = is_last and play.done(seat) and _took_part(play, seat)
    match phase:
        case Phase.AFTER_CHOICE | Phase.OUTCOME:
            return chose
        case Phase.AFTER_OUTCOME:
            return chose or closing
        case Phase.INTERRUPTION:
            return period == len(settled) - 1 and not settled[period].played
        case _:
            return False
