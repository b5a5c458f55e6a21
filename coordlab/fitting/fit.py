"""Fits learners to decisions, and ranks them by how well they predict groups that were left out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import stats

from agents import LEARNERS, Learner, LearnerError
from agents.cells import cell_count
from agents.custom import Custom
from agents.registry import named_parameters
from coordlab.design import DEFAULT_AGENT, MAX_SEED
from coordlab.errors import InputError
from coordlab.fitting import grid, likelihood
from coordlab.fitting.estimates import Estimate, Scores
from coordlab.fitting.observed import Observed, observe
from coordlab.learners import LearnerSpec, is_file_name, resolve_learner

FEWEST_MOVES, MOST_MOVES = 100, 1_000_000
FOLDS = 5
REPEATING, GUESSING = "(repeat the last move)", "(guess at random)"


@dataclass(frozen=True)
class Fit:
    observed: Observed
    estimates: dict[str, Estimate]  # by name, the best predictor first
    yardsticks: dict[str, Scores]
    seed: int

    @cached_property
    def comparison(self) -> pd.DataFrame:
        """Held-out prediction, with each row's gap to the best learner and its 95% interval."""
        scores = {name: each.scores for name, each in self.estimates.items()} | self.yardsticks
        leader = next(iter(scores.values())).log_chance
        rows = [
            (name, -logs.mean(), *_mean_and_interval(leader - logs, self.observed), hit.mean())
            for name, (logs, hit) in scores.items()
        ]
        table = pd.DataFrame(rows, columns=["learner", "log_loss", "gap", "low", "high", "hits"])
        return table.sort_values("log_loss", kind="stable", ignore_index=True)

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """Each fitted parameter with its 95% interval."""
        rows = [
            (name, spec.name, getattr(learner, spec.name), interval.low, interval.high,
             spec.default, spec.metadata["meaning"], interval.note)
            for name, (learner, intervals, *_) in self.estimates.items()
            for spec in learner.parameters()
            if (interval := intervals.get(spec.name))
        ]  # fmt: skip
        numbers = ["estimate", "low", "high", "default"]
        table = pd.DataFrame(rows, columns=["learner", "parameter", *numbers, "meaning", "note"])
        return table.astype(dict.fromkeys(numbers, float))


def fit(
    decisions: pd.DataFrame,
    agents: LearnerSpec | Sequence[LearnerSpec] = (),
    *,
    seed: int = 1,
    moves: int = 10_000,
) -> Fit:
    """Fit `agents` to a decisions table: by default, every learner that can play its game.

    Parameters that an agent's name or file gives are held, and the rest are fitted. A table with
    more than about `moves` moves is sampled.
    """
    limits = {"seed": (seed, 0, MAX_SEED), "moves": (moves, FEWEST_MOVES, MOST_MOVES)}
    for name, (value, low, high) in limits.items():
        if not low <= value <= high:
            raise InputError(f"{name} = {value} will not do. Try {low:,} to {high:,}.")
    rng = np.random.default_rng(seed)
    observed = observe(decisions, moves, rng)
    folds = (rng.permutation(observed.unit_count) % FOLDS)[observed.units]
    # Simulated data may have been made with this very seed, whose luck no learner may share.
    seed = int(rng.integers(MAX_SEED))
    specs = [agents] if isinstance(agents, LearnerSpec) else list(agents) or _able(observed)
    estimates = {}
    for name, (start, held) in _entrants(specs, observed).items():
        try:
            if type(start) in likelihood.FORMULAS:
                estimates[name] = likelihood.estimate(start, held, observed, folds)
            else:
                estimates[name] = grid.estimate(start, held, observed, folds, seed)
        except LearnerError as error:
            raise InputError(f"agent: {error}") from error
    ranked = sorted(estimates.items(), key=lambda item: -item[1].scores.log_chance.sum())
    cells = [np.full(part.counts.sum(), cell_count(part.game)) for part in observed.parts]
    luck = 1 / np.concatenate(cells)
    yardsticks = {REPEATING: grid.repetition(observed, folds), GUESSING: Scores(np.log(luck), luck)}
    return Fit(observed, dict(ranked), yardsticks, seed)


def _able(observed: Observed) -> list[LearnerSpec]:
    """The shipped agents take part too, to show whether fitting them again gains anything."""
    names = [
        kind.name
        for kind in LEARNERS
        if kind in likelihood.FORMULAS or kind.name in grid.SEARCHED
        if not any(kind.cannot_play(part.game) for part in observed.parts)
    ]
    return [*names, resolve_learner(DEFAULT_AGENT, observed.parts[0].design)]


def _entrants(
    specs: Sequence[LearnerSpec], observed: Observed
) -> dict[str, tuple[Learner, set[str]]]:
    """Each learner and its held parameters, under a name that can also be its file's."""
    entrants, namesakes = {}, Counter[str]()
    for spec in dict.fromkeys(specs):
        learner, *_ = [resolve_learner(spec, part.design) for part in observed.parts]
        if isinstance(spec, str) and not is_file_name(spec):
            held = named_parameters(spec) if not isinstance(learner, Custom) else set()
        else:
            held = set(learner.parameter_names())
        name = learner.cls.__name__ if isinstance(learner, Custom) else learner.name
        if held and learner.label == name:
            name += "_unfitted" * (len(held) == len(learner.parameters()))
        namesakes[name] += 1
        entrants[name + f"_{namesakes[name]}" * (namesakes[name] > 1)] = learner, held
    return entrants


def _mean_and_interval(values: np.ndarray, observed: Observed) -> tuple[float, float, float]:
    """The mean over moves, with a 95% interval that counts each unit once."""
    mean, units = float(values.mean()), observed.unit_count
    error = observed.by_unit(values - mean).std(ddof=1) * np.sqrt(units) / len(values)
    reach = float(stats.t.ppf(0.975, units - 1) * error)
    return mean, mean - reach, mean + reach
