"""Compares a learner with people: in each published study, and on the anchors.

An anchor is a result that a paper reports in words only, such as "pairs coordinate well".
"""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
import pandas as pd

from agents import Learner
from agents.kernels import Floats
from agents.scripted import Alternate, Constant
from agents.sessions import play
from agents.stages import ACTIONS, PAYOFFS
from coordlab.design import Design
from coordlab.fitting.moments import Moments, Play
from coordlab.fitting.studies import Study
from coordlab.loading.designs import load_design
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

_SEARCHED = 100  # a calibration plays each design at least this often, so compiling pays

_design = cache(load_design)


def played(design: Design, learners: list[Learner], seed: int, moves: int) -> Play:
    """Simulate enough sessions to hold about `moves` decisions."""
    simulation, game = prepare(design, learners, seed), design.rules
    sessions = simulation.sessions(np.arange(1, 2 + moves // simulation.rows_per_run))
    play(sessions._replace(rows_in_all=moves * _SEARCHED), simulation.learners)
    table, said = sessions.table, game.structure.message
    actions, messages = table[ACTIONS], table[said] if said >= 0 else np.zeros(0)

    def by_group(values: Floats) -> Floats:
        shaped = values.reshape(-1, game.rounds, design.groups, game.players)
        return shaped.swapaxes(1, 2).reshape(-1, game.rounds, game.players)

    costs = np.stack([block.costs for block in sessions.blocks], axis=1).reshape(-1)
    places = np.stack([block.seating for block in sessions.blocks], axis=1).argsort()
    by_place = actions.reshape(*places.shape[:2], game.rounds, -1)
    by_person = np.take_along_axis(by_place, places, 3).swapaxes(2, 3).reshape(-1, game.rounds)
    earned = by_group(table[PAYOFFS])
    return Play(by_group(actions), earned, costs, by_group(messages), by_person)


def figures(study: Study, learner: Learner, seed: int, moves: int) -> Moments:
    """The learner's value for each of the study's figures. `moves` is for each cost and design."""
    moves *= len(study.design.each_block[0].costs)
    return study.moments(*(played(design, [learner], seed, moves) for design in study.designs))


def errors(study: Study, learner: Learner, seed: int, moves: int = 1_000_000) -> pd.DataFrame:
    """A row for each of the study's figures, with its mean absolute error.

    For comparison, a figure with a target also has the errors of the equilibrium and of the best
    constant. That is the single number closest to the people's values, chosen after seeing them.
    """
    ours, rows = figures(study, learner, seed, moves), []
    for name, (people, _, target, equilibrium, _) in study.figures.items():
        guesses = {
            "error": ours[name],
            "equilibrium": np.nan if equilibrium is None else equilibrium,
            "best constant": np.median(people) if target else np.nan,
        }
        rows.append(
            {
                "figure": name,
                "people": people,
                "agents": np.atleast_1d(ours[name]),
                "target": target,
            }
            | {key: np.abs(np.subtract(guess, people)).mean() for key, guess in guesses.items()}
        )
    return pd.DataFrame(rows)


def anchors(learner: Learner, seed: int, moves: int) -> dict[str, float]:
    """The learner's values for the anchors of the games that it can play."""
    play_of = partial(_shares_of_the_range, learner, seed, moves // 3)
    found: dict[str, float] = {}
    for preset, of_game in {
        "van_huyck": _effort_anchors,
        "battle_of_sexes": _battle_anchors,
    }.items():
        if not learner.cannot_play(_design(preset).rules):
            found |= of_game(play_of)
    return found


def _shares_of_the_range(
    learner: Learner, seed: int, moves: int, preset: str, *partners: Learner, **settings: float
) -> Floats:
    design = _design(preset, **settings)
    actions = played(design, [learner, *partners], seed, moves).actions
    game = design.rules
    return (actions - game.lowest) / (game.highest - game.lowest)


def _effort_anchors(play_of: Callable[..., Floats]) -> dict[str, float]:
    pairs, threes = (play_of("van_huyck", group_size=size, rounds=7) for size in (2, 3))
    cheap, dear = (play_of("goeree_holt", costs=cost) for cost in (0.25, 0.75))
    return {
        "fixed pairs that end at the top effort": (pairs[:, -1] == 1).all(axis=1).mean(),
        "late effort, pairs less threes": pairs[:, -3:].mean() - threes[:, -3:].mean(),
        "rise of rematched pairs at cost 0.25": cheap[:, -3:].mean() - cheap[:, 0].mean(),
        "late effort of rematched pairs at cost 0.75": dear[:, -3:].mean(),
    }


def _battle_anchors(play_of: Callable[..., Floats]) -> dict[str, float]:
    yielded = 1 - play_of("battle_of_sexes", Constant(action=1))[:, 15:, 0].mean()
    turns = play_of("battle_of_sexes", Alternate())[:, 15:]
    met = np.mean(turns[..., 0] == turns[..., 1])
    return {
        "late rounds yielded to a partner who never yields": yielded,
        "late rounds coordinated with a partner who alternates": met,
    }
