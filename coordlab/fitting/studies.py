"""The published studies that `humanlike` is calibrated on: their designs and aggregate figures.

Myung and Romero's figures are from their tables 2, 5 and 7, with each spread worked back from the
printed standard error. The others were computed from the studies' data by `measures`.
"""

from typing import NamedTuple

from coordlab.design import Design
from coordlab.design_files import load_design


class Figure(NamedTuple):
    people: tuple[float, ...]
    tolerance: float  # the miss that calibration counts as one unit of error
    target: float | None = None  # the mean absolute error that the shipped agents must keep within


class Study(NamedTuple):
    name: str
    source: str
    design: Design
    figures: dict[str, Figure]


MYUNG_ROMERO = Study(
    "Myung and Romero",
    "Myung and Romero 2010, the laboratory experiment: 60 people, 15 groups at each cost",
    load_design("min_effort"),
    {
        "late effort": Figure((4.85, 4.50, 1.29, 1.26, 1.12), 0.07, target=0.3),
        "payoff over 15 rounds": Figure((9791, 7489, 5652, 5560, 5650), 35, target=120),
        "payoff over 4 rounds": Figure((9088, 6527, 4968, 4846, 5136), 250),
        "spread of late effort": Figure((2.39, 2.50, 0.93, 1.00, 0.63), 0.3),
        "spread of payoff": Figure((2287, 1612, 1158, 1310, 1050), 300),
    },
)

VAN_HUYCK = Study(
    "Van Huyck et al.",
    "Van Huyck, Battalio and Beil 1990, American Economic Review 80(1), table 2: "
    "7 groups of 14 to 16",
    load_design("van_huyck"),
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

STUDIES = {
    "min_effort": (MYUNG_ROMERO, VAN_HUYCK, AVOYAN_RAMOS),
    "battle_of_sexes": (HAWKINS_GOLDSTONE,),
}


def outside_calibration(design: Design) -> list[str]:
    """A sentence for each way in which `design` is unlike every study behind `humanlike`."""
    studied = [study.design for study in STUDIES[design.game]]
    longest = max(other.rounds for other in studied)
    most_blocks = max(other.blocks for other in studied)
    differences = {
        "Actions are continuous; the studies had whole-number actions.": design.continuous,
        "Groups are drawn again every round; the studies had fixed groups.": (
            design.matching == "round" and design.groups > 1
        ),
        f"Blocks have {design.rounds} rounds; the studies had at most {longest}.": (
            design.rounds > longest
        ),
        f"There are {design.blocks} blocks; the studies had at most {most_blocks}.": (
            design.blocks > most_blocks
        ),
    }
    differences |= _effort(design, studied) if design.game == "min_effort" else _prizes(design)
    return [sentence for sentence, applies in differences.items() if applies]


def _effort(design: Design, studied: list[Design]) -> dict[str, bool]:
    def ratios(design: Design) -> list[float]:
        return [round(cost / design.benefit, 9) for cost in design.costs]

    sizes = [other.group_size for other in studied]
    known = [ratio for other in studied for ratio in ratios(other)]
    beyond = sorted({ratio for ratio in ratios(design) if not min(known) <= ratio <= max(known)})
    size, levels = design.group_size, design.rules.levels
    return {
        f"Groups have {size} seats; the studies had {min(sizes)} to {max(sizes)}.": (
            not min(sizes) <= size <= max(sizes)
        ),
        f"Cost over benefit is {', '.join(f'{ratio:g}' for ratio in beyond)}; the studies had "
        f"{min(known):g} to {max(known):g}.": bool(beyond),
        f"Groups of {size} meet a cost below 0.2 of the benefit, or below 0.5 with more than 6 "
        "seats; the studies had such low costs only in smaller groups.": (
            size > 4 and min(ratios(design)) < (0.5 if size > 6 else 0.2)
        ),
        f"There are {levels} efforts; the studies had 7.": levels not in (0, 7),
        "Seats see every effort; in the studies they saw only the minimum.": (
            design.feedback == "all"
        ),
    }


def _prizes(design: Design) -> dict[str, bool]:
    game = design.rules
    high, low = game.high - game.miss, game.low - game.miss
    return {
        f"Meeting pays {high:g} and {low:g} more than missing; the one study had prizes in the "
        "ratio 2 to 1.": abs(high - 2 * low) > 1e-9 * high
    }
