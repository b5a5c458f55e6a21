"""Takes each group through its round: the chat, the agents' answers, and the payoffs."""

import logging
from collections.abc import Iterator

from agents.definitions import CHAT
from coordlab.design import DEFAULT_AGENT
from coordlab.engine import absence, pacing
from coordlab.engine.chat_clocks import models_hold_up_chat
from coordlab.engine.play import Play
from coordlab.engine.positions import WATCH
from coordlab.engine.seats import SILENCE_SECONDS, Seat
from coordlab.engine.stand_ins import Answer
from coordlab.engine.watching import gathered, watched_at
from coordlab.loading.learners import is_slow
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
        logger.error("%s %s moves for P%d instead.", answer.error, DEFAULT_AGENT, seat.number)
        move = play.move_to_change(seat, AGENT, DEFAULT_AGENT)
        move.agent, move.agent_error = DEFAULT_AGENT, answer.error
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
    """Move a whole group on. Returns False if it is waiting for somebody, or its formula failed."""
    round = play.round_of(seats[0])
    key, present = round.group.key, [seat for seat in seats if play.group_waits_for(seat)]
    asked = [seat for seat in seats if round.next_stage(seat.number)]
    if round.failure:
        return False
    if not play.agents_stand_in:
        for seat in seats:
            if seat.came and not play.group_waits_for(seat) and play.is_still_needed(seat):
                absence.go_without(play, seat)
                return True
    if models_hold_up_chat(play, key, seats):
        return False
    chat_is_over = all(map(play.chat_is_over, present))
    pacing.note_stage(play, key, str(round.open_steps) if chat_is_over else CHAT, now)
    for seat in asked:
        if seat.agent and is_slow(play.learner_of(seat)):
            _think_ahead(play, seat)
    awaited = set(map(play.asked, present))
    if awaited - {None, WATCH}:
        return False
    if CHAT in round.group.period.stages and key not in play.chat_seconds_left:
        if pacing.agents_take_time(play, key, seats, lambda number: [CHAT], now):
            return False
        play.chat_seconds_left[key] = play.design.chat_seconds if present else 0
        return True
    if not chat_is_over:
        return False
    if asked:
        if pacing.agents_take_time(play, key, asked, round.open_stages, now):
            return False
        # A list, so that every seat is asked and slow agents think side by side.
        return any([_agent_answers(play, seat) for seat in asked])  # noqa: C419
    return WATCH not in awaited and _settle(play, seats)


def _think_ahead(play: Play, seat: Seat) -> None:
    """A slow agent thinks while the people do.

    Its last answer before the others can go on is not recorded yet, since that would end their wait
    sooner than a person might.
    """
    if (stage := play.asked(seat)) and stage != CHAT:
        if stage in play.round_of(seat).open_stages(seat.number)[:-1]:
            _agent_answers(play, seat)
        else:
            agents_answer(play, seat, play.learner_of(seat), stage)


def _agent_answers(play: Play, seat: Seat) -> bool:
    """Record the agent's answer to the seat's question. Returns False while it is thinking."""
    if not (stage := play.round_of(seat).next_stage(seat.number)):
        return False
    if not (seat.agent and play.current_move(seat)):
        absence.go_without(play, seat)
    answer = agents_answer(play, seat, play.dealt(seat, play.design.agent), stage)
    if answer:
        play.record(seat, stage, answer.value)
    return answer is not None


def _settle(play: Play, seats: list[Seat]) -> bool:
    round = play.round_of(seats[0])
    if not round.settle():
        return False
    for seat in seats:  # those that were asked nothing get their move now
        if not play.group_waits_for(seat):
            absence.go_without(play, seat)
        play.own_move(seat)
    play.board.pay(round)
    play.close_round(round.group, seats)
    return True
