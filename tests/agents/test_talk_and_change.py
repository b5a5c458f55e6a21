"""The rules that the manual states for messages, beliefs, roles and blocks that carry on."""

import math
import statistics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import coordlab
from agents import LearnerError
from agents.forms.one_figure import decisive
from coordlab.loading.learners import new_agent
from tests.agents.seats import asked, ended

LED = coordlab.load_design("stag_hunt", messages="leader", beliefs=True)


def follower(learner, design=LED, seed=1):
    return new_agent(learner, design, seed, 2), design.rules.for_seat(2)


def after(learner, design, others):
    agent, game = follower(learner, design)
    agent.replay(ended(game._replace(round=n), game.highest, [a]) for n, a in enumerate(others, 1))
    return agent, game._replace(round=len(others) + 1)


@given(st.lists(st.integers(0, 6), min_size=2, max_size=9), st.integers(-1, 1))
def test_order_statistics_against_the_standard_library(actions, without):
    rest = [action for index, action in enumerate(actions) if index != without]
    names = "minimum", "median", "maximum"
    games = [coordlab.load_design("median_effort", statistic=name).rules for name in names]
    middle_two = statistics.median_low(rest), statistics.median_high(rest)
    found = [decisive(game, actions, without) for game in games]
    assert found == [(min(rest),) * 2, middle_two, (max(rest),) * 2]


@pytest.mark.parametrize("learner", ["fictitious", "ewa", "evolutionary"])
def test_a_message_draws_the_choice_and_the_belief_towards_it(learner):
    def stags(message):
        seats = [follower(learner, seed=seed) for seed in range(60)]
        assert {agent.answer(asked(game, "belief", [message])) for agent, game in seats} == {
            message
        }
        return sum(agent.answer(asked(game, "action", [message])) == 1 for agent, game in seats)

    assert stags(1) > stags(2) + 15


def test_ewa_weighs_a_message_as_a_round_of_forgone_payoffs():
    first = np.array([22.5, 37.5]) / 45
    stag, hare = (0.8 * first + 0.6 * np.array([45, 35]) / 45) / 1.5
    table = coordlab.simulate(LED, "ewa", rounds=1, runs=4000, seed=1)
    told_stag = table["action"][table["message"].shift() == 1]
    assert (told_stag == 1).mean() == pytest.approx(1 / (1 + math.exp(8 * (hare - stag))), abs=0.02)


@pytest.mark.parametrize("learner", ["pattern", "hmm_em_max", "random", "alternate"])
def test_a_learner_that_heeds_no_message_keeps_its_word_and_plays_as_without_talk(learner):
    talk = coordlab.simulate("battle_of_sexes", learner, seed=1, messages="intent", beliefs=True)
    silence = coordlab.simulate("battle_of_sexes", learner, seed=1)
    assert list(talk["message"]) == list(talk["action"]) == list(silence["action"])


@pytest.mark.parametrize("learner", ["fictitious", "ewa", "evolutionary", "humanlike"])
def test_chat_and_beliefs_change_no_choice(learner):
    asked = coordlab.simulate("van_huyck", learner, seed=1, messages="chat", beliefs=True)
    assert asked["action"].equals(coordlab.simulate("van_huyck", learner, seed=1)["action"])


@pytest.mark.parametrize(
    ("learner", "belief"), [("fictitious", 5), ("ewa", 2), ("evolutionary", 2)]
)
def test_beliefs_without_messages(learner, belief):
    agent, game = after(learner, coordlab.load_design("van_huyck", beliefs=True), [5, 3, 5, 2])
    assert agent.answer(asked(game, "belief")) == belief


def test_fictitious_play_knows_when_its_own_effort_is_the_median():
    design = coordlab.load_design("median_effort", group_size=3, feedback="all")
    agent, game = follower("fictitious", design)
    agent.learn(ended(game, 1, [2, 6]))
    assert agent.answer(asked(game._replace(round=2))) == 6


@pytest.mark.parametrize("learner", ["fictitious", "ewa", "evolutionary"])
def test_each_role_is_learnt_apart(learner):
    """Action 1 is dominant in seat 1 and action 2 in seat 2, and people change seats."""
    table = coordlab.simulate(
        "stag_hunt",
        learner,
        seed=1,
        rounds=30,
        payoffs=[[9, 9], [0, 0]],
        payoffs_2=[[0, 0], [9, 9]],
    ).query("round > 20")
    assert table.groupby("participant")["seat"].nunique().min() == 2
    assert (table["action"] == table["seat"]).mean() > 0.97


def test_a_learner_that_carries_on_keeps_its_past_and_values_it_by_the_new_payoffs():
    def second_opening(**block):
        table = coordlab.simulate(
            "van_huyck", ["fictitious", "constant:action=5"], group_size=2, runs=20, seed=1,
            feedback="all", blocks=[{"costs": 0.3}, block],
        )  # fmt: skip
        assert set(table.query("participant == 1 and block == 1 and round > 1")["action"]) == {1}
        return set(table.query("participant == 1 and block == 2 and round == 1")["action"])

    assert second_opening(regroup=False) == {5}
    assert len(second_opening()) > 3


def test_a_class_is_called_in_the_order_of_the_manual_and_is_kept_with_its_group():
    calls = []

    class Diary:
        def __init__(self, game):
            calls.append("new")

        def message(self, game, rng):
            return calls.append("message") or 1

        def hear(self, game, messages):
            calls.append(f"hear {messages}")

        def belief(self, game, rng):
            return calls.append("belief") or 1

        def choose(self, game, rng):
            return calls.append("choose") or 1

        def learn(self, game, own, others):
            calls.append(f"learn {others}")

    blocks = [{"messages": "intent", "beliefs": True}, {"regroup": False, "feedback": "none"}, {}]
    design = coordlab.load_design("chicken", participants=2, rounds=1, blocks=blocks)
    coordlab.simulate(design, [Diary, "constant:action=2"])
    assert calls[calls.index("message") :] == [
        "message", "hear [2]", "belief", "choose", "learn [2]",
        "choose", "learn []", "new", "choose", "learn [2]",
    ]  # fmt: skip


def test_a_class_with_choose_alone_is_asked_once_a_round_and_keeps_its_word():
    class Counter:
        asked = 0

        def choose(self, game, rng):
            self.asked += 1
            return self.asked

    table = coordlab.simulate("van_huyck", Counter, group_size=2, rounds=3, messages="intent")
    assert list(table["message"]) == list(table["action"]) == [1, 1, 2, 2, 3, 3]


def test_an_illegal_message_costs_that_round_alone():
    class Boaster:
        def message(self, game, rng):
            return 3 if game.round == 1 else 2

        def choose(self, game, rng):
            return 1

    agent, game = new_agent(Boaster, LED, 1, 1), LED.rules
    for stage in ("message", "action"):
        with pytest.raises(LearnerError, match="Boaster sent 3 in round 1"):
            agent.answer(asked(game, stage))
    agent.learn(ended(game, 1, [1]))
    assert agent.answer(asked(game._replace(round=2), "message")) == 2
