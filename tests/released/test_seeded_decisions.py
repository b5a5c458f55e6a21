"""A seed makes the decisions that it made in each earlier release."""

import json

import pytest

import coordlab
from agents.earlier_forms import as_meant_before
from coordlab.loading.designs import from_signature, from_stored
from tests.support.released import RELEASED, digest, frozen_rows, frozen_text

FIRST, SECOND = frozen_rows("0.1.0/decisions.csv"), frozen_rows("0.2.0/decisions.csv")


class Follower:
    def choose(self, game, rng):
        if game.round > 1 and rng.random() < 0.7:
            return self.last
        return rng.choice(game.actions or [game.lowest, game.highest])

    def learn(self, game, own, others):
        others = others or [own]
        self.last = min(others) if game.payoff(own, others) > game.constant else own


def in_0_2_0(name):
    """A file of that release, or else the name of a preset or a learner."""
    folder = RELEASED / "0.2.0" / ("" if "/" in name else "designs")
    return str(folder / name) if name.endswith(".toml") else name


def agents_of(case, design):
    names = (as_meant_before(name, design.games) for name in case["agents"].split())
    return [Follower if name == "Follower" else in_0_2_0(name) for name in names]


def name_of(case):
    return f"{case['design']}, {case['agents']}"


def assert_same_game(read, design):
    keys = design.game_keys
    assert [getattr(read, key) for key in keys] == [getattr(design, key) for key in keys]


@pytest.mark.parametrize("case", FIRST, ids=name_of)
def test_a_seed_gives_the_decisions_of_0_1_0(case):
    design = coordlab.load_design(case["preset"], **json.loads(case["set"]))
    played = coordlab.simulate(design, agents_of(case, design), runs=3, seed=2010)
    assert digest(played, "0.1.0") == case["digest"]


@pytest.mark.parametrize("case", SECOND, ids=name_of)
def test_a_seed_gives_the_decisions_of_0_2_0(case):
    design = coordlab.load_design(in_0_2_0(case["design"]))
    played = coordlab.simulate(design, agents_of(case, design), runs=3, seed=2020, workers=1)
    assert digest(played, "0.2.0") == case["digest"]


@pytest.mark.parametrize("case", [case for case in FIRST if case["agents"] == "ewa"], ids=name_of)
def test_a_design_column_of_0_1_0_means_what_it_did(case):
    design = coordlab.load_design(case["preset"], **json.loads(case["set"]))
    assert_same_game(from_signature(case["design"]), design)


@pytest.mark.parametrize("case", [case for case in SECOND if case["signature"]], ids=name_of)
def test_a_design_column_of_0_2_0_plays_as_its_design_did(case):
    design = coordlab.load_design(in_0_2_0(case["design"]))
    first_arm = design.arm(next(iter(design.treatments), ""))
    read, stated = (
        coordlab.simulate(source, "ewa", seed=2020)
        for source in (from_signature(case["signature"]), first_arm)
    )
    assert digest(read, "0.2.0") == digest(stated, "0.2.0")


def test_a_design_from_a_database_of_0_1_0_means_what_it_did():
    lines = frozen_text("0.1.0/designs.jsonl").splitlines()
    presets = list(dict.fromkeys(case["preset"] for case in FIRST))
    assert [from_stored(json.loads(line)) for line in lines] == [
        coordlab.load_design(preset, seed=7, agent="humanlike") for preset in presets
    ]
