"""The published studies that `humanlike` is calibrated on: their designs and aggregate figures.

Myung and Romero's figures are as printed. The others were computed from the data by `moments`.
"""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from agents import Learner
from agents.games import Game, payoff, payoff_range
from agents.humanlike_battle import HumanlikeBattle
from agents.humanlike_effort import HumanlikeEffort
from coordlab.analysis import published
from coordlab.design import Design
from coordlab.design_files import load_design
from coordlab.fitting import moments

CALIBRATED = HumanlikeEffort.name


class Figure(NamedTuple):
    people: tuple[float, ...]
    tolerance: float  # the miss that calibration counts as one unit of error
    target: float | None = None  # the mean absolute error that the shipped agents must keep within


class Study(NamedTuple):
    name: str
    source: str
    design: Design
    moments: Callable[[moments.Play], moments.Moments]
    figures: dict[str, Figure]


MYUNG_ROMERO = Study(
    "Myung and Romero",
    "Myung and Romero 2010, the laboratory experiment: 60 people, 15 groups at each cost",
    load_design("min_effort"),
    moments.effort_by_cost,
    {
        "late effort": Figure(published.MEANS["effort"], 0.07, target=0.3),
        "payoff over 15 rounds": Figure(published.MEANS["payoff"], 35, target=120),
        "payoff over 4 rounds": Figure(published.MEANS["early_payoff"], 250),
        "spread of late effort": Figure(published.spreads("effort"), 0.3),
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
            (5.23, 4.24, 3.50, 2.86, 2.37, 2.03, 2.08, 1.60, 1.54, 1.74), 0.1, target=0.4
        ),
        "first effort": Figure((5.23,), 0.15),
        "minimum by round": Figure((2.43, 1.57, 1.57, 1, 1, 1, 1, 1, 1, 1), 0.4),
        "spread between groups": Figure((0.20,), 0.15),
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
            (6.00, 5.77, 5.52, 5.19, 5.00, 4.94, 4.81, 4.58, 4.38, 4.54), 0.12, target=0.4
        ),
        "first effort": Figure((6.0,), 0.2),
        "minimum by round": Figure(
            (3.50, 3.75, 3.88, 3.38, 3.62, 3.88, 3.75, 3.62, 3.25, 3.25), 0.5
        ),
        "spread between groups": Figure((1.12,), 0.3),
        "spread of first efforts": Figure((1.49,), 0.3),
        "share at the top effort": Figure((0.234,), 0.08),
        "share at the last minimum": Figure((0.350,), 0.1),
        "share below the last minimum": Figure((0.025,), 0.02),
        "moves down and up from the minimum": Figure((0.019, 0.397), 0.07),
        "moves down and up from above it": Figure((0.482, 0.116), 0.07),
    },
)


def _pairs(name: str, *values: tuple[float, ...]) -> Study:
    scales = {
        "coordination by tens of rounds": (0.01, 0.04),
        "alternation and same-winner shares": (0.015, 0.05),
        "first move is one's favourite": (0.03, None),
        "spread of coordination between pairs": (0.03, None),
        "spread of alternation between pairs": (0.03, None),
        "one seat's lead in wins": (0.05, None),
        "insists after each outcome": (0.04, None),
        "gives way after five demands": (0.07, None),
    }
    return Study(
        name,
        "Hawkins and Goldstone 2016, PLOS ONE, the discrete condition with prizes 2 and 1: "
        "51 pairs, recoded as a battle of the sexes",
        load_design("battle_of_sexes", rounds=60),
        moments.battle,
        {key: Figure(value, *scales[key]) for key, value in zip(scales, values, strict=True)},
    )


HAWKINS_GOLDSTONE = _pairs(
    "Hawkins and Goldstone",
    (0.533, 0.673, 0.710, 0.761, 0.755, 0.804), (0.312, 0.290), (0.775,), (0.289,), (0.348,),
    (0.275,), (0.588, 0.554, 0.538, 0.723), (0.544,),
)  # fmt: skip

# With one study of this game, each half of its pairs stands in for a study left out.
HALVES = (
    _pairs(
        "Hawkins and Goldstone, odd pairs",
        (0.542, 0.696, 0.750, 0.827, 0.792, 0.827), (0.330, 0.299), (0.769,), (0.240,), (0.337,),
        (0.259,), (0.576, 0.565, 0.517, 0.662), (0.658,),
    ),
    _pairs(
        "Hawkins and Goldstone, even pairs",
        (0.524, 0.648, 0.668, 0.692, 0.716, 0.780), (0.294, 0.280), (0.780,), (0.331,), (0.361,),
        (0.292,), (0.603, 0.543, 0.563, 0.768), (0.465,),
    ),
)  # fmt: skip

STUDIES: dict[type[Learner], tuple[Study, ...]] = {
    HumanlikeEffort: (MYUNG_ROMERO, VAN_HUYCK, AVOYAN_RAMOS),
    HumanlikeBattle: (HAWKINS_GOLDSTONE,),
}


def studies_behind(learner: Learner) -> tuple[Study, ...]:
    """Those that a learner's default parameters were calibrated on, which a fit starts from too."""
    return STUDIES.get(type(learner), ())


def same_game(one: Game, other: Game) -> bool:
    """Whether seats face the same choices, news and incentives, whatever the unit of payoffs."""
    return _rules(one) == _rules(other) and np.allclose(_incentives(one), _incentives(other))


def _rules(game: Game) -> tuple[object, ...]:
    actions = game.form, game.statistic, game.lowest, game.highest, game.levels
    return *actions, game.players, game.rounds, game.rematched, game.feedback, game.messages


def _incentives(game: Game) -> list[float]:
    actions, (worst, best) = (
        game.actions or np.linspace(game.lowest, game.highest, 3),
        payoff_range(game),
    )
    table = product((1, 2), actions, actions)
    return [(payoff(game, *cell) - worst) / (best - worst or 1) for cell in table]
