import pickle

import numpy as np
import pytest

import coordlab
from agents import Agent, LearnerError
from agents.custom import Custom
from coordlab.policies.workers import packed
from tests.agents.seats import asked, ended

GAME = coordlab.load_design("min_effort", rounds=6).rules


class Counter:
    """Plays the number of times that it has been asked, and fails where it is told to."""

    def __init__(self, game, choose_fails=0, learn_fails=0, move=None):
        self.asked, self.choose_fails, self.learn_fails = 0, choose_fails, learn_fails
        self.move = move

    def choose(self, game, rng):
        self.asked += 1
        if game.round != self.choose_fails:
            return self.asked
        if self.move is None:
            raise KeyError("oops")
        return self.move

    def learn(self, game, own, others):
        if game.round == self.learn_fails:
            raise SystemExit("oops")


def counter(**options):
    return Custom(cls=Counter, options=tuple(options.items()))


def outcome(agent, round, block=1):
    try:
        return agent.answer(asked(GAME._replace(round=round, block=block)))
    except LearnerError:
        return None


def live(learner):
    agent, outcomes = Agent(learner, 1, 1), []
    for round in range(1, 7):
        outcome(agent, round)  # a page may ask twice
        outcomes.append(outcome(agent, round))
        agent.learn(ended(GAME._replace(round=round), 1, [1]))
    return outcomes


def after_a_restart(learner, round):
    agent = Agent(learner, 1, 1)
    for past in range(1, round):
        agent.learn(ended(GAME._replace(round=past), 1, [1]))
    return outcome(agent, round)


@pytest.mark.parametrize(
    ("learner", "expected"),
    [
        (counter(choose_fails=1), [None, 2, 3, 4, 5, 6]),
        (counter(choose_fails=3), [1, 2, None, 4, 5, 6]),
        (counter(learn_fails=3), [1, 2, 3, None, 4, 5]),
        *[
            (counter(choose_fails=2, move=move), [1, None, 3, 4, 5, 6])
            for move in (0, 8, 2.5, "3", [3], np.nan, np.inf, 10**400)
        ],
    ],
)
def test_a_failure_costs_one_round_live_and_in_a_replay(learner, expected):
    assert live(learner) == expected
    assert [after_a_restart(learner, round) for round in range(1, 7)] == expected


def test_a_failure_to_learn_does_not_reach_the_next_block():
    agent = Agent(counter(learn_fails=6), 1, 1)
    for round in range(1, 7):
        agent.learn(ended(GAME._replace(round=round), 1, [1]))
    assert outcome(agent, 1, block=2) == 1


def test_a_failure_names_the_class_the_round_and_the_line():
    with pytest.raises(LearnerError, match=r"Counter.*round 1: KeyError.*test_custom.py, line \d+"):
        Agent(counter(choose_fails=1), 1, 1).answer(asked(GAME))


def test_a_class_is_told_of_every_round_in_the_games_own_numbers():
    heard = []

    class Listener:
        def choose(self, game, rng):
            return 5

        def learn(self, game, own, others):
            heard.append(repr((game.round, own, others)))

    line_up = [Listener, "constant:action=2", "constant:action=3"]
    for feedback in ("minimum", "all"):
        coordlab.simulate("van_huyck", line_up, group_size=3, rounds=2, feedback=feedback)
    assert heard == ["(1, 5, [2])", "(2, 5, [2])", "(1, 5, [2, 3])", "(2, 5, [2, 3])"]


def test_a_failure_keeps_its_line_when_the_class_was_sent_to_another_process():
    class Broken:
        def choose(self, game, rng):
            return {}["key"]

    Broken.choose = pickle.loads(packed(Broken.choose))
    with pytest.raises(LearnerError, match=r"KeyError.*test_custom.py, line \d+"):
        Agent(Custom(cls=Broken), 1, 1).answer(asked(GAME))
