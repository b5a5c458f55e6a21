"""Where the shipped parameters of `humanlike` come from: the method of simulated moments.

Run it as `python -m coordlab.fitting.calibration`.
"""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Literal

import cyclopts
import numpy as np
from scipy.optimize import lsq_linear

from agents import Learner, learner_for
from agents.ewa import Ewa
from agents.humanlike_battle import HumanlikeBattle
from agents.humanlike_effort import HumanlikeEffort
from agents.humanlike_general import HumanlikeGeneral
from agents.kernels import Floats
from coordlab.fitting.comparison import ANCHORS, anchors, errors, figures
from coordlab.fitting.space import Space, jacobian
from coordlab.fitting.studies import EVERY_STUDY, Study, studies_behind

VariantName = Literal["general", "min_effort", "battle_of_sexes", "ewa"]
VARIANTS: dict[str, Learner] = {
    "general": HumanlikeGeneral(),
    "min_effort": HumanlikeEffort(),
    "battle_of_sexes": HumanlikeBattle(),
    "ewa": Ewa(),
}

_MOVES = 12_000  # simulated for each study and cost, at each point that the search tries
_STEPS = 30
_PRIOR_TOLERANCE = 0.4  # a move this far from the start, in ranges, counts as one unit of error
_ANCHOR_TOLERANCE = 0.04
_DAMPING = 3.0


def uninformed(learner: Learner, held: Collection[str] = ()) -> Learner:
    """The learner with each free parameter in the middle of its range, as if no study existed."""
    space = Space(learner, held)
    return space.learner(np.full(len(space.names), 0.5))


def calibrate(
    start: Learner, studies: Sequence[Study], seed: int,
    steps: int = _STEPS, moves: int = _MOVES, held: Collection[str] = (),
) -> Learner:  # fmt: skip
    """Take damped Gauss-Newton steps. Each uses new draws, so that no seed's noise is fitted."""
    space = Space(start, held)
    path = [space.origin]
    for step in range(steps):
        point, radius = path[-1], 0.15 if step < steps / 2 else 0.04
        misses = partial(_misses, space, studies, 1000 * seed + step, moves)
        now = np.concatenate(found := misses(point))
        # A figure that the model cannot reach would otherwise outweigh all that it can.
        weights = np.concatenate([np.full(len(own), (1 + own @ own) ** -0.25) for own in found])
        weights[: len(point)] = 1
        # Simulated play is not smooth in the parameters, so the finite differences take long steps.
        derivatives = jacobian(
            lambda at, misses=misses: np.concatenate(misses(at)),  # type: ignore[misc]
            point, now, 0.03 * (-1) ** step,
        )  # fmt: skip
        move = lsq_linear(
            np.vstack([weights[:, None] * derivatives, _DAMPING * np.eye(len(point))]),
            np.concatenate([-weights * now, np.zeros(len(point))]),
            (np.maximum(-point, -radius), np.minimum(1 - point, radius)),
        )
        path.append(point + 0.7 * move.x)
    return space.learner(np.mean(path[-1 - steps // 3 :], axis=0), decimals=3)


def _misses(
    space: Space, studies: Sequence[Study], seed: int, moves: int, point: Floats
) -> list[Floats]:
    """The distance from the prior, and then each figure's error, in units of their tolerances.

    A figure with many values has the same weight as a figure with one.
    """
    learner = space.learner(point)
    misses = [(point - space.origin) / _PRIOR_TOLERANCE]
    for study in studies:
        ours = figures(study, learner, seed, moves)
        for name, (people, tolerance, *_) in study.figures.items():
            misses.append((ours[name] - np.array(people)) / tolerance / np.sqrt(len(people)))
    for name, value in anchors(learner, seed, moves // 2).items():
        misses.append(np.array([value - np.clip(value, *ANCHORS[name])]) / _ANCHOR_TOLERANCE)
    return misses


app = cyclopts.App(name="python -m coordlab.fitting.calibration", help=__doc__)


@app.command
def search(variant: VariantName, *, seed: int = 1, only: tuple[str, ...] = ()) -> None:
    """Calibrate on all of a variant's studies, and print the parameters and their errors.

    Parameters
    ----------
    only
        The parameters to search. The others keep their shipped values.
    """
    held = set(VARIANTS[variant].parameter_names()) - set(only) if only else ()
    learner = calibrate(uninformed(VARIANTS[variant], held), _studies(variant), seed, held=held)
    print(learner.label)
    _check(learner, _studies(variant), seed)


@app.command
def check(variant: VariantName, *, agent: str = "", seed: int = 1) -> None:
    """Print a learner's figures beside people's. By default it is the shipped variant."""
    studies = _studies(variant)
    _check(learner_for(agent or VARIANTS[variant], studies[0].design.rules), studies, seed)


@app.command
def leave_out(variant: VariantName, *, seed: int = 1) -> None:
    """Calibrate without each study in turn, and print the errors on that study."""
    for study in _studies(variant):
        others = [other for other in _studies(variant) if other is not study]
        learner = calibrate(uninformed(VARIANTS[variant]), others, seed)
        print(learner.label)
        _show(study, learner, seed)


def _studies(variant: VariantName) -> Sequence[Study]:
    return studies_behind(VARIANTS[variant]) or EVERY_STUDY


def _check(learner: Learner, studies: Sequence[Study], seed: int) -> None:
    for study in studies:
        _show(study, learner, seed)
    for name, value in anchors(learner, seed, 1_000_000).items():
        print(f"{name}: {value:.2f} (wanted {ANCHORS[name][0]:g} to {ANCHORS[name][1]:g})")


def _show(study: Study, learner: Learner, seed: int) -> None:
    def spelled(values: Floats) -> str:
        return " ".join(f"{value:.0f}" if value > 100 else f"{value:.2f}" for value in values)

    print(study.name)
    for name, row in errors(study, learner, seed).set_index("figure").iterrows():
        found = row[["error", "target", "equilibrium", "best constant"]].dropna()
        print(f"  {name}: " + ", ".join(f"{key} {value:.3g}" for key, value in found.items()))
        print(f"    people {spelled(row['people'])}\n    agents {spelled(row['agents'])}")
        if (figure := study.figures[str(name)]).units:
            print("    95% interval {} to {}".format(*map(spelled, figure.interval())), flush=True)


if __name__ == "__main__":
    app()
