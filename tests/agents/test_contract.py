"""One contract for every registered learner, and proof that it catches those who break it."""

import math
import random
from dataclasses import MISSING, dataclass

import numpy as np
import pytest

import coordlab
from agents import LEARNERS, Learner, engines
from agents.ewa import Ewa
from agents.kernels import kernel, record
from agents.learner import EmptyMind, Steps
from agents.sessions import play
from coordlab.loading.designs import PRESETS
from coordlab.simulation import prepare
from coordlab.simulation.contract import ContractError

RULES = {preset: coordlab.load_design(preset).rules for preset in PRESETS}
EVERY = [
    pytest.param(kind, preset, id=f"{kind.name}-{preset}")
    for kind in LEARNERS
    for preset in PRESETS
    if not kind.cannot_play(RULES[preset])
]


def made(kind, preset):
    """The learner at its defaults. A parameter without one is an action."""
    highest = RULES[preset].highest
    return kind(**{spec.name: highest for spec in kind.parameters() if spec.default is MISSING})


@pytest.fixture(autouse=True)
def in_plain_python(monkeypatch):
    """Each learner is compiled anew for each kind of game, which takes longer than these checks."""
    monkeypatch.setattr(engines, "PLAIN_SECONDS", math.inf)


def one_case_for_each(key):
    """A case for each value of `key(kind, rules)`, in min_effort if that will do."""
    first = {}
    for case in sorted(EVERY, key=lambda case: "min_effort" not in case.values):
        kind, preset = case.values
        first.setdefault(key(kind, RULES[preset]), case)
    return list(first.values())


@pytest.mark.parametrize(("kind", "preset"), EVERY)
def test_keeps_the_contract_in_every_preset(kind, preset):
    size = RULES[preset].players
    design = coordlab.load_design(preset, rounds=4, participants=size, matching_group=None)
    assert len(coordlab.check_learner(made(kind, preset), design)) == 1


# Each learner once, and EWA in each kind of game. test_family.py compiles humanlike.
COMPILED = [
    case
    for case in one_case_for_each(lambda kind, rules: (kind, kind is Ewa and type(rules.payoffs)))
    if case.values[0].name != "humanlike"
]


@pytest.mark.parametrize(("kind", "preset"), COMPILED)
def test_compiled_code_makes_the_moves_of_a_live_seat(kind, preset, monkeypatch):
    monkeypatch.setattr(engines, "PLAIN_SECONDS", 0)
    design = coordlab.load_design(preset, rounds=30, blocks=2)
    assert len(coordlab.check_learner(made(kind, preset), design)) == 1


@pytest.mark.parametrize(
    ("kind", "preset"), one_case_for_each(lambda kind, rules: (kind, type(rules.payoffs)))
)
def test_keeps_it_when_rematched_with_several_groups(kind, preset):
    size = min(RULES[preset].players, 3)
    design = coordlab.load_design(
        preset,
        matching="round",
        rounds=4,
        group_size=size,
        participants=2 * size,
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
