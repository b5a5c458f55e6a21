"""Theory for the blocks that were played: each game's solution, and its logit fit to the data."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from agents.definitions import ACTION
from agents.games import Game
from agents.kernels import Floats
from coordlab.analysis.rules import alike_blocks, has_costs
from coordlab.design import Block
from coordlab.report.arms import Arm
from coordlab.theory import LogitFit, NoTheoryError, Solution, fit_logit, solve

MOST_GAMES = 100  # in one report, since a large one takes a second


@dataclass(eq=False)
class Prediction:
    """For one arm's blocks that have the same rules and, where costs are dealt, one cost."""

    arm: Arm
    blocks: list[Block]
    cost: float | None  # None unless the blocks have several
    solution: Solution | None
    reason: str = ""  # why there is no solution

    @property
    def treatment(self) -> str:
        """As in the main table, where a single arm without a name has a column for each cost."""
        if self.cost is None:
            return self.arm.name
        whose = f"{self.arm.name}, " if self.arm.treatment or self.arm.folder else ""
        return f"{whose}cost {self.cost:.12g}"

    @cached_property
    def choices(self) -> Floats:
        """How often each side took each action, in all rounds. Only the moves that count do."""
        assert self.solution
        form = self.solution.form
        counts = np.zeros(form.mix_size)
        for rounds in self.arm.rounds_in(self.blocks):
            # Another laboratory's file may have groups of other sizes, which play other games.
            is_ours = rounds.sizes == form.game.players
            is_ours &= True if self.cost is None else rounds.cost == self.cost
            counted = rounds.counts & is_ours.repeat(rounds.sizes)
            for side, part in zip(form.sides, form.in_mix, strict=True):
                taken = rounds.column(ACTION)[counted & np.isin(rounds.column("seat"), side.seats)]
                values = np.array(side.actions.values)
                nearest = np.searchsorted((values[1:] + values[:-1]) / 2, taken)
                counts[part] += np.bincount(nearest, minlength=side.levels)
        return counts

    @cached_property
    def logit(self) -> LogitFit | None:
        if not self.solution or not self.choices.any():
            return None
        return fit_logit(self.solution.form, self.choices)


def predictions_for(arms: list[Arm]) -> list[Prediction]:
    found: list[Prediction] = []
    solved: set[Game] = set()
    for arm in arms:
        for blocks, cost in _games(arm):
            game = blocks[0].game
            try:
                if len(solved) >= MOST_GAMES:
                    raise NoTheoryError(f"a report solves only its first {MOST_GAMES} games")
                solution = solve(game if cost is None else game._replace(cost=cost))
            except NoTheoryError as error:
                found.append(Prediction(arm, blocks, cost, None, str(error)))
            else:
                found.append(Prediction(arm, blocks, cost, solution))
                solved.add(solution.form.game)
    return found


def _games(arm: Arm) -> Iterator[tuple[list[Block], float | None]]:
    for alike in alike_blocks(arm.design):
        by_game: dict[int, list[Block]] = defaultdict(list)
        for block in alike:
            by_game[block.number * ("block" in block.game.payoffs.reads)].append(block)
        # The sessions of one arm may have been dealt different costs.
        designs = (each.design for each in arm.sessions if each.cast == arm.cast)
        numbers = {block.number for block in alike}
        costs = {c for d in designs for b in d.each_block if b.number in numbers for c in b.costs}
        several = has_costs(alike[0]) and len(costs) > 1
        for blocks in by_game.values():
            yield from ((blocks, cost) for cost in (sorted(costs) if several else [None]))
