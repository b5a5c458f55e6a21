"""Perfect strangers, matching by block and a random order of blocks: what is accepted."""

import pytest

from coordlab import load_design
from coordlab.errors import InputError

STRANGERS = {"matching": "perfect_stranger", "participants": 6}
PRACTICE = {"paid": False}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (STRANGERS | {"rounds": 6}, "can meet only 5. Try participants = 8, or rounds = 5."),
        (STRANGERS | {"rounds": 4, "roles": "fixed"}, "only 3. Try participants = 8, or rounds"),
        (STRANGERS | {"rounds": 3, "blocks": 2}, "6 rounds in 2 blocks.*rounds = 2 in each block"),
        (STRANGERS | {"rounds": 1, "continuation": 0.1}, "up to 100 rounds under continuation"),
        (
            STRANGERS | {"participants": 8, "matching_group": 4, "rounds": 5},
            "Try matching_group = 6 with participants = 12, or rounds = 3.",
        ),
        ({"block_order": "random", "blocks": [{}, {"regroup": False}]}, "any block may come"),
        ({"block_order": "random", "blocks": [{}, PRACTICE, {}]}, "listing this block first"),
        (
            {"blocks": [{"matching": "round"}, {"matching": "block", "regroup": False}]},
            "that block has new groups in every round",
        ),
    ],
)
def test_what_cannot_be_played_is_refused_with_a_value_that_works(settings, message):
    with pytest.raises(InputError, match=message):
        load_design("stag_hunt", **settings)


def test_perfect_strangers_are_pairs():
    with pytest.raises(InputError, match="draws pairs, but group_size = 3"):
        load_design("min_effort", **STRANGERS, group_size=3, blocks=1, rounds=1)


def test_only_the_blocks_of_perfect_strangers_use_up_partners():
    blocks = [{"rounds": 2}, {"matching": "block", "rounds": 9}, {"rounds": 3}]
    design = load_design("stag_hunt", **STRANGERS, blocks=blocks)
    assert [block.game.rematched for block in design.each_block] == [True, False, True]
    assert (design.perfect_stranger_rounds, design.seats_for_perfect_strangers) == (5, 6)


def test_a_shuffled_block_differs_from_whatever_may_come_before_it():
    blocks = [PRACTICE, {}, {"feedback": "none"}]
    design = load_design("stag_hunt", block_order="random", blocks=blocks)
    assert [block.shuffled for block in design.each_block] == [False, True, True]
    assert [block.changed for block in design.each_block] == [(), ("feedback",), ("feedback",)]
