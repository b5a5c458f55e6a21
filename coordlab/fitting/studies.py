"""The published studies that `humanlike` is calibrated on: their designs and aggregate figures.

Myung and Romero's figures are as printed. The others were computed from the data by `moments`.
"""

from collections.abc import Callable, Iterable
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import special

from agents import Learner
from agents.games import Game
from agents.humanlike_battle import HumanlikeBattle
from agents.humanlike_effort import HumanlikeEffort
from agents.humanlike_general import HumanlikeElsewhere, HumanlikeGeneral
from agents.kernels import Floats
from agents.payoffs import payoff_range
from coordlab.analysis import published
from coordlab.design import Design
from coordlab.fitting import moments
from coordlab.loading.designs import load_design

CALIBRATED = HumanlikeEffort.name
_WITH_TALK = ", cheap talk"


class Figure(NamedTuple):
    people: tuple[float, ...]
    tolerance: float  # the miss that calibration counts as one unit of error
    target: float | None = None  # the mean absolute error that the shipped agents must keep within
    # In the symmetric mixed equilibrium, or in minimum effort the one of greatest potential.
    equilibrium: float | tuple[float, ...] | None = None
    units: int | tuple[int, ...] = 0  # for a standard deviation: how many groups or people it is of

    def interval(self) -> tuple[Floats, Floats]:
        """The chi-squared 95% interval of a standard deviation."""
        freedom = np.array(self.units) - 1
        low, high = (np.sqrt(freedom / special.chdtri(freedom, tail)) for tail in (0.025, 0.975))
        return low * np.array(self.people), high * np.array(self.people)


class Study(NamedTuple):
    name: str
    source: str
    design: Design
    moments: Callable[..., moments.Moments]  # of the play in each of `designs`
    figures: dict[str, Figure]
    further_designs: tuple[Design, ...] = ()

    @property
    def designs(self) -> tuple[Design, ...]:
        return self.design, *self.further_designs


MYUNG_ROMERO = Study(
    "Myung and Romero",
    "Myung and Romero 2010, the laboratory experiment: 60 people, 15 groups at each cost",
    load_design("min_effort"),
    moments.effort_by_cost,
    {
        "late effort": Figure(published.MEANS["effort"], 0.12, 0.3, equilibrium=(7, 1, 1, 1, 1)),
        "payoff over 15 rounds": Figure(
            published.MEANS["payoff"], 80, 120, equilibrium=(12600, 6450, 6050, 6000, 5960)
        ),
        "payoff over 4 rounds": Figure(published.MEANS["early_payoff"], 250),
        "spread of late effort": Figure(published.spreads("effort"), 0.3, units=15),
        "spread of payoff": Figure(published.spreads("payoff"), 300),
    },
)

VAN_HUYCK = Study(
    "Van Huyck et al.",
    "Van Huyck, Battalio and Beil 1990, American Economic Review 80(1), table 2: "
    "7 groups of 14 to 16",
    load_design("van_huyck"),
    moments.effort_by_round,
    {
        "mean effort by round": Figure(
            (5.23, 4.24, 3.50, 2.86, 2.37, 2.03, 2.08, 1.60, 1.54, 1.74), 0.1, 0.4, equilibrium=1
        ),
        "first effort": Figure((5.23,), 0.15),
        "minimum by round": Figure((2.43, 1.57, 1.57, 1, 1, 1, 1, 1, 1, 1), 0.4),
        "spread between groups": Figure((0.20,), 0.15, units=7),
        "spread of first efforts": Figure((1.53,), 0.3),
        "share at the top effort": Figure((0.056,), 0.03),
        "share at the last minimum": Figure((0.431,), 0.07),
        "share below the last minimum": Figure((0.015,), 0.02),
    },
)

AVOYAN_RAMOS = Study(
    "Avoyan and Ramos",
    "Avoyan and Ramos 2023, American Economic Review, doi:10.1257/aer.20171014, the baseline "
    "without communication: 8 groups of 6",
    load_design("van_huyck", group_size=6, benefit=0.2, costs=0.04, constant=0.18),
    moments.effort_by_round,
    {
        "mean effort by round": Figure(
            (6.00, 5.77, 5.52, 5.19, 5.00, 4.94, 4.81, 4.58, 4.38, 4.54), 0.12, 0.4, equilibrium=1
        ),
        "first effort": Figure((6.0,), 0.2),
        "minimum by round": Figure(
            (3.50, 3.75, 3.88, 3.38, 3.62, 3.88, 3.75, 3.62, 3.25, 3.25), 0.5
        ),
        "spread between groups": Figure((1.12,), 0.3, units=8),
        "spread of first efforts": Figure((1.49,), 0.3),
        "share at the top effort": Figure((0.234,), 0.08),
        "share at the last minimum": Figure((0.350,), 0.1),
        "share below the last minimum": Figure((0.025,), 0.02),
        "moves down and up from the minimum": Figure((0.019, 0.397), 0.07),
        "moves down and up from above it": Figure((0.482, 0.116), 0.07),
    },
)

CHEAP_TALK = Study(
    AVOYAN_RAMOS.name + _WITH_TALK,
    "Avoyan and Ramos 2023, the standard cheap talk: 8 groups of 6",
    load_design(AVOYAN_RAMOS.design, messages="intent"),
    moments.cheap_talk,
    {
        "mean effort by round": Figure(
            (5.56, 5.60, 4.67, 5.25, 5.33, 5.50, 5.75, 5.88, 5.54, 5.65), 0.12, 0.4, equilibrium=1
        ),
        "mean message by round": Figure(
            (5.81, 6.25, 5.98, 6.25, 6.50, 6.38, 6.52, 6.52, 6.48, 6.42), 0.12, 0.4
        ),
        "minimum by round": Figure(
            (3.88, 4.62, 3.50, 4.62, 4.38, 4.75, 5.38, 5.25, 4.88, 4.88), 0.5
        ),
        "lowest message by round": Figure(
            (2.88, 4.62, 3.50, 4.50, 4.75, 4.75, 5.38, 5.38, 5.25, 5.00), 0.5
        ),
        "efforts equal to and above one's message": Figure((0.531, 0.075), 0.07),
        "spread between groups": Figure((1.38,), 0.2, units=8),
    },
)

HAWKINS_GOLDSTONE = Study(
    "Hawkins and Goldstone",
    "Hawkins and Goldstone 2016, PLOS ONE, the discrete condition with prizes 2 and 1: "
    "51 pairs, recoded as a battle of the sexes",
    load_design("battle_of_sexes", rounds=60),
    moments.battle,
    {
        "coordination by tens of rounds": Figure(
            (0.533, 0.673, 0.710, 0.761, 0.755, 0.804), 0.03, 0.04, equilibrium=4 / 9
        ),
        "alternation and same-winner shares": Figure(
            (0.312, 0.290), 0.05, 0.05, equilibrium=8 / 81
        ),
        "first move is one's favourite": Figure((0.775,), 0.03),
        "spread of coordination between pairs": Figure((0.289,), 0.03, units=51),
        "spread of alternation between pairs": Figure((0.348,), 0.03, units=51),
        "one seat's lead in wins": Figure((0.275,), 0.05),
        "insists after each outcome": Figure((0.588, 0.554, 0.538, 0.723), 0.04),
        "gives way after five demands": Figure((0.544,), 0.07),
    },
)

FRIEDMAN = Study(
    "Friedman et al.",
    "Friedman, Rabanal, Rud and Zhao 2022, Journal of Economic Theory, "
    "doi:10.1016/j.jet.2022.105531, full information: 22 people in 85 pairs",
    load_design("chicken", blocks=8),
    moments.chicken,
    {
        "share of action 2 by tens of rounds": Figure(
            (0.565, 0.594, 0.631, 0.619, 0.569), 0.012, 0.05, equilibrium=0.5
        ),
        "first move is 2": Figure((0.518,), 0.04),
        "both choose 2, and both 1": Figure((0.426, 0.235), 0.03),
        "spread between pairs": Figure((0.398,), 0.012, units=85),
        "chooses 2 after each outcome": Figure((0.347, 0.196, 0.512, 0.924), 0.07),
    },
)

_SIZES = (2, 6, 12)
_PAIRS, *_LARGER = (load_design("volunteer", group_size=size) for size in _SIZES)
GOEREE_HOLT_SMITH = Study(
    "Goeree, Holt and Smith",
    "Goeree, Holt and Smith 2017, Games and Economic Behavior 102: 130 people",
    _PAIRS,
    moments.volunteering,
    {
        "volunteers by group size": Figure(
            (0.516, 0.273, 0.188), 0.008, 0.04, tuple(1 - 0.25 ** (1 / (n - 1)) for n in _SIZES)
        ),
        "first volunteers by group size": Figure((0.529, 0.396, 0.250), 0.07),
        "spread between people": Figure((0.347, 0.218, 0.216), 0.008, units=(34, 48, 48)),
        "changes of move": Figure((0.308, 0.297, 0.228), 0.04),
    },
    tuple(_LARGER),
)

_OF_EFFORT = MYUNG_ROMERO, VAN_HUYCK, AVOYAN_RAMOS, CHEAP_TALK
EVERY_STUDY = *_OF_EFFORT, HAWKINS_GOLDSTONE, FRIEDMAN, GOEREE_HOLT_SMITH

STUDIES: dict[type[Learner], tuple[Study, ...]] = {
    HumanlikeEffort: _OF_EFFORT,
    HumanlikeBattle: (HAWKINS_GOLDSTONE,),
    HumanlikeElsewhere: EVERY_STUDY,
    HumanlikeGeneral: EVERY_STUDY,
}


def studies_behind(learner: Learner) -> tuple[Study, ...]:
    """The studies that a learner's default parameters were calibrated on."""
    return STUDIES.get(type(learner), ())


def authors(studies: Iterable[Study]) -> list[str]:
    """Each paper once, though it may hold several of the studies."""
    return list(dict.fromkeys(study.name.removesuffix(_WITH_TALK) for study in studies))


def same_game(one: Game, other: Game) -> bool:
    """Whether seats face the same choices, feedback and incentives, in any unit of payoffs."""
    return _setting(one) == _setting(other) and same_choices(one, other)


def same_choices(one: Game, other: Game) -> bool:
    """The same, but whatever the rounds, matching, feedback and messages."""
    alike = (one.lowest, one.highest, one.players) == (other.lowest, other.highest, other.players)
    return alike and same_payoffs(one, other)


def same_payoffs(one: Game, other: Game) -> bool:
    """Whether the payoffs follow one rule and are the same, apart from their origin and unit."""
    if payoff_rule(one) != payoff_rule(other) or _levels(one) != _levels(other):
        return False
    return np.allclose(_incentives(one), _incentives(other))


def payoff_rule(game: Game) -> type:
    """Games that differ only in their numbers have the same rule."""
    return type(game.payoffs)


def _levels(game: Game) -> list[int]:
    return [game.for_seat(seat).levels for seat in (1, 2)]


def _setting(game: Game) -> tuple[object, ...]:
    return game.rounds, game.rematched, game.structure.feedback, game.structure.messages


def _incentives(game: Game) -> list[float]:
    actions = game.actions or np.linspace(game.lowest, game.highest, 3).tolist()
    worst, best = payoff_range(game) or (0.0, 0.0)
    return [
        (game.for_seat(seat).payoff(own, [other]) - worst) / (best - worst or 1)
        for seat, own, other in product((1, 2), actions, actions)
    ]
