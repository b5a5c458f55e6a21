"""Fits of games with draws, stages, roles and networks. They are too small to be compiled."""

import numpy as np
import pytest

import coordlab
from agents import engines
from coordlab.fitting.courses import courses
from coordlab.fitting.fit import GUESSING, REPEATING, fit
from coordlab.fitting.observed import observe
from coordlab.fitting.replay import choices, probabilities
from coordlab.loading.learners import resolve_learner
from coordlab.loading.parameter_files import file_text

MANAGER = {
    "participants": 3,
    "seats": ["Manager", "Worker", "Worker"],
    "actions": [0, 10, 40],
    "payoff": {"Manager": "(9 - bonus) * min(Worker)", "Worker": "bonus * min(Worker) - 3 * own"},
    "stages": [
        {"name": "bonus", "who": "Manager", "actions": [2, 4, 6, 8]},
        {"name": "action", "who": "Worker", "in_turn": True},
    ],
}
SIGNALS = {
    "participants": 3,
    "group_size": 3,
    "actions": {"Safe": 0, "Risky": 1},
    "payoff": "30 + round if own == 0 else state * (sum(group) >= 2)",
    "feedback": {"Risky": "sum(group)"},
    "draws": {
        "state": {"value": "uniform(10, 90)", "shown": "after"},
        "signal": {"value": "state + uniform(-10, 10)", "each": "seat"},
    },
}
OPTION = {
    "participants": 4,
    "group_size": 2,
    "matching": "round",
    "actions": [1, 2],
    "payoff": "3 * own * (own == other) if plays else 4",
    "stages": [
        {"name": "enter", "who": 1, "actions": [0, 1]},
        {"name": "action", "when": "enter == 1"},
    ],
}
RING = {
    "participants": 4,
    "group_size": 4,
    "network": "ring",
    "feedback": "neighbours",
    "actions": [1, 2, 3],
    "payoff": "2 * min(own, min(neighbours)) - own",
}
RECTANGLE = {"payoffs": [[4, 0, 1], [2, 3, 0]], "payoffs_2": [[1, 3], [4, 0], [2, 2]]}
SHUFFLED = {
    "participants": 8,
    "group_size": 2,
    "matching_group": 2,
    "block_order": "random",
    "blocks": [{"costs": 100}, {"costs": 900, "highest": 4}, {"costs": 500}],
}


@pytest.fixture(autouse=True)
def uncompiled(monkeypatch):
    monkeypatch.setattr(engines, "PLAIN_SECONDS", np.inf)


def played(settings, agent="humanlike", game="formula", runs=1, rounds=3):
    return coordlab.simulate(game, agent, seed=8, rounds=rounds, runs=runs, **settings)


def observed(table):
    return observe(table, 10**6, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("game", "agent", "settings"),
    [
        ("formula", "humanlike", MANAGER),
        ("formula", "humanlike", SIGNALS),
        ("formula", "humanlike", OPTION),
        ("formula", "ewa", RING),
        ("matrix", "ewa", RECTANGLE),
        ("min_effort", "humanlike", SHUFFLED),
    ],
)
def test_with_the_seats_own_random_draws_a_replay_repeats_every_answer(game, agent, settings):
    table = played(settings, agent, game)
    (condition,) = observed(table.sample(frac=1, random_state=0)).conditions
    (again,) = choices(resolve_learner(agent, condition.design), condition, 8, 1)
    assert len(again) == table.filter(["action", "bonus", "enter"]).count().sum()
    assert (again == condition.cells).all()


def test_each_types_probabilities_are_those_of_a_replay_of_its_own():
    (condition,) = observed(played(MANAGER, rounds=2)).conditions
    learner, types = resolve_learner("humanlike", condition.design), np.array([[0, -1.0], [0, 1.0]])
    together = probabilities(learner, condition, condition.cells, types)
    for traits, found in zip(types, together, strict=True):
        (expected,) = probabilities(learner, condition, condition.cells, traits[None])
        assert found == pytest.approx(expected)
    assert together[0] != pytest.approx(together[1], abs=0.01)


def test_a_draw_that_is_shown_afterwards_does_not_help_to_predict_its_own_round():
    table = played(SIGNALS, rounds=2)

    def predicted(**changes):
        last = table["round"] == 2
        changed = table.assign(**{key: table[key].mask(last, to) for key, to in changes.items()})
        (condition,) = observed(changed).conditions
        learner = resolve_learner("humanlike", condition.design)
        return probabilities(learner, condition, condition.cells, np.zeros((1, 2)))

    assert predicted(state=10) == pytest.approx(predicted(state=90))
    assert predicted(signal=10) != pytest.approx(predicted(signal=90), abs=0.05)


def test_each_stage_is_scored_among_its_own_answers():
    table = played(MANAGER, "constant:action=10", runs=4, rounds=5)
    result = fit(table, "random")
    found = result.comparison.set_index("learner")
    assert found.loc[GUESSING, "log_loss"] == pytest.approx((np.log(4) + 2 * np.log(3)) / 3)
    assert found.loc[REPEATING, "hits"] == pytest.approx(0.8 + 0.2 * (1 / 4 + 2 / 3) / 3)


def test_each_roles_stage_is_drawn():
    table = played(MANAGER, "random", runs=4)
    (course,) = courses(fit(table, "random"))
    means = course.by_round.query("learner == '(observed)'").groupby("series")["mean"].mean()
    expected = {"Manager's mean bonus": "bonus", "Worker's mean action": "action"}
    assert dict(means) == pytest.approx({name: table[key].mean() for name, key in expected.items()})


def test_the_stages_that_a_person_answered_before_a_takeover_are_theirs():
    table = played(OPTION, "constant:action=1", rounds=1).assign(source="human")
    table.loc[table["participant"] == table["participant"][0], ["source", "person_answered"]] = (
        "takeover",
        "enter",
    )
    (condition,) = observed(table).conditions
    theirs = condition.rows["source"] == "takeover"
    assert list(condition.counts[theirs]) == [True, False]
    assert condition.counts[~theirs].all()


def test_bad_data_and_learners_are_refused_by_name():
    with pytest.raises(coordlab.InputError, match="ewa cannot play"):
        fit(played(MANAGER, "random"), "ewa")
    with pytest.raises(coordlab.InputError, match="no signal"):
        fit(played(SIGNALS, "random").drop(columns="signal"), "random")


def test_the_default_agents_file_plays_as_the_fitted_learner(tmp_path):
    design = coordlab.load_design("formula", **MANAGER)
    fitted = resolve_learner("humanlike:later_response=3.25,worst_case=-0.2", design)
    (tmp_path / "agent.toml").write_text(file_text(fitted, design.game))
    assert resolve_learner(tmp_path / "agent.toml", design) == fitted
