"""What people are told is what happens, in generated sessions on a real server.

`python -m tests.promises --help` shows how to check more seeds, or another installation.
"""

import pytest

from tests.promises.designs import block_settings, draw_design
from tests.promises.pages import stated
from tests.promises.trial import serving, verdicts
from tests.support.person import seated

# Between them, these few seeds draw every feature and put every promise to the test.
SEEDS = [4, 14, 20, 22, 24, 48, 198, 236, 1, 5, 17, 21, 227, 1001, 1003, 1010, 1024]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("promises"), SEEDS) as server_and_player:
        yield server_and_player


@pytest.mark.timeout(1200)
def test_every_promise_is_put_to_the_test_and_kept(served):
    _, play_seed = served
    checked = {seed: verdicts(play_seed(seed)) for seed in SEEDS}
    broken = [
        f"Seed {seed}, {promise}: {cases[0]}"
        for seed, found in checked.items()
        for promise, (_, cases) in found.items()
        if cases
    ]
    assert not broken, "\n".join(broken)
    tested = {promise for found in checked.values() for promise, (n, _) in found.items() if n}
    assert tested == checked[SEEDS[0]].keys()


def test_the_draws_of_those_who_stop_are_separate(served):
    """One leaver's draw may equal the others' by chance, so this needs many in one session."""
    server, _ = served
    people = seated(server.create("stag_hunt", 8, rounds=50, pay="random_round", seed=1).links)
    for person in people:
        person.choose(1)
    draws = {stated(person.stop().text, "Round # was drawn") for person in people}
    assert None not in draws and len(draws) > len(people) / 2


def test_the_seeds_draw_every_feature():
    blocks = [block for seed in SEEDS for block in block_settings(draw_design(seed))]
    features = {
        "game": ["min_effort", "battle_of_sexes", "matrix", "formula"],
        "statistic": ["minimum", "median", "maximum"],
        "continuous": [True],
        "paid": [False],
        "regroup": [False],
        "matching": ["block", "round", "perfect_stranger"],
        "block_order": ["random"],
        "wording": ["own"],
        "start": ["when_full"],
        "assign": ["matching_group"],
        "roles": ["random", "fixed"],
        "messages": ["none", "intent", "leader", "chat"],
        "beliefs": [True],
        "feedback": ["all", "minimum", "none", "payoff", "neighbours"],
        "pay": ["all", "random_round", "random_block"],
        "absent": ["agent", "wait", "end_group"],
    }
    for key, values in features.items():
        assert all(value in [block.get(key) for block in blocks] for value in values), key
    keys = ("matching_group", "continuation", "agent_seats", "treatments", "payoffs_2", "actions_2")
    for key in (*keys, "seats", "network"):
        assert any(key in block for block in blocks), key
    sizes = [{b["group_size"] for b in block_settings(draw_design(seed))} for seed in SEEDS]
    assert any(len(own) > 1 for own in sizes), "no groups merge"


def test_the_seeds_draw_every_kind_of_stage_and_draw():
    games = [
        b["rules"] for seed in SEEDS for b in block_settings(draw_design(seed)) if "rules" in b
    ]
    stages = [stage for rules in games for stage in rules.stages]
    draws = [draw for rules in games for draw in rules.draws]
    assert {stage.name for stage in stages} == {"offer", "vote", "action", "rating"}
    for kind in (stages, draws):
        assert {each.shown for each in kind} == {"before", "after", "never"}
        assert any(each.to for each in kind)
    assert all(any(getattr(stage, key) for stage in stages) for key in ("who", "when", "in_turn"))
    assert {draw.each for draw in draws} >= {"seat", "group"}
