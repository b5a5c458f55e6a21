"""What people are told is what happens, in generated sessions on a real server.

`python -m tests.promises --help` shows how to check more seeds, or another installation.
"""

import pytest

from tests.promises.designs import block_settings, draw_design
from tests.promises.pages import stated
from tests.promises.trial import serving, verdicts
from tests.support.person import seated

SEEDS = range(28)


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
        "game": ["min_effort", "battle_of_sexes", "matrix"],
        "statistic": ["minimum", "median", "maximum"],
        "continuous": [True],
        "paid": [False],
        "regroup": [False],
        "matching": ["block", "round"],
        "roles": ["random", "fixed"],
        "messages": ["none", "intent", "leader", "chat"],
        "beliefs": [True],
        "feedback": ["all", "minimum", "none"],
        "pay": ["all", "random_round", "random_block"],
        "absent": ["agent", "wait", "end_group"],
    }
    for key, values in features.items():
        assert set(values) <= {block.get(key) for block in blocks}, key
    for key in ("matching_group", "continuation", "agent_seats", "treatments", "payoffs_2"):
        assert any(key in block for block in blocks), key
    sizes = [{b["group_size"] for b in block_settings(draw_design(seed))} for seed in SEEDS]
    assert any(len(own) > 1 for own in sizes), "no groups merge"
