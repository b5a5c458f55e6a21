"""Makes agents take as long as people might, so that a short wait does not give them away."""

import random
from collections.abc import Callable

from coordlab.engine.play import Play
from coordlab.engine.seats import Seat
from coordlab.play.seating import GroupKey

_SPREAD = 0.5  # the standard deviation of the logarithm of an agent's time
_FIRST_ROUND_FACTOR = 2  # people are slower while a block is new to them
_MOST_OF_DEADLINE = 0.8


def note_stage(play: Play, key: GroupKey, stage: str, now: float) -> None:
    """An agent's time runs from when its group could first answer, as a person's does."""
    if key not in play.stage_began_at or play.stage_began_at[key][0] != stage:
        play.stage_began_at[key] = stage, now


def agents_take_time(
    play: Play, key: GroupKey, answering: list[Seat], stages: Callable[[int], list[str]], now: float
) -> bool:
    """Whether an agent among the seats `answering` still seems to be thinking.

    `stages` gives, for a participant, the pages that a person would have to go through.
    """
    agents = [seat for seat in answering if not play.group_waits_for(seat)]
    if not agents or not play.design.hides_agents:
        return False
    if not any(mate.person and play.group_waits_for(mate) for mate in play.group_mates(agents[0])):
        return False
    longest = max(
        sum(_seconds(play, seat, key[0], stage) for stage in stages(seat.number)) for seat in agents
    )
    return now < play.stage_began_at[key][1] + longest


def _seconds(play: Play, seat: Seat, period: int, stage: str) -> float:
    """The agent's time for one page. Like people's times, it is skewed towards long ones."""
    design = play.design
    usual = design.usual_agent_seconds
    if play.periods_of(seat)[period].round == 1:
        usual *= _FIRST_ROUND_FACTOR
    chance = random.Random(f"pace {play.seed} {seat.number} {period} {stage}")
    return min(
        usual * chance.lognormvariate(0, _SPREAD), _MOST_OF_DEADLINE * design.decision_seconds
    )
