"""How far a learner's figures for a new design can be trusted."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from agents import Learner
from agents.games import Game
from agents.humanlike_effort import HumanlikeEffort
from agents.humanlike_general import HumanlikeElsewhere, HumanlikeGeneral
from agents.payoffs import payoff_range
from coordlab.design import Block, Design
from coordlab.fitting.studies import (
    FRIEDMAN,
    GOEREE_HOLT_SMITH,
    HAWKINS_GOLDSTONE,
    VAN_HUYCK,
    payoff_rule,
    same_payoffs,
    studies_behind,
)


class UnseenError(NamedTuple):
    """A learner's mean absolute error on a study that its calibration left out."""

    share: float  # of the `scale`
    scale: Callable[[Game], float]
    source: str


def _span_of_actions(game: Game) -> float:
    return game.highest - game.lowest


def _span_of_payoffs(game: Game) -> float:
    worst, best = payoff_range(game) or (math.nan, math.nan)
    return best - worst


def _effort(error: float) -> dict[str, UnseenError]:
    source = (
        "Each of four published studies was forecast by a calibration that left it out. The "
        f"largest mean error was {error}, on a scale of effort from 1 to 7."
    )
    worst = UnseenError(error / 6, _span_of_actions, source)
    return {"first_effort": worst, "late_effort": worst}


_PAYOFF = UnseenError(
    224 / 6000,
    _span_of_payoffs,
    "Myung and Romero's payoffs were forecast by a calibration that left them out. The mean error "
    "was 224, on a scale of 6,000.",
)
_SHARE = UnseenError(
    0.31,
    lambda game: 1.0,
    "Each of two published studies of pairs was forecast by a calibration that left it out. The "
    "largest mean error in a share was 0.31.",
)
_GENERAL = _effort(0.6) | dict.fromkeys(("share_1", "share_2", "coordination"), _SHARE)

# By learner and outcome, from `python -m coordlab.fitting.calibration leave-out`. The battle of the
# sexes has no entry: it has one study, so none is left when that is taken out.
UNSEEN_ERRORS: dict[Learner, dict[str, UnseenError]] = {
    HumanlikeEffort(): _effort(0.76) | {"payoff": _PAYOFF},
    HumanlikeElsewhere(): _GENERAL,
    HumanlikeGeneral(): _GENERAL,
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
    studied = [one for study in studies_behind(learner) for one in study.designs]
    notes: list[str] = []
    for block, game in _games(design) if studied else ():
        alike = [one for one in studied if payoff_rule(one.rules) == payoff_rule(game)]
        if alike:
            known = [other for one in alike for _, other in _games(one)]
            notes += _unlike_in_rules(design, block, alike)
            notes += _UNLIKE_IN_PAYOFFS[payoff_rule(game)](game, known)
        else:
            statistic = getattr(game.payoffs, "statistic_name", "")
            kind = f"a {statistic} game" if statistic else "a game of this kind"
            notes.append(f"No calibration study used {kind}, so this forecast is untested.")
    return list(dict.fromkeys(notes))


def _games(design: Design) -> list[tuple[Block, Game]]:
    blocks = design.each_block
    return [(block, block.game._replace(cost=cost)) for block in blocks for cost in block.costs]


def _unlike_in_rules(design: Design, block: Block, studied: list[Design]) -> Iterator[str]:
    """Compare with the studies of the same kind of game, which all match people in the same way."""
    game, blocks = block.game, len(design.each_block)
    longest = max(other.rules.rounds for other in studied)
    most_blocks = max(len(other.each_block) for other in studied)
    rematched = game.rematched and block.design.groups > 1
    if blocks > most_blocks:
        yield f"There are {blocks} blocks; studies of this game had at most {most_blocks}."
    if not game.levels:
        yield "Actions are continuous; the studies had whole-number actions."
    if rematched and not studied[0].rules.rematched:
        yield "Groups are drawn again every round; studies of this game had fixed groups."
    if not rematched and studied[0].rules.rematched:
        yield "Groups are fixed; studies of this game drew them again every round."
    if game.rounds > longest:
        yield f"Blocks have {game.rounds} rounds; studies of this game had at most {longest}."
    if block.most_rounds > game.rounds:
        yield "Blocks end at random; in the studies their length was known."
    if block.number > 1 and not block.regroup:
        yield "Groups stay together for another block; the studies drew new groups for each."
    talk = game.structure.messages
    if talk not in ("none", *(other.rules.structure.messages for other in studied)):
        yield f"There are messages ({talk}); no study of this game had these messages."
    if block.shuffled:
        yield "Blocks are played in a random order; in the studies all had the same order."
    if not game.structure.informs:
        yield "There is no feedback; the studies gave feedback after every round."
    if game.parameters.get("penalty"):
        yield "There is a penalty for missing the statistic; the studies had none."


def _unlike_in_size(game: Game, studied: list[Game]) -> Iterator[str]:
    size, sizes = game.players, [other.players for other in studied]
    if not min(sizes) <= size <= max(sizes):
        yield f"Groups have {size} seats; studies of this game had {min(sizes)} to {max(sizes)}."


def _unlike_in_table(game: Game, studied: list[Game]) -> Iterator[str]:
    yield from _unlike_in_size(game, studied)
    if not any(same_payoffs(game, other) for other in studied):
        yield "The payoffs are not those of the one study of this kind of game."


def _unlike_in_efforts(game: Game, studied: list[Game]) -> Iterator[str]:
    yield from _unlike_in_size(game, studied)
    if game.payoffs.benefit <= 0:
        yield "Effort has no benefit; in the studies it had one."
        return
    size = game.players
    ratio, *known = (round(each.cost / each.payoffs.benefit, 9) for each in (game, *studied))
    if not min(known) <= ratio <= max(known):
        yield f"Cost over benefit is {ratio:g}; the studies had {min(known):g} to {max(known):g}."
    if size > 4 and ratio < (0.5 if size > 6 else 0.2):
        yield (
            f"Cost over benefit is {ratio:g} in groups of {size}; the studies had such low costs "
            "only in smaller groups."
        )
    if game.levels not in (0, 7):
        yield f"There are {game.levels} efforts; the studies had 7."
    if game.structure.feedback.actions == "all":
        yield "Seats see every effort; in the studies they saw only the minimum."


def _unlike_in_prizes(game: Game, studied: list[Game]) -> Iterator[str]:
    prizes = game.payoffs
    high, low = prizes.high - prizes.miss, prizes.low - prizes.miss
    if not math.isclose(high, 2 * low):
        yield (
            f"Coordinating pays {high:g} and {low:g} more than failing to; the one study had "
            "prizes in the ratio 2 to 1."
        )


# How a game is compared with the studies that have the same rule for their payoffs.
_UNLIKE_IN_PAYOFFS = {
    payoff_rule(VAN_HUYCK.design.rules): _unlike_in_efforts,
    payoff_rule(GOEREE_HOLT_SMITH.design.rules): _unlike_in_table,
    payoff_rule(FRIEDMAN.design.rules): _unlike_in_table,
    payoff_rule(HAWKINS_GOLDSTONE.design.rules): _unlike_in_prizes,
}
