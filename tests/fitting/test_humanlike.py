import numpy as np
import pytest

import coordlab
from agents import Agent, learner_for
from coordlab.fitting import moments
from coordlab.fitting.calibration import STARTS, calibrate
from coordlab.fitting.comparison import anchors, errors
from coordlab.fitting.studies import HAWKINS_GOLDSTONE, STUDIES
from coordlab.fitting.trust import outside_calibration
from coordlab.learners import resolve_learner

EVERY_STUDY = [study for studies in STUDIES.values() for study in studies]


def late_effort(preset="van_huyck", **settings):
    table = coordlab.simulate(preset, "humanlike", runs=300, seed=2, **settings)
    return table.loc[table["round"] > 7, "action"].mean()


@pytest.mark.parametrize("study", EVERY_STUDY, ids=lambda study: study.name)
def test_the_shipped_agents_meet_their_targets_on_another_seed(study):
    table = errors(study, learner_for("humanlike", study.design.rules), seed=77, moves=400_000)
    targeted = table.dropna(subset="target")
    assert len(targeted) and (targeted["error"] < targeted["target"]).all(), targeted

    spreads = table[table["figure"].str.contains("between|spread of late")]
    ours, theirs = np.concatenate(list(spreads["agents"])), np.concatenate(list(spreads["people"]))
    # Van Huyck et al.'s seven groups all end near the floor, so their spread is tiny.
    assert ours == pytest.approx(theirs, rel=0.35, abs=0.2 * (study.design.group_size > 10))


def test_results_known_in_words_hold():
    found = {}
    for game, (study, *_) in STUDIES.items():
        found |= anchors(game, learner_for("humanlike", study.design.rules), 77, 200_000)
    assert found["fixed pairs that end at the top effort"] > 0.75
    assert found["rise of rematched pairs at cost 0.25"] > 0.05
    assert found["late effort of rematched pairs at cost 0.75"] < 0.4
    assert found["late rounds yielded to a partner who never yields"] < 0.5
    assert found["late rounds coordinated with a partner who alternates"] > 0.8


@pytest.mark.parametrize("feedback", ["minimum", "all"])
def test_effort_falls_with_group_size_and_cost(feedback):
    by_size = [late_effort(group_size=size, feedback=feedback) for size in (2, 3, 4, 6, 9, 16)]
    by_cost = [late_effort(group_size=4, costs=cost, feedback=feedback) for cost in (0, 0.1, 0.19)]
    assert (np.diff(by_size) < 0).all() and (np.diff(by_cost) < 0).all()


def test_a_slip_does_not_lower_a_pair_for_good():
    table = coordlab.simulate("min_effort_continuous", "humanlike", runs=200, seed=1, group_size=2)
    assert table.loc[table["round"] == 100, "action"].mean() > 0.8


@pytest.mark.parametrize("agent", ["humanlike", "ewa"])
@pytest.mark.parametrize(
    ("preset", "rescaled"),
    [
        ("van_huyck", {"benefit": 200, "costs": 100, "constant": -7}),
        ("battle_of_sexes", {"high": 30, "low": 20, "miss": 10}),
    ],
)
def test_the_currency_changes_nothing(agent, preset, rescaled):
    plain = coordlab.simulate(preset, agent, runs=20, seed=3)
    other = coordlab.simulate(preset, agent, runs=20, seed=3, **rescaled)
    assert plain["action"].equals(other["action"])


def next_move(design, history, block, round):
    """The mean move of stand-ins who were shown one person's (own, other) rounds of block 1."""
    game, moves = design.rules, []
    for participant in range(1, 201):
        agent = Agent(learner_for("humanlike", game), 5, participant)
        for past, (own, other) in enumerate(history, 1):
            agent.learn(game._replace(round=past), own, [other])
        moves.append(agent.choose(game._replace(block=block, round=round)))
    return np.mean(moves)


def test_a_takeover_takes_after_its_person():
    design = coordlab.load_design("min_effort", costs=500)
    bold, timid = [(7, 2)] * 4, [(2, 2)] * 4
    assert next_move(design, bold, 1, 5) > next_move(design, timid, 1, 5) + 1.5
    assert next_move(design, bold, 2, 1) > next_move(design, timid, 2, 1) + 3


def test_how_a_block_ended_carries_over():
    design = coordlab.load_design("min_effort", costs=500)
    rose, fell = ([(4, 4)] + [(end, end)] * 14 for end in (7, 1))
    assert next_move(design, rose, 2, 1) > next_move(design, fell, 2, 1)


def test_a_takeover_keeps_its_persons_turns():
    design, turns = coordlab.load_design("battle_of_sexes"), [(1, 1), (2, 2)] * 5
    assert next_move(design, turns, 1, 11) < 1.2
    assert next_move(design, turns[:-1], 1, 10) > 1.8


def test_calibration_is_seeded_and_closes_in():
    def miss(learner):
        return errors(HAWKINS_GOLDSTONE, learner, 9, 100_000).dropna()["error"].sum()

    start, first, again = (
        calibrate(STARTS["battle_of_sexes"], [HAWKINS_GOLDSTONE], 4, steps, 10_000)
        for steps in (0, 9, 9)
    )
    assert first == again
    assert miss(first) < miss(start) / 2


def test_battle_figures_of_three_plain_pairs():
    turns = np.tile([[1, 1], [2, 2]], (30, 1))
    pairs = np.array([turns, np.full((60, 2), 2), np.tile([2, 1], (60, 1))])
    figures = moments.battle(moments.Play(pairs, None, None))
    assert figures["coordination by tens of rounds"] == pytest.approx([2 / 3] * 6)
    assert figures["alternation and same-winner shares"] == pytest.approx([1 / 3, 1 / 3])
    assert figures["first move is one's favourite"] == pytest.approx(4 / 6)
    assert figures["one seat's lead in wins"] == pytest.approx(1 / 3)


@pytest.mark.parametrize("study", EVERY_STUDY, ids=lambda study: study.name)
def test_a_study_lies_inside_the_calibration(study):
    assert outside_calibration(resolve_learner("", study.design), study.design) == []


@pytest.mark.parametrize(
    ("preset", "settings", "word"),
    [
        ("min_effort", {"group_size": 2}, "2 seats"),
        ("min_effort", {"feedback": "all"}, "every effort"),
        ("min_effort", {"rounds": 40}, "40 rounds"),
        ("min_effort", {"costs": 1200}, "1.2"),
        ("min_effort", {"matching": "round"}, "every round"),
        ("van_huyck", {"costs": 0.04}, "smaller groups"),
        ("van_huyck", {"blocks": 9}, "9 blocks"),
        ("van_huyck", {"messages": "intent"}, "messages"),
        ("battle_of_sexes", {"high": 4}, "4 and 1"),
    ],
)
def test_one_step_outside_it_is_named(preset, settings, word):
    design = coordlab.load_design(preset, **settings)
    (sentence,) = outside_calibration(resolve_learner("", design), design)
    assert word in sentence
