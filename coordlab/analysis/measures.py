"""The named outcomes of a group. Each is defined here once, for report, sweep, plan and fit.

A game lists the entries of `TABLE` that it reports. An entry gives one outcome, or several, such as
the share of each action, or none if it does not apply to a block.
"""

import math
import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from agents.definitions import ACTION as ACTION_STAGE
from agents.definitions import MESSAGE
from agents.games import Game
from agents.payoffs import payoff_range
from agents.spelling import nearest
from coordlab.analysis import efficiency, series
from coordlab.analysis.measure import FIRST, LAST, Measure, late
from coordlab.analysis.seats import Question, action_range, questions, roles
from coordlab.design import Block
from coordlab.errors import InputError

LATE_ROUNDS = 5  # in effort games, as in Myung and Romero
LAST_ROUNDS = 15  # in the battle of the sexes, as in Andalman and Kemp
EARLY_ROUNDS = 4  # of Myung and Romero's tables of early payoffs
MOST_ROLES = 4  # with more, the main table has no row for each role
MOST_SHARES = 12  # with more ordered answers, it has only their mean

Entry = Callable[[Block], Iterable[Measure]]


def measures_of(block: Block, asked_for: Collection[str] = ()) -> dict[str, Measure]:
    """The outcomes that are reported for a block. The first is the main one.

    A study's own kind of game may choose among them, and set their order, in `measures`.
    """
    design = block.design
    listed = named(block.game.payoffs.measures, block)
    usual = {name: measure for name, measure in listed.items() if measure.applies(block)}
    if unknown := set(design.measures) - set(usual):
        raise InputError(
            f"{design.game} has no measure {min(unknown)}. {nearest(min(unknown), usual)}"
        )
    chosen = [*(usual[name] for name in design.measures or usual), *of_talk_and_guesses(block)]
    wanted = {*asked_for, *design.measures}
    return {each.name: each for each in chosen if not each.only_if_named or each.name in wanted}


def named(entries: Iterable[str], block: Block) -> dict[str, Measure]:
    """The outcomes that some entries of `TABLE` give for a block."""
    found: dict[str, Measure] = {}
    for measure in (measure for entry in entries for measure in TABLE[entry](block)):
        name = measure.name
        while name in found:  # as when a design has a stage that is named like one of our outcomes
            name += "_2"
        found[name] = replace(measure, name=name)
    return found


def declares(game: Game, entry: str) -> bool:
    return entry in game.payoffs.measures


def leading(measures: dict[str, Measure]) -> list[str]:
    """The main outcome, and the next one that shows something else."""
    main, *others = measures.values()
    others = [each for each in others if each.may_lead and each.series != main.series]
    # The shares of the actions add up to 1, so a second share would add little.
    others.sort(key=lambda measure: measure.name.startswith("share_"))
    return [main.name, *(measure.name for measure in others[:1])]


def _actions(block: Block) -> tuple[float, float]:
    return action_range(block.game)


def _payoffs(block: Block) -> tuple[float, float]:
    game = block.game
    # Seats on one side of the game are interchangeable, so one stands for all.
    seats = (np.unique(game.structure.place_at["side"], return_index=True)[1] + 1).tolist()
    ranges = [
        payoff_range(game._replace(cost=cost).for_seat(seat)) or (-math.inf, math.inf)
        for cost in block.costs
        for seat in seats
    ]
    return min(low for low, _ in ranges), max(high for _, high in ranges)


# Any game.

ACTION = Measure("action", "Action", "mean action", series.action, end=LAST, limits=_actions)
PAYOFF = Measure(
    "payoff",
    "Payoff",
    "mean payoff",
    series.payoff,
    end=FIRST,
    limits=_payoffs,
    why_scales_differ="the rules allow different payoffs",
    may_lead=False,  # the rules can change earnings even if nobody behaves differently
)
EFFICIENCY = Measure(
    "efficiency",
    "Efficiency",
    "efficiency",
    efficiency.of_groups,
    depends_on=efficiency.scale,
    why_scales_differ="0 and 1 stand for different payoffs",
    may_lead=False,
)


def of_talk_and_guesses(block: Block) -> Iterator[Measure]:
    """The outcomes that the settings `messages` and `beliefs` add to any game."""
    if block.design.messages in ("intent", "leader"):
        kept = "share of messages that the sender then followed"
        yield Measure("truthfulness", "Truthful messages", kept, series.truthfulness, end=LAST)
        if declares(block.game, "late_effort"):
            announced = "mean effort announced"
            yield Measure(MESSAGE, "Message", announced, series.message, end=LAST, limits=_actions)
    if block.game.beliefs:
        right = "share of beliefs that were right"
        yield Measure("belief_accuracy", "Right beliefs", right, series.belief_accuracy, end=LAST)


def _answers(block: Block) -> Iterator[Measure]:
    """The action first, and then the other stages. The shares lead if answers have no order."""
    game = block.game
    asked = questions(game, by_role=False)
    for name in dict.fromkeys([ACTION_STAGE, *(each.name for each in asked)]):
        lists = [each for each in asked if each.name == name]
        means = list(_means(lists[0], game))
        shares = [replace(each, may_lead=False) for each in _shares(block, name, late_only=False)]
        yield from [*means, *shares] if lists[0].mean_says_most else [*shares, *means]


def _means(question: Question, game: Game) -> Iterator[Measure]:
    name, actions = question.name, question.actions
    label, meaning = f"Mean {name}", f"mean {name}"
    if actions.labels and len(actions.labels) <= MOST_ROLES:
        numbers = ", ".join(f"{word} = {value:g}" for value, word in question.labels.items())
        meaning += f", with {numbers}"
    whole = Measure(
        name,
        label,
        meaning,
        series.mean_of(name),
        end=LAST,
        limits=lambda block: action_range(block.game, name),
        depends_on=partial(_labels, name),
        why_scales_differ="the possible answers differ",
        only_if_named=not actions.ordered,
        may_lead=question.mean_says_most,
    )
    yield whole
    if name == ACTION_STAGE:
        yield late(_renamed(whole, "late_action", f"Late {whole.noun}"), game)
        opening = _renamed(whole, "first_action", f"Opening {whole.noun}")
        yield replace(opening, end=FIRST, window=1)
    by_role = [each for each in questions(game) if each.name == name and each.actions.ordered]
    for each in by_role if 1 < len(by_role) <= MOST_ROLES else ():
        yield _of_role(whole, each.role, series.mean_of(name, each.seats))


def _shares(block: Block, name: str = ACTION_STAGE, late_only: bool = True) -> Iterator[Measure]:
    """The share of each answer that has a label. If seats have different lists, of each list."""
    lists = [each for each in questions(block.game, by_role=False) if each.name == name]
    for question in lists:
        actions, prefix = question.actions, "" if name == ACTION_STAGE else f"{name}_"
        if not actions.labels or (actions.ordered and len(actions.labels) > MOST_SHARES):
            continue
        suffix = "" if question is lists[0] else f"_{_plain(question.role)}"
        whose = "" if name == ACTION_STAGE else f" in the stage {name}"
        whose += f" for {question.role}" if question.role else ""
        for place, (value, word) in enumerate(question.labels.items(), 1):
            measure = Measure(
                f"{prefix}share_{place}{suffix}",
                f"Share of {word}{whose}",
                f"share of {word}{whose}",
                series.share(name, value, question.seats if question.role else ()),
                end=LAST,
                depends_on=partial(_labels, name),
                why_scales_differ="the games have different actions",
            )
            yield late(measure, block.game) if late_only else measure


def _labels(name: str, block: Block) -> Hashable:
    stages = block.game.structure.stages
    return tuple(dict.fromkeys(stage.actions.labels for stage in stages if stage.name == name))


def _earnings(block: Block) -> Iterator[Measure]:
    yield replace(PAYOFF, may_lead=True)
    by_role = roles(block.game)
    for role, seats in by_role.items() if len(by_role) <= MOST_ROLES else ():
        yield _of_role(PAYOFF, role, series.mean_of("payoff", seats))


def _seat_payoffs(block: Block) -> Iterator[Measure]:
    for seat in range(1, block.game.players + 1):
        of_seat = _of_role(PAYOFF, f"Seat {seat}", series.mean_of("payoff", (seat,)))
        yield late(of_seat, block.game)


def _of_role(measure: Measure, role: str, values: series.Series) -> Measure:
    own = _renamed(measure, f"{measure.name}_{_plain(role)}", f"{measure.label} of {role}")
    return replace(own, series=values, may_lead=False)


def _renamed(measure: Measure, name: str, label: str) -> Measure:
    """A meaning that is the same as the label is left out of the report's sentences."""
    return replace(measure, name=name, label=label, meaning=label[0].lower() + label[1:])


def _plain(role: str) -> str:
    return re.sub(r"\W+", "_", role.lower())


def _efficiency(block: Block) -> Iterator[Measure]:
    if efficiency.is_known(block.game):
        yield late(EFFICIENCY, block.game)


def _same_action(block: Block) -> Iterator[Measure]:
    lists = [each for each in questions(block.game, by_role=False) if each.name == ACTION_STAGE]
    if len(lists) == 1 and len(lists[0].seats) > 1:
        meaning = "share of rounds in which all who chose took the same action"
        measure = Measure("same_action", "Same action", meaning, series.unanimity, may_lead=False)
        yield late(measure, block.game)


def _coordination(meaning: str, values: series.Series) -> Measure:
    return Measure("coordination", "Coordination", meaning, values, end=LAST)


# Games of effort.

_late_effort = partial(Measure, end=LAST, window=LATE_ROUNDS, limits=_actions)
LATE_EFFORT = _late_effort("late_effort", "Late effort", "mean effort", series.action)
FIRST_EFFORT = replace(
    LATE_EFFORT, name="first_effort", label="Opening effort", end=FIRST, window=1
)
LATE_MINIMUM = _late_effort("late_minimum", "Late minimum", "group minimum", series.minimum)
WASTED_EFFORT = _late_effort(
    "wasted_effort",
    "Wasted effort",
    "effort above the minimum",
    series.wasted_effort,
    limits=lambda block: (0.0, block.game.highest - block.game.lowest),
)
CONVERGENCE = Measure(
    "convergence",
    "Convergence",
    "round of convergence",
    of_groups=series.convergence,
    limits=lambda block: (1, block.most_rounds),
    why_scales_differ="the blocks have different lengths",
)
AGREEMENT = Measure(
    "agreement",
    "Agreement",
    "share of rounds in which all, or all but one, chose the same effort",
    series.agreement,
    depends_on=lambda block: block.game.players,
    why_scales_differ="“all but one” is a different share of the group",
)
UNANIMITY = _coordination("share of rounds in which all chose the same effort", series.unanimity)


def _late_statistic(block: Block) -> Iterator[Measure]:
    if (name := block.game.payoffs.statistic_name) != "minimum":
        yield _late_effort(
            "late_statistic",
            f"Late {name}",
            f"group {name}",
            series.statistic,
            depends_on=lambda block: block.game.payoffs.statistic_name,
            why_scales_differ="the statistic or the range of efforts differs",
        )


def _wasted_effort(block: Block) -> Iterator[Measure]:
    if block.game.payoffs.statistic_name == "minimum":
        yield WASTED_EFFORT


# Games of two players.

MEETING = _coordination("share of rounds in which the pair met", series.coordination)
EQUILIBRIUM = replace(
    _coordination("share of rounds in a pure equilibrium", series.equilibrium),
    depends_on=lambda block: tuple(series.pure_equilibria(block.game)),
    why_scales_differ="the games have different equilibria",
    applies=lambda block: bool(series.pure_equilibria(block.game)),
)
_of_pairs = partial(Measure, end=LAST, window=LAST_ROUNDS)
ALTERNATION = _of_pairs(
    "alternation", "Alternation", "share of pairs that took turns", of_groups=series.alternation
)
FAIRNESS = _of_pairs(
    "fairness",
    "Fairness",
    "wins of the seat that won less, divided by the other's",
    of_groups=series.fairness,
)


def _always(measure: Measure) -> Entry:
    return lambda block: [measure]


def _in_late_rounds(measure: Measure) -> Entry:
    return lambda block: [late(measure, block.game)]


TABLE: dict[str, Entry] = {
    "answers": _answers,
    "shares": _shares,
    "payoff": _always(PAYOFF),
    "earnings": _earnings,
    "seat_payoffs": _seat_payoffs,
    "efficiency": _efficiency,
    "same_action": _same_action,
    "late_effort": _always(LATE_EFFORT),
    "first_effort": _always(FIRST_EFFORT),
    "late_statistic": _late_statistic,
    "late_minimum": _always(LATE_MINIMUM),
    "wasted_effort": _wasted_effort,
    "convergence": _always(CONVERGENCE),
    "agreement": _always(AGREEMENT),
    "unanimity": _in_late_rounds(UNANIMITY),
    "meeting": _in_late_rounds(MEETING),
    "alternation": _always(ALTERNATION),
    "fairness": _always(FAIRNESS),
    "equilibrium": _in_late_rounds(EQUILIBRIUM),
}
