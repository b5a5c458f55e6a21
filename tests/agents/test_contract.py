"""One contract for every registered learner, and proof that it catches those who break it."""

import random
from dataclasses import MISSING, dataclass

import numpy as np
import pytest

import coordlab
from agents import LEARNERS, Learner
from agents.kernels import kernel, record
from agents.learner import EmptyMind, Steps
from agents.sessions import play
from coordlab.contract import ContractError
from coordlab.design_files import PRESETS
from coordlab.simulation import prepare

EVERY = [
    pytest.param(kind, preset, id=f"{kind.name}-{preset}")
    for kind in LEARNERS
    for preset in PRESETS
    if not kind.cannot_play(coordlab.load_design(preset).rules)
]


def made(kind, preset):
    """The learner at its defaults. A parameter without one is an action."""
    highest = coordlab.load_design(preset).rules.highest
    return kind(**{spec.name: highest for spec in kind.parameters() if spec.default is MISSING})


@pytest.mark.parametrize(("kind", "preset"), EVERY)
def test_keeps_the_contract_compiled_and_not(kind, preset):
    design = coordlab.load_design(preset)
    short = coordlab.load_design(design, rounds=min(design.rounds, 30))
    assert len(coordlab.check_learner(made(kind, preset), short)) == 1


@pytest.mark.parametrize(("kind", "preset"), EVERY)
def test_keeps_it_when_rematched_with_several_groups(kind, preset):
    size = min(coordlab.load_design(preset).group_size, 3)
    design = coordlab.load_design(
        preset, matching="round", rounds=5, group_size=size, participants=3 * size
    )
    assert len(coordlab.check_learner(made(kind, preset), design)) == 1


@pytest.mark.parametrize(("kind", "preset"), [case for case in EVERY if "van_huyck" in case.values])
def test_efforts_above_the_minimum_stay_hidden(kind, preset):
    def moves(hidden):
        simulation = prepare(preset, made(kind, preset), 1, False)
        sessions = simulation.sessions(np.arange(1, 4))
        sessions.actions[:] = hidden
        sessions.actions[:, :, 1] = [4, 2, 3, 1, 4, 4, 2, 3, 3, 1]
        play(simulation.design.rules, sessions, [simulation.learners[0]] + [None] * 14)
        return sessions.actions[:, :, 0].tolist()

    assert moves(hidden=4) == moves(hidden=7)


def test_the_papers_first_three_learners_play_every_preset():
    ids = {case.id for case in EVERY}
    names = ("pattern", "fictitious", "evolutionary")
    assert {f"{name}-{preset}" for name in names for preset in PRESETS} <= ids


class Fair:
    def choose(self, game, rng):
        return game.lowest if rng.random() < 0.5 else game.highest


class DiscreteOnly(Fair):
    def __init__(self, game):
        if not game.actions:
            raise ValueError("it needs whole-number actions")


class Illegal:
    def choose(self, game, rng):
        return game.lowest if game.round < 9 else game.highest + 1


class Crashes(Fair):
    def learn(self, game, own, others):
        return others[5]


class OwnDice:
    def choose(self, game, rng):
        return random.choice([game.lowest, game.highest])


class Peeks(Fair):
    """Copies the move of whichever seat chose before it in this round."""

    latest = None

    def choose(self, game, rng):
        if game.seat == 1 or Peeks.latest is None or Peeks.latest[0] != game.round:
            Peeks.latest = game.round, super().choose(game, rng)
        return Peeks.latest[1]


@kernel
def count_choices(learner, game, mind, stream):
    mind.state.asked += 1
    return game.lowest if mind.state.asked > 1 else game.highest


@dataclass(frozen=True, kw_only=True)
class Unreplayable(Learner):
    name = "unreplayable"

    def blank_mind(self, game):
        return EmptyMind(record(asked=int))

    def steps(self):
        return Steps(count_choices)


def test_a_class_is_checked_on_every_preset_that_it_accepts():
    assert coordlab.check_learner(Fair) == list(PRESETS)
    assert coordlab.check_learner(DiscreteOnly) == ["battle_of_sexes", "min_effort", "van_huyck"]
    with pytest.raises(ContractError, match=r"In goeree_holt.*whole-number actions"):
        coordlab.check_learner(DiscreteOnly, "min_effort", "goeree_holt")


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        (Illegal, r"In battle_of_sexes, .*Illegal chose 3.0 in round 9. A move is a whole number"),
        (Crashes, r"failed to learn from round 1: IndexError.*test_contract.py, line"),
        (OwnDice, "other moves from the same seed"),
        (Peeks, "given only its own feedback"),
        (Unreplayable(), "after a replay"),
        ("nowhere.module:Class", "could not be loaded: ModuleNotFoundError"),
    ],
)
def test_each_breach_is_named(learner, message):
    with pytest.raises(ContractError, match=message):
        coordlab.check_learner(learner)
