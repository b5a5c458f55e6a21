"""The time of each group's chat, and the turns that language models take in it."""

from collections.abc import Iterator

from coordlab.engine.play import Play
from coordlab.engine.seats import NEVER, SILENCE_SECONDS, Seat
from coordlab.engine.watching import gathered, watched_at
from coordlab.loading.learners import is_model
from coordlab.play.seating import GroupKey


def run_chats(play: Play, now: float, elapsed: float) -> Iterator[list[Seat]]:
    """Let time pass in each chat that somebody is at, and yield the groups whose chat ends."""
    running = [key for key, left in play.chat_seconds_left.items() if left > 0]
    if not running:
        return
    watched, groups = watched_at(play), gathered(play)
    for key in running:
        if now - watched.get(key, NEVER) < SILENCE_SECONDS:
            play.chat_seconds_left[key] -= elapsed
            if play.chat_seconds_left[key] <= 0:
                yield groups[key]


def models_hold_up_chat(play: Play, key: GroupKey, seats: list[Seat]) -> bool:
    """Give language models their turns, and say whether the group must wait for them.

    Among people, the turns are spread over the chat's time. Without people, they come at once.
    """
    if key not in play.chat_seconds_left:
        return False
    design, stand_ins = play.design, play.stand_ins
    learners = {seat.number: play.learner_of(seat) for seat in seats if seat.agent or seat.bot}
    turns = {n: stand_ins.chat_turns(n, own) for n, own in learners.items() if is_model(own)}
    most, left = max(turns.values(), default=0), play.chat_seconds_left[key]
    alone = not any(seat.person and play.group_waits_for(seat) for seat in seats)
    while (turn := play.chat_turns.get(key, 0)) < most:
        if not alone and not 0 < left <= design.chat_seconds * (1 - turn / most):
            return False
        answers = {
            number: stand_ins.answer(design, number, learners[number], "chat", turn)
            for number in turns
            if turn < turns[number]
        }
        if not all(answers.values()):
            return alone
        for number, answer in answers.items():
            play.say(play.seats[number], answer.value if answer else "", once=True)
        play.chat_turns[key] = turn + 1
    return False
