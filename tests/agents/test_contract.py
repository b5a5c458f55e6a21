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
from coordlab.loading.designs import PRESETS
from coordlab.simulation import prepare
from coordlab.simulation.contract import ContractError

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
        preset,
        matching="round",
        rounds=5,
        group_size=size,
        participants=3 * size,
        matching_group=None,
    )
    assert len(coordlab.check_learner(made(kind, preset), design)) == 1


@pytest.mark.parametrize(("kind", "preset"), [case for case in EVERY if "van_huyck" in case.values])
def test_efforts_above_the_minimum_stay_hidden(kind, preset):
    def moves(hidden):
        simulation = prepare(preset, made(kind, preset), 1, False)
        sessions = simulation.sessions(np.arange(1, 4))
        actions = sessions.table[0].reshape(3, 10, 15)
        actions[:] = hidden
        actions[:, :, 1] = [4, 2, 3, 1, 4, 4, 2, 3, 3, 1]
        play(sessions, [simulation.learners[0]] + [None] * 14)
        return actions[:, :, 0].tolist()

    assert moves(hidden=4) == moves(hidden=7)


@pytest.mark.parametrize("name", ["fictitious", "evolutionary", "ewa", "constant", "random"])
def test_the_general_learners_play_every_preset(name):
    assert {f"{name}-{preset}" for preset in PRESETS} <= {case.id for case in EVERY}


SMALL = {"participants": 4, "rounds": 3, "messages": "intent", "beliefs": True}
CARRYING_ON = {"regroup": False}
CHANGING = [
    coordlab.load_design("min_effort_continuous", **SMALL, blocks=[
        {"group_size": 2}, CARRYING_ON | {"group_size": 4, "messages": "leader"},
        CARRYING_ON | {"benefit": 2, "feedback": "minimum", "messages": "chat"},
        CARRYING_ON | {"feedback": "none"}, {"group_size": 2, "highest": 3},
    ]),
    coordlab.load_design("battle_of_sexes", **SMALL, continuation=0.5, blocks=[
        {}, CARRYING_ON | {"high": 5, "messages": "leader"}, {"feedback": "none"},
    ]),
    coordlab.load_design(
        "stag_hunt", **SMALL, payoffs_2=[[0, 1], [1, 0]],
        blocks=[{}, CARRYING_ON | {"payoffs": [[1, 1], [1, 1]]}],
    ),
    coordlab.load_design("median_effort", **SMALL | {"participants": 5}, group_size=5, blocks=[
        {"feedback": "all"}, CARRYING_ON | {"statistic": "maximum"}, {"highest": 9},
    ]),
]  # fmt: skip


@pytest.mark.parametrize(
    ("kind", "design"),
    [
        pytest.param(kind, design, id=f"{kind.name}-{number}")
        for kind in LEARNERS
        for number, design in enumerate(CHANGING)
        if not kind.cannot_play(design.rules) and not kind.name.endswith("_match")
    ],
)
def test_keeps_it_with_messages_beliefs_and_changing_rules(kind, design):
    learner = kind(action=1) if kind.name == "constant" else kind()
    assert len(coordlab.check_learner(learner, design)) == 1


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
    return game.options.lowest if mind.state.asked > 1 else game.options.highest


@dataclass(frozen=True, kw_only=True)
class Unreplayable(Learner):
    name = "unreplayable"

    def blank_mind(self, sizes):
        return EmptyMind(record(asked=int))

    def steps(self):
        return Steps(count_choices)


def test_a_class_is_checked_on_every_preset_that_it_accepts():
    assert coordlab.check_learner(Fair) == list(PRESETS)
    assert coordlab.check_learner(DiscreteOnly) == [
        name for name in PRESETS if not coordlab.load_design(name).continuous
    ]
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
