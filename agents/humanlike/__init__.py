"""One model of people's play, for every game. docs/humanlike.md has the equations.

A seat makes a logit choice. At first it goes by one or two steps of reasoning, and by a pull
towards efficient and equal outcomes (`outlook`). Then it goes more and more by forgone payoffs and
by habit (`experience`). If its group stays together, it teaches, reciprocates and takes turns.
"""

from dataclasses import dataclass

from agents.cases import MOST_LEVELS
from agents.games import Sizes
from agents.humanlike.choosing import (
    choice_probability,
    choose,
    draw_traits,
    expect,
    probability_again,
)
from agents.humanlike.learning import begin, learn
from agents.humanlike.mind import REMEMBERED, Mind, new_mind
from agents.humanlike.parameters import Parameters
from agents.learner import Steps


@dataclass(frozen=True, kw_only=True)
class Humanlike(Parameters):
    """Reasons a step or two, learns from forgone payoffs, and teaches or takes turns."""

    name = "humanlike"
    remembers, trait_values = REMEMBERED, (-1.0, 0.0, 1.0)

    def microseconds(self, sizes: Sizes) -> float:
        reading = 15 * sizes.cells * min(sizes.cells, MOST_LEVELS)
        return 120 + reading / sizes.rounds if sizes.steady else 3000 + reading

    def blank_mind(self, sizes: Sizes) -> Mind:
        return new_mind(sizes)

    def steps(self) -> Steps:
        return Steps(
            choose, learn, begin, draw_traits, begin,
            expect=expect, choice_probability=choice_probability,
            probability_again=probability_again, reads_the_round=True,
        )  # fmt: skip
