"""Takes each group through its round: the talk, the agents' answers, and the payoffs."""

import logging
from collections.abc import Iterator

from coordlab.engine import absence, pacing
from coordlab.engine.chat_clocks import models_hold_up_chat
from coordlab.engine.play import Play
from coordlab.engine.seats import SILENCE_SECONDS, Seat
from coordlab.engine.stand_ins import Answer
from coordlab.engine.watching import gathered, watched_at
from coordlab.loading.learners import dealt_to, is_slow
from coordlab.play.columns import AGENT
from coordlab.play.seating import GroupKey

logger = logging.getLogger("coordlab")


def proceed(play: Play, now: float, around: Seat | None = None) -> Iterator[list[Seat]]:
    """Take each step that waits for nobody, and yield the seats that can then go on.

    With `around`, only that seat's group is looked at.
    """
    while play.started and not play.ended:
        stepped = False
        for seats in absence.draw_groups(play, now):
            stepped = True
            yield seats
        for seats in _groups_due(play, now, gathered(play, around)):
            if _step(play, seats, now):
                stepped = True
                yield seats
        if not stepped:
            return


def agents_answer(play: Play, seat: Seat, learner: str, stage: str) -> Answer | None:
    """None while the learner is thinking. If it fails, the default agent finishes the round."""
    if (move := play.current_move(seat)) and move.agent_error:
        return Answer(play.stand_ins.default_answer(seat.number, stage))
    answer = play.stand_ins.answer(play.design, seat.number, learner, stage)
    if answer and answer.error:
        default = play.design.default_agent
        logger.error("%s %s moves for P%d instead.", answer.error, default, seat.number)
        move = play.move_to_change(seat, AGENT, default)
        move.agent, move.agent_error = default, answer.error
    return answer


def _groups_due(play: Play, now: float, groups: dict[GroupKey, list[Seat]]) -> list[list[Seat]]:
    """The whole groups that may take a step, those with a person in them first.

    Agents play on for an absent person only while somebody else is waiting for that group.
    """
    urgent, idle = [], {}
    for key, seats in groups.items():
        if len(seats) < play.now(seats[0]).block.game.players:
            continue
        if any(play.group_waits_for(seat) or play.current_move(seat) for seat in seats):
            urgent.append(seats)
        else:
            idle[key] = seats
    watched = watched_at(play) if idle else {}
    return urgent + [
        seats
        for key, seats in sorted(idle.items())
        if now - watched[key] < SILENCE_SECONDS or all(map(play.has_quit, seats))
    ]


def _step(play: Play, seats: list[Seat], now: float) -> bool:
    """Move a whole group on by one stage. Returns False if it is waiting for somebody."""
    key = play.group_of(seats[0])
    assert key is not None
    present = [seat for seat in seats if play.group_waits_for(seat)]
    if not play.agents_stand_in:
        for seat in seats:
            if seat.came and not play.group_waits_for(seat) and play.is_yet_to_choose(seat):
                absence.go_without(play, seat)
                return True
    if models_hold_up_chat(play, key, seats):
        return False
    stages, talked = play.now(seats[0]).stages, play.talk_is_over(seats[0])
    pacing.note_stage(play, key, "choice" if talked else "talk", now)
    for seat in seats:
        if seat.agent and is_slow(play.learner_of(seat)):
            _think_ahead(play, seat)
    if any(map(play.asked, present)):
        return False
    if "message" in stages and not talked:
        speakers = [seat for seat in seats if play.speaks(seat, key[0])]
        return _agents_finish(play, key, speakers, ["message"], now)
    if "chat" in stages and key not in play.chat_seconds_left:
        if pacing.agents_take_time(play, key, seats, ["chat"], now):
            return False
        play.chat_seconds_left[key] = play.design.chat_seconds if present else 0
        return True
    if any(map(play.is_yet_to_choose, present)):
        return False
    choices = [stage for stage in stages if stage in ("belief", "action")]
    if not _agents_finish(play, key, seats, choices, now):
        return False
    _settle(play, key, seats)
    return True


def _think_ahead(play: Play, seat: Seat) -> None:
    """A slow agent thinks while the people do."""
    stage = play.asked(seat)
    if stage == "message":  # not yet recorded, since the last message ends the others' wait
        agents_answer(play, seat, play.learner_of(seat), stage)
    elif stage in ("belief", "action"):
        _has_answered(play, seat, stage)


def _agents_finish(
    play: Play, key: GroupKey, seats: list[Seat], stages: list[str], now: float
) -> bool:
    """Agents give the answers that are still missing. Returns whether all are in."""
    if pacing.agents_take_time(play, key, seats, stages, now):
        return False
    # A list, so that every seat is asked and slow agents think side by side.
    answered = [all(_has_answered(play, seat, stage) for stage in stages) for seat in seats]
    return all(answered)


def _has_answered(play: Play, seat: Seat, stage: str) -> bool:
    """Whether the seat's answer is in. If it is not, its agent is asked for it."""
    if getattr(play.current_move(seat), stage, None) is not None:
        return True
    if not (seat.agent and play.current_move(seat)):
        absence.go_without(play, seat)
    answer = agents_answer(play, seat, dealt_to(seat.number, play.design.agent), stage)
    if answer:
        setattr(play.move_to_change(seat, "", ""), stage, answer.value)
    return answer is not None


def _settle(play: Play, key: GroupKey, seats: list[Seat]) -> None:
    play.board.settle(seats[0].number, key[0])
    for seat in seats:
        play.note_closed(seat, key[0])
    play.chat_seconds_left.pop(key, None)
    del play.stage_began_at[key]
    play.stand_ins.forget([seat.number for seat in seats])
