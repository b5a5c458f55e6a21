"""A seed makes the decisions that it made in release 0.1.0.

Commit 3f48308 wrote decisions.csv with `digest` below. Never write it again from later code.
"""

import csv
import hashlib
import json
from pathlib import Path

import pytest

import coordlab
from coordlab.loading.designs import from_signature, from_stored

with Path(__file__).with_name("decisions.csv").open(encoding="utf-8") as file:
    CASES = list(csv.DictReader(file))

PLAY = ["session", "block", "round", "group", "seat", "participant", "action", "payoff"]


class Follower:
    def choose(self, game, rng):
        if game.round > 1 and rng.random() < 0.7:
            return self.last
        return rng.choice(game.actions or [game.lowest, game.highest])

    def learn(self, game, own, others):
        self.last = min(others) if game.payoff(own, others) > game.constant else own


def played(case):
    agents = [Follower if name == "Follower" else name for name in case["agents"].split()]
    return coordlab.simulate(case["preset"], agents, runs=3, seed=2010, **json.loads(case["set"]))


def digest(table):
    numbers = table[PLAY + [name for name in ("cost", "minimum") if name in table]]
    text = (numbers.astype(float) + 1e-8).to_csv(float_format="%.6f", lineterminator="\n")
    return hashlib.sha256(text.encode()).hexdigest()[:12]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['design']}, {case['agents']}")
def test_a_seed_gives_the_released_decisions(case):
    assert digest(played(case)) == case["digest"]


@pytest.mark.parametrize("case", [case for case in CASES if case["agents"] == "ewa"])
def test_a_released_signature_means_what_it_did(case):
    design = coordlab.load_design(case["preset"], **json.loads(case["set"]))
    read = from_signature(case["design"])
    assert [getattr(read, key) for key in design.game_keys] == [
        getattr(design, key) for key in design.game_keys
    ]


def test_a_design_from_a_released_database_means_what_it_did():
    lines = Path(__file__).with_name("designs.jsonl").read_text("utf-8").splitlines()
    presets = list(dict.fromkeys(case["preset"] for case in CASES))
    assert [from_stored(json.loads(line)) for line in lines] == [
        coordlab.load_design(preset, seed=7, agent="humanlike") for preset in presets
    ]
