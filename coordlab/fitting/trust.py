"""How far a learner's figures for a new design can be trusted."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from agents import Learner
from agents.games import NO_MESSAGES, SHOW_ALL, SHOW_NOTHING, Game, payoff_range
from agents.humanlike_battle import HumanlikeBattle
from agents.humanlike_effort import HumanlikeEffort
from coordlab.design import Design
from coordlab.fitting.studies import studies_behind


class UnseenError(NamedTuple):
    """A learner's mean absolute error on a study that its calibration left out."""

    share: float  # of the `scale`
    scale: Callable[[Game], float]
    source: str


def _span_of_actions(game: Game) -> float:
    return game.highest - game.lowest


def _span_of_payoffs(game: Game) -> float:
    worst, best = payoff_range(game)
    return best - worst


_FLATTERED = "The calibration's starting values knew that study, so the true error may be larger."
_EFFORT = UnseenError(
    0.46 / 6,
    _span_of_actions,
    "Left out of the calibration in turn, three published studies were missed by up to 0.46 on a "
    f"scale of effort from 1 to 7. {_FLATTERED}",
)
_PAYOFF = UnseenError(
    197 / 6000,
    _span_of_payoffs,
    "Left out of the calibration, Myung and Romero's payoffs were missed by 197 on a scale of "
    f"6,000. {_FLATTERED}",
)

# By learner and outcome, from `python -m coordlab.fitting.calibration leave-out`. The battle of the
# sexes has no entry: its one study leaves none to be predicted.
UNSEEN_ERRORS: dict[Learner, dict[str, UnseenError]] = {
    HumanlikeEffort(): {"first_effort": _EFFORT, "late_effort": _EFFORT, "payoff": _PAYOFF},
}


class AgentsError(NamedTuple):
    of_a_difference: float  # half the 95% range for a difference of two treatments; NaN if unknown
    source: str
    outside: list[str]  # ways in which the designs are unlike those on which it was measured


def agents_error(learner: Learner, outcome: str, designs: Sequence[Design]) -> AgentsError:
    notes = (note for design in designs for note in outside_calibration(learner, design))
    outside = list(dict.fromkeys(notes))
    if not (known := UNSEEN_ERRORS.get(learner, {}).get(outcome)):
        return AgentsError(math.nan, "", outside)
    scale = max(known.scale(block.game) for design in designs for block in design.each_block)
    # The two treatments' errors are taken to be normal and independent.
    sd = known.share * scale * math.sqrt(math.pi / 2)
    return AgentsError(1.96 * math.sqrt(2) * sd, known.source, outside)


def outside_calibration(learner: Learner, design: Design) -> list[str]:
    """A sentence for each way in which `design` is unlike the studies behind the learner."""
    studied = [study.design for study in studies_behind(learner)]
    if not studied:
        return []
    notes = list(_unlike_in_form(design, studied))
    for game in _games(design):
        notes += _UNLIKE_IN_PAYOFFS[type(learner)](
            game, [g for one in studied for g in _games(one)]
        )
    return list(dict.fromkeys(notes))


def _games(design: Design) -> list[Game]:
    return [block.game._replace(cost=cost) for block in design.each_block for cost in block.costs]


def _unlike_in_form(design: Design, studied: list[Design]) -> Iterator[str]:
    longest = max(other.rules.rounds for other in studied)
    most_blocks = max(len(other.each_block) for other in studied)
    if len(design.each_block) > most_blocks:
        yield f"There are {len(design.each_block)} blocks; the studies had at most {most_blocks}."
    for block in design.each_block:
        game = block.game
        if not game.levels:
            yield "Actions are continuous; the studies had whole-number actions."
        if game.rematched and block.design.groups > 1:
            yield "Groups are drawn again every round; the studies had fixed groups."
        if game.rounds > longest:
            yield f"Blocks have {game.rounds} rounds; the studies had at most {longest}."
        if block.most_rounds > game.rounds:
            yield "Blocks end at random; the studies' had a known length."
        if block.number > 1 and not block.regroup:
            yield "Groups go on into a further block; the studies drew them afresh."
        if game.messages != NO_MESSAGES:
            yield "There are messages; the studies had none."
        if game.feedback == SHOW_NOTHING:
            yield "There is no feedback; the studies had some after every round."


def _unlike_in_efforts(game: Game, studied: list[Game]) -> Iterator[str]:
    size, sizes = game.players, [other.players for other in studied]
    ratio, *known = (round(each.cost / each.benefit, 9) for each in (game, *studied))
    if not min(sizes) <= size <= max(sizes):
        yield f"Groups have {size} seats; the studies had {min(sizes)} to {max(sizes)}."
    if not min(known) <= ratio <= max(known):
        yield f"Cost over benefit is {ratio:g}; the studies had {min(known):g} to {max(known):g}."
    if size > 4 and ratio < (0.5 if size > 6 else 0.2):
        yield (
            f"Groups of {size} meet a cost of {ratio:g} of the benefit; the studies had such low "
            "costs only in smaller groups."
        )
    if game.levels not in (0, 7):
        yield f"There are {game.levels} efforts; the studies had 7."
    if game.feedback == SHOW_ALL:
        yield "Seats see every effort; in the studies they saw only the minimum."


def _unlike_in_prizes(game: Game, studied: list[Game]) -> Iterator[str]:
    high, low = game.high - game.miss, game.low - game.miss
    if not math.isclose(high, 2 * low):
        yield (
            f"Meeting pays {high:g} and {low:g} more than missing; the one study had prizes in the "
            "ratio 2 to 1."
        )


_UNLIKE_IN_PAYOFFS = {HumanlikeEffort: _unlike_in_efforts, HumanlikeBattle: _unlike_in_prizes}
