"""Fits learners to decisions, and ranks them by how well they predict groups that were left out."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy import special

from agents import LEARNERS, Learner, LearnerError
from agents.custom import Custom
from agents.kernels import Floats, Ints
from agents.registry import named_parameters
from coordlab.design import DEFAULT_AGENT, MAX_SEED
from coordlab.errors import InputError
from coordlab.fitting import grid, likelihood, mistakes, treatments
from coordlab.fitting.compiling import Rehearsal, compiling_ahead
from coordlab.fitting.estimators import Estimator, Fitted, Parameter, Scores
from coordlab.fitting.grid import GRIDS, GridSearch
from coordlab.fitting.likelihood import Likelihood
from coordlab.fitting.observed import Observed, observe
from coordlab.fitting.replay import has_formula
from coordlab.fitting.simulated import SimulatedMoments
from coordlab.fitting.studies import studies_behind, studies_of
from coordlab.fitting.workload import microseconds_for_a_row, simulated_runs
from coordlab.loading.designs import from_signature
from coordlab.loading.learners import LearnerSpec, is_file_name, resolve_learner
from coordlab.simulation import prepare

FEWEST_MOVES, MOST_MOVES = 100, 1_000_000
_USUAL_MOVES, _USUAL_FEWEST_MOVES = 10_000, 1_000
# For one pass through the moves. A likelihood needs about 1,000 passes.
_USUAL_MICROSECONDS = 50_000
FOLDS = 5
REPEATING, GUESSING = "(repeat the last move)", "(guess at random)"


@dataclass(frozen=True)
class Fit:
    observed: Observed
    fitted: dict[str, Fitted]  # by name, the best predictor first
    scores: dict[str, Scores]  # of held-out moves: those learners', and then the simple rules'
    by_treatment: treatments.ByTreatment  # empty where there is one treatment
    seed: int

    @cached_property
    def comparison(self) -> pd.DataFrame:
        """Held-out prediction, with each row's gap to the best learner and its 95% interval."""
        leader = next(iter(self.scores.values())).log_probability
        rows = [
            (name, -logs.mean(), *_mean_and_interval(leader - logs, self.observed), hit.mean(),
             "; ".join(self.calibrated_on(name)), *self._in_sample(name))
            for name, (logs, hit) in self.scores.items()
        ]  # fmt: skip
        columns = ["learner", "log_loss", "gap", "low", "high", "hits", "calibrated_on"]
        table = pd.DataFrame(rows, columns=[*columns, "log_likelihood", "parameters", "bic"])
        table["parameters"] = table["parameters"].astype("Int64")
        return table.sort_values("log_loss", kind="stable", ignore_index=True)

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """Each fitted parameter with its 95% interval."""
        rows = [(name, *found) for name, each in self.fitted.items() for found in each.parameters]
        table = pd.DataFrame(rows, columns=["learner", *Parameter._fields])
        return table.astype(dict.fromkeys(["estimate", "low", "high", "default"], float))

    @cached_property
    def treatment_parameters(self) -> pd.DataFrame:
        return treatments.estimates(self.by_treatment)

    @cached_property
    def treatment_differences(self) -> pd.DataFrame:
        return treatments.differences(self.by_treatment)

    def calibrated_on(self, name: str) -> list[str]:
        """The published studies that this learner's defaults were calibrated on."""
        return studies_behind(self.fitted[name].learner) if name in self.fitted else []

    def may_have_seen(self, name: str) -> list[str]:
        """Those of the studies in `calibrated_on` that these data could come from."""
        return [study for study in self.calibrated_on(name) if study in self._studies_of_its_games]

    @cached_property
    def _studies_of_its_games(self) -> list[str]:
        return [] if self.observed.simulated else studies_of(self.observed.games)

    def _in_sample(self, name: str) -> tuple[float, float, float]:
        """The log-likelihood at the estimates from all moves, their number, and the BIC."""
        if name not in self.fitted:
            return np.nan, np.nan, np.nan
        fitted, moves = self.fitted[name], len(self.observed.units)
        count = fitted.degrees_of_freedom
        return fitted.log_likelihood, count, count * np.log(moves) - 2 * fitted.log_likelihood


def fit(
    decisions: pd.DataFrame,
    agents: LearnerSpec | Sequence[LearnerSpec] = (),
    *,
    seed: int = 1,
    moves: int | None = None,
    progress: Callable[[list[str]], Iterable[str]] = iter,
) -> Fit:
    """Fit `agents` to a decisions table: by default, every learner that can play its game.

    Parameters that an agent's name or file gives are held, and the rest are fitted. A table with
    more than about `moves` moves is sampled. By default that is 10,000, or fewer in a game in which
    `humanlike` is slow.
    """
    moves = _usual_moves(decisions) if moves is None else moves
    limits = {"seed": (seed, 0, MAX_SEED), "moves": (moves, FEWEST_MOVES, MOST_MOVES)}
    for name, (value, low, high) in limits.items():
        if not low <= value <= high:
            raise InputError(f"{name} = {value} will not do. Try {low:,} to {high:,}.")
    rng = np.random.default_rng(seed)
    observed = observe(decisions, moves, rng)
    folds = rng.permutation(observed.unit_count) % FOLDS
    # Simulated data may come from the same seed. A learner must not get the same random draws.
    seed = int(rng.integers(MAX_SEED))
    specs = [agents] if isinstance(agents, LearnerSpec) else list(agents) or _able(observed)
    fitted, scores, by_treatment = {}, {}, {}
    competitors = _competitors(specs, observed)
    # Competitors that differ only in their parameters share their compiled code.
    first_of_kind = {type(start): name for name, (start, _) in reversed(competitors.items())}
    rehearsals = {
        name: _rehearsals(start, observed)
        for name, (start, _) in competitors.items()
        if first_of_kind[type(start)] == name
    }
    with compiling_ahead(rehearsals) as wait_for:
        for name in progress(list(competitors)):
            wait_for(name)
            try:
                estimator = estimator_for(*competitors[name], observed, seed)
                scores[name] = _cross_validated(estimator, observed, folds)
                fitted[name] = estimator.estimate(np.ones(observed.unit_count, bool))
                by_treatment[name] = {
                    treatment: estimator.estimate(units)
                    for treatment, units in observed.comparable_treatments.items()
                }
            except LearnerError as error:
                raise InputError(f"agent: {error}") from error
    ranking = sorted(scores, key=lambda name: -scores[name].log_probability.sum())
    chance = 1 / np.concatenate([each.widths[each.counts] for each in observed.conditions])
    simple_rules = {
        REPEATING: _cross_validated(mistakes.repetition(observed), observed, folds),
        GUESSING: Scores(np.log(chance), chance),
    }
    return Fit(
        observed,
        {name: fitted[name] for name in ranking},
        {name: scores[name] for name in ranking} | simple_rules,
        {name: by_treatment[name] for name in ranking if by_treatment[name]},
        seed,
    )


def _usual_moves(decisions: pd.DataFrame) -> int:
    designs = (from_signature(str(text)) for text in decisions["design"].unique())
    slowest = max(
        microseconds_for_a_row(resolve_learner(DEFAULT_AGENT, one), one) for one in designs
    )
    return int(
        min(max(round(_USUAL_MICROSECONDS / slowest, -3), _USUAL_FEWEST_MOVES), _USUAL_MOVES)
    )


def _rehearsals(learner: Learner, observed: Observed) -> list[Rehearsal]:
    """A replay and a simulation, for the design with the most moves."""
    if not learner.is_compiled:
        return []
    largest = max(observed.conditions, key=lambda condition: len(condition.cells))
    simulation = prepare(largest.design, learner, 1)
    rows = simulated_runs(largest.design, len(largest.table)) * simulation.rows_per_run
    replayed = likelihood.rehearse if has_formula(learner) else grid.rehearse
    return [
        partial(replayed, learner, largest),
        partial(replace(simulation, rows_in_all=rows).played, np.array([1])),
    ]


def estimator_for(start: Learner, held: set[str], observed: Observed, seed: int) -> Estimator:
    if isinstance(start, Custom):
        return SimulatedMoments(start, held, observed, seed)
    if has_formula(start):
        return Likelihood(start, held, observed)
    return GridSearch(start, held, observed, seed)


def _cross_validated(
    predictor: Estimator | mistakes.WithMistakes, observed: Observed, folds: Ints
) -> Scores:
    """Each move's scores from the fit that left out its unit's fold."""
    by_fold = np.array([predictor.predict(folds != fold) for fold in range(folds.max() + 1)])
    return Scores(*by_fold[folds[observed.units], :, np.arange(len(observed.units))].T)


def _able(observed: Observed) -> list[LearnerSpec]:
    """The learners that can play. `humanlike` is also scored unfitted, to show the fit's gain."""
    able = [kind for kind in LEARNERS if not any(map(kind.cannot_play, observed.games))]
    names = [kind.name for kind in able if kind.name in (*GRIDS, "ewa", DEFAULT_AGENT)]
    return [*names, *(kind() for kind in able if kind.name == DEFAULT_AGENT)]


def _competitors(
    specs: Sequence[LearnerSpec], observed: Observed
) -> dict[str, tuple[Learner, set[str]]]:
    """Each learner and its held parameters, under a name that can also be its file's."""
    competitors, namesakes = {}, Counter[str]()
    for spec in dict.fromkeys(specs):
        learner = _resolved(spec, observed)
        if isinstance(learner, Custom):
            name, held = learner.cls.__name__, set(dict(learner.options))
        elif not learner.is_compiled:
            raise InputError(
                f"agent: {learner.name} cannot be fitted, since a fit asks for every move many "
                "times over. Try ewa or humanlike."
            )
        else:
            named = isinstance(spec, str) and not is_file_name(spec)
            held = named_parameters(str(spec)) if named else set(learner.parameter_names())
            as_shipped = learner.label == learner.name and held == set(learner.parameter_names())
            name = f"{learner.name}_unfitted" if held and as_shipped else learner.name
        namesakes[name] += 1
        competitors[name if namesakes[name] == 1 else f"{name}_{namesakes[name]}"] = learner, held
    return competitors


def _resolved(spec: LearnerSpec, observed: Observed) -> Learner:
    """A name may stand for another variant in each design. One variant has to play them all."""
    variants = [resolve_learner(spec, each.design) for each in observed.conditions]
    for variant in variants:
        if not any(map(variant.cannot_play, observed.games)):
            return variant
    raise InputError(
        f"agent: no single variant of {variants[0].name} plays all of these designs. Fit them one "
        "at a time."
    )


def _mean_and_interval(values: Floats, observed: Observed) -> tuple[float, float, float]:
    """The mean over moves, with a 95% interval that counts each unit once."""
    mean, units = float(values.mean()), observed.unit_count
    error = observed.by_unit(values - mean).std(ddof=1) * np.sqrt(units) / len(values)
    half_width = float(special.stdtrit(units - 1, 0.975) * error)
    return mean, mean - half_width, mean + half_width
