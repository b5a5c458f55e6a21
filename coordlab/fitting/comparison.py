"""Agents beside people: a learner's figures in each published study, and on the anchors."""

from typing import Any

import numpy as np
import pandas as pd

from agents import Learner
from agents.scripted import Alternate, Constant
from agents.sessions import Sessions, payoffs, play
from coordlab.design import Design
from coordlab.design_files import load_design
from coordlab.fitting import measures
from coordlab.fitting.studies import Study
from coordlab.simulation import prepare

# Results that Myung and Romero (section 4.1) and Andalman and Kemp give in words. The bounds are
# our reading of those words. Efforts are shares of the range, and "late" is the last three rounds.
ANCHORS = {
    "fixed pairs that end at the top effort": (0.8, 0.95),  # Van Huyck et al.: 12 of 14
    "late effort, pairs less threes": (0.18, 1.0),  # Knez and Camerer: the largest step
    "rise of rematched pairs at cost 0.25": (0.05, 1.0),  # Goeree and Holt
    "late effort of rematched pairs at cost 0.75": (0.0, 0.35),  # well below the middle
    "late rounds yielded to a partner who never yields": (0.0, 0.45),  # people resist exploitation
    "late rounds coordinated with a partner who alternates": (0.85, 1.0),
}


def played(design: Design, learners: list[Learner], seed: int, moves: int) -> Sessions:
    """Enough sessions to hold about `moves` decisions."""
    simulation = prepare(design, learners, seed)
    sessions = simulation.sessions(np.arange(1, 2 + moves // simulation.rows_per_run))
    play(design.rules, sessions, simulation.learners)
    return sessions


def by_group(design: Design, values: Any) -> Any:
    """[run, period, place] as [group, round, seat], counting groups through runs and blocks."""
    shaped = values.reshape(-1, design.rounds, design.groups, design.group_size)
    return shaped.swapaxes(1, 2).reshape(-1, design.rounds, design.group_size)


def figures(study: Study, learner: Learner, seed: int, moves: int) -> measures.Figures:
    """The learner's value for each of the study's figures. `moves` is for each cost."""
    design = study.design
    sessions = played(design, [learner], seed, moves * len(design.costs))
    actions = by_group(design, sessions.actions)
    if design.game == "battle_of_sexes":
        return measures.battle(actions)
    if len(design.costs) == 1:
        return measures.effort_by_round(actions) | measures.effort_changes(actions)
    earned = by_group(design, payoffs(design.rules, sessions))
    return measures.effort_by_cost(actions, earned, sessions.costs.reshape(-1))


def errors(study: Study, learner: Learner, seed: int, moves: int = 1_000_000) -> pd.DataFrame:
    """A row for each of the study's figures, with its mean absolute error."""
    ours = figures(study, learner, seed, moves)
    return pd.DataFrame(
        {
            "study": study.name,
            "figure": name,
            "people": figure.people,
            "agents": np.atleast_1d(ours[name]),
            "error": np.abs(ours[name] - np.array(figure.people)).mean(),
            "target": figure.target,
        }
        for name, figure in study.figures.items()
    )


def anchors(game: str, learner: Learner, seed: int, moves: int) -> dict[str, float]:
    def play_of(preset: str, *others: Learner, **settings: Any) -> Any:
        design = load_design(preset, **settings)
        actions = by_group(design, played(design, [learner, *others], seed, moves // 3).actions)
        return (actions - design.rules.lowest) / (design.rules.highest - design.rules.lowest)

    if game == "battle_of_sexes":
        yielded = 1 - play_of(game, Constant(action=1))[:, 15:, 0].mean()
        turns = play_of(game, Alternate())[:, 15:]
        return {
            "late rounds yielded to a partner who never yields": yielded,
            "late rounds coordinated with a partner who alternates": np.mean(
                turns[..., 0] == turns[..., 1]
            ),
        }
    pairs, threes = (play_of("van_huyck", group_size=size, rounds=7) for size in (2, 3))
    cheap, dear = (play_of("goeree_holt", costs=cost) for cost in (0.25, 0.75))
    return {
        "fixed pairs that end at the top effort": (pairs[:, -1] == 1).all(axis=1).mean(),
        "late effort, pairs less threes": pairs[:, -3:].mean() - threes[:, -3:].mean(),
        "rise of rematched pairs at cost 0.25": cheap[:, -3:].mean() - cheap[:, 0].mean(),
        "late effort of rematched pairs at cost 0.75": dear[:, -3:].mean(),
    }
