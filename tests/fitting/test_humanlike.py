import numpy as np
import pytest

import coordlab
from agents import Agent, learner_for
from agents.humanlike_battle import HumanlikeBattle
from agents.humanlike_effort import HumanlikeEffort
from agents.rounds import Round
from coordlab.fitting import moments
from coordlab.fitting.calibration import calibrate, uninformed
from coordlab.fitting.comparison import ANCHORS, anchors, errors
from coordlab.fitting.studies import EVERY_STUDY, HAWKINS_GOLDSTONE
from coordlab.fitting.trust import agents_error, outside_calibration
from coordlab.loading.learners import resolve_learner

# Each stands in docs/humanlike.md. The day that one is met, its test says so.
MISSED = {
    "late effort, pairs less threes": "0.16, where the aim is 0.18 or more",
    "late rounds yielded to a partner who never yields": "0.46, where the aim is 0.45 or less",
}


def late_effort(preset="van_huyck", **settings):
    table = coordlab.simulate(preset, "humanlike", runs=300, seed=2, **settings)
    return table.loc[table["round"] > 7, "action"].mean()


@pytest.mark.parametrize("study", EVERY_STUDY, ids=lambda study: study.name)
def test_the_shipped_agents_meet_their_targets_on_another_seed(study):
    table = errors(study, learner_for("humanlike", study.design.rules), seed=77, moves=400_000)
    targeted = table.dropna(subset="target")
    assert len(targeted) and (targeted["error"] < targeted["target"]).all(), targeted

    spreads = {name: figure for name, figure in study.figures.items() if figure.units}
    assert spreads
    for name, figure in spreads.items():
        (low, high), ours = figure.interval(), table.set_index("figure").loc[name, "agents"]
        assert ((low <= ours) & (ours <= high)).all(), name


@pytest.fixture(scope="module")
def found():
    return anchors(HumanlikeEffort(), 77, 3_000_000) | anchors(HumanlikeBattle(), 77, 3_000_000)


@pytest.mark.parametrize(
    "anchor",
    [
        pytest.param(name, marks=pytest.mark.xfail(reason=MISSED[name], strict=True))
        if name in MISSED
        else name
        for name in ANCHORS
    ],
)
def test_a_result_known_in_words_holds(found, anchor):
    low, high = ANCHORS[anchor]
    assert low <= found[anchor] <= high


@pytest.mark.parametrize(
    ("preset", "outcome"),
    [("van_huyck", "late_effort"), ("median_effort", "late_effort"), ("stag_hunt", "share_1")],
)
def test_a_plan_has_an_error_to_carry(preset, outcome):
    design = coordlab.load_design(preset)
    assert agents_error(resolve_learner("", design), outcome, [design]).of_a_difference > 1


def test_the_general_variant_takes_turns_only_where_turns_pay():
    def changes_of_winner(payoffs):
        table = coordlab.simulate("chicken", runs=100, seed=1, payoffs=payoffs)
        pairs = table.sort_values(["session", "block", "group", "seat", "round"])["action"]
        moves = pairs.to_numpy().reshape(-1, 2, 50)
        lead = moves[:, 0] - moves[:, 1]
        return np.mean(lead[:, 1:] * lead[:, :-1] < 0)

    assert changes_of_winner([[0, 6], [2, 0]]) > 0.1
    assert changes_of_winner([[0, 6], [2, 5]]) < 0.03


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
        ("chicken", {"payoffs": [[1, 6], [2, 5]]}),
    ],
)
def test_the_currency_changes_nothing(agent, preset, rescaled):
    plain = coordlab.simulate(preset, agent, runs=20, seed=3)
    other = coordlab.simulate(preset, agent, runs=20, seed=3, **rescaled)
    assert plain["action"].equals(other["action"])


def next_move(design, history, block, round):
    """The mean move of stand-ins who were shown one person's (own, other) rounds of block 1."""
    game, moves, seen = design.rules, [], []
    for past, (own, other) in enumerate(history, 1):
        played = Round(game._replace(round=past))
        for seat in range(1, game.players + 1):
            played.put("action", seat, own if seat == 1 else other)
        played.settle()
        seen.append(played.seen_by(1))
    for participant in range(1, 201):
        agent = Agent(learner_for("humanlike", game), 5, participant, sizes=design.sizes)
        agent.replay(seen)
        moves.append(agent.answer(Round(game._replace(block=block, round=round)).question(1)))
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
        return errors(HAWKINS_GOLDSTONE, learner, 9, 100_000).dropna(subset="target")["error"].sum()

    start, first, again = (
        calibrate(uninformed(HumanlikeBattle()), [HAWKINS_GOLDSTONE], 4, steps, 10_000)
        for steps in (0, 15, 15)
    )
    assert first == again
    assert miss(first) < miss(start) / 2


def test_battle_figures_of_three_plain_pairs():
    turns = np.tile([[1, 1], [2, 2]], (30, 1))
    pairs = np.array([turns, np.full((60, 2), 2), np.tile([2, 1], (60, 1))])
    figures = moments.battle(moments.Play(pairs, *[None] * 4))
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
        ("van_huyck", {"messages": "leader"}, "messages"),
        ("battle_of_sexes", {"high": 4}, "4 and 1"),
    ],
)
def test_one_step_outside_it_is_named(preset, settings, word):
    design = coordlab.load_design(preset, **settings)
    (sentence,) = outside_calibration(resolve_learner("", design), design)
    assert word in sentence
