"""Language models and researchers' classes in games of several stages."""

import json
from pathlib import Path

import pandas as pd

import coordlab
from tests.support.model_server import prompt_of
from tests.support.offline_session import OfflineSession

DESIGN = """
game = "formula"
participants = 2
rounds = 2
seats = ["Boss", "Clerk"]
actions = {Rest = 0, Work = 1}
payoff = "offer * sum(Clerk) + 2 * sum(group.tip)"
draws.luck = {value = "uniform(700000, 800000)", shown = "never", decimals = 0}
draws.hint = {value = "uniform(500000, 600000)", to = "Boss", decimals = 0}
stages = [
    {name = "offer", who = "Boss", actions = [310, 470]},
    {name = "action", who = "Clerk"},
    {name = "tip", who = "Boss", actions = [1, 2]},
]
"""


class Follower:
    """As the clerk, it works only for the higher offer. As the boss, it offers each in turn."""

    def __init__(self, game):
        pass

    def choose(self, game, rng):
        if game.stage == "action":
            return int(game.shown["offer"][1] == 470)
        return game.actions[game.round % 2]


def test_a_model_answers_each_stage_of_its_seat_and_reads_nothing_hidden(model):
    Path("office.toml").write_text(DESIGN)
    played = coordlab.simulate("office.toml", "llm:model=tiny", seed=1)
    calls = pd.read_json("llm_calls.jsonl", lines=True, dtype=False).query("stage != 'quiz'")
    asked = calls.merge(played, on=["participant", "round"])
    assert sorted(zip(asked["role"], asked["stage"], strict=True)) == sorted(
        [("Boss", "offer"), ("Clerk", "action"), ("Boss", "tip")] * 2
    )
    for call in asked.to_dict("records"):
        answer = json.loads(call["answer"])[call["stage"]]
        assert {"Rest": 0, "Work": 1}.get(answer, answer) == call[call["stage"]]
        prompt = prompt_of({"messages": json.loads(call["prompt"])}).replace(",", "")
        assert f"{call['luck']:.0f}" not in prompt
        assert (f"{call['hint']:.0f}" in prompt) == (call["role"] == "Boss")


def test_a_class_answers_each_stage_live_as_in_the_simulator(tmp_path):
    design, agent = tmp_path / "office.toml", "tests.policies.test_stages:Follower"
    design.write_text(DESIGN)
    session = OfflineSession(design, agent=agent, agent_seats=2)
    session.wait(0)
    boss, clerk = (session.play.board.moves[n] for n in session.play.board.members(1, 0))
    assert [move.answers for move in boss] == [{"offer": 470, "tip": 2}, {"offer": 310, "tip": 1}]
    assert [move.action for move in clerk] == [1, 0]
    simulated = coordlab.simulate(design, Follower, seed=5, workers=1).query("role == 'Clerk'")
    assert simulated["payoff"].tolist() == [move.points for move in clerk] == [474, 2]
