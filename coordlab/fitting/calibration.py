"""Where the shipped parameters of `humanlike` come from: the method of simulated moments.

Run it as `python -m coordlab.fitting.calibration`.
"""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import cyclopts
import numpy as np
import pandas as pd
from scipy.optimize import lsq_linear

from agents import Learner
from agents.humanlike_battle import HumanlikeBattle
from agents.humanlike_effort import HumanlikeEffort
from agents.kernels import Floats
from coordlab.fitting.comparison import ANCHORS, anchors, errors, figures
from coordlab.fitting.space import Space, jacobian
from coordlab.fitting.studies import HALVES, Study, studies_behind
from coordlab.learners import resolve_learner

GameName = Literal["min_effort", "battle_of_sexes"]

# Round guesses. A search that began at the shipped values would know the study that it leaves out.
STARTS = {
    "min_effort": HumanlikeEffort(
        opening=0.8, cost_caution=0.5, size_caution=0.05, spread=0.25, precedent=0.5, resolve=0.5,
        learning=0.7, inertia=0.5, thrift=0.5, daring=0.1, teaching=1, restart=0.3, noise=0.3,
        settling=0.1, lapse=0.01,
    ),
    "battle_of_sexes": HumanlikeBattle(
        opening=1, stubbornness=1, spread=0.5, turn_taking=0.2, learning=0.5, response=2, inertia=2,
        fairness=1, fairness_spread=1, lapse=0.02,
    ),
}  # fmt: skip

_MOVES = 60_000  # simulated for each study and cost, at each point that the search tries
_GUESS_TOLERANCE = 0.4  # a move this far from the start, in ranges, counts as one unit of error
_ANCHOR_TOLERANCE = 0.04
_DAMPING = 3.0


def calibrate(
    start: Learner, studies: Sequence[Study], seed: int, steps: int = 40, moves: int = _MOVES
) -> Learner:
    """Damped Gauss-Newton steps, each on fresh draws, so that no one seed's luck is fitted."""
    space = Space(start)
    path = [space.origin]
    for step in range(steps):
        point, radius = path[-1], 0.1 if step < steps / 2 else 0.04
        misses = partial(_misses, space, studies, 1000 * seed + step, moves)
        now = misses(point)
        # Play jumps when a parameter changes a little, so the differences are wide.
        derivatives = jacobian(misses, point, now, 0.03 * (-1) ** step)
        move = lsq_linear(
            np.vstack([derivatives, _DAMPING * np.eye(len(point))]),
            np.concatenate([-now, np.zeros(len(point))]),
            (np.maximum(-point, -radius), np.minimum(1 - point, radius)),
        )
        path.append(point + 0.7 * move.x)
    return space.learner(np.mean(path[-1 - steps // 3 :], axis=0), decimals=3)


def _misses(space: Space, studies: Sequence[Study], seed: int, moves: int, point: Floats) -> Floats:
    """Each figure's miss in its tolerances. A figure of many values weighs as much as one."""
    learner = space.learner(point)
    misses = [(point - space.origin) / _GUESS_TOLERANCE]
    for study in studies:
        ours = figures(study, learner, seed, moves)
        for name, (people, tolerance, _) in study.figures.items():
            misses.append((ours[name] - np.array(people)) / tolerance / np.sqrt(len(people)))
    for name, value in anchors(type(learner), learner, seed, moves).items():
        misses.append(np.array([value - np.clip(value, *ANCHORS[name])]) / _ANCHOR_TOLERANCE)
    return np.concatenate(misses)


app = cyclopts.App(name="python -m coordlab.fitting.calibration", help=__doc__)


@app.command
def search(game: GameName, *, seed: int = 1) -> None:
    """Calibrate on all of a game's studies, and print the parameters and their errors."""
    learner = calibrate(STARTS[game], studies_behind(STARTS[game]), seed)
    print(",".join(f"{spec.name}={getattr(learner, spec.name):g}" for spec in learner.parameters()))
    check(game, agent=learner.label, seed=seed)


@app.command
def check(game: GameName, *, agent: str = "humanlike", seed: int = 1) -> None:
    """Print a learner's figures beside people's."""
    studies = studies_behind(STARTS[game])
    learner = resolve_learner(agent, studies[0].design)
    _show(pd.concat(errors(study, learner, seed) for study in studies))
    for name, value in anchors(type(STARTS[game]), learner, seed, 1_000_000).items():
        print(f"{name}: {value:.2f} (wanted {ANCHORS[name][0]:g} to {ANCHORS[name][1]:g})")


@app.command
def leave_out(game: GameName, *, seed: int = 1) -> None:
    """Calibrate without each study in turn, and print the errors on that study."""
    studies = studies_behind(STARTS[game])
    studies = studies if len(studies) > 1 else HALVES
    for study in studies:
        learner = calibrate(STARTS[game], [other for other in studies if other is not study], seed)
        _show(errors(study, learner, seed))


def _show(table: pd.DataFrame) -> None:
    def spelled(values: Floats) -> str:
        return " ".join(f"{value:.0f}" if value > 100 else f"{value:.2f}" for value in values)

    for study, rows in table.groupby("study", sort=False):
        print(study)
        for row in rows.to_dict("records"):
            target = "" if pd.isna(row["target"]) else f" (target {row['target']:g})"
            print(f"  {row['figure']}: mean absolute error {row['error']:.3g}{target}")
            print(f"    people {spelled(row['people'])}\n    agents {spelled(row['agents'])}")


if __name__ == "__main__":
    app()
