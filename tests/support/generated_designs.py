"""Hypothesis strategies for small designs of every game, with every option."""

import random

from hypothesis import strategies as st

from coordlab import load_design
from tests.support import formula_games
from tests.support.design_text import file_settings

_POINTS = st.integers(-20, 60).map(lambda quarters: quarters / 4)
_POSITIVE = st.integers(1, 40).map(lambda tenths: tenths / 10)


def _some(**options):
    return st.fixed_dictionaries({}, optional=options)


def _table(size):
    row = st.lists(_POINTS, min_size=size, max_size=size)
    return st.lists(row, min_size=size, max_size=size)


@st.composite
def _games(draw):
    """A preset, its changes, the group sizes that suit it, and a strategy for payoffs."""
    preset = draw(st.sampled_from(["min_effort", "min_effort", "battle_of_sexes", "chicken"]))
    if preset == "chicken":
        size = draw(st.integers(2, 4))
        label = st.text("ab '\"<,=é", min_size=1, max_size=27).map("x{}x".format)
        labels = st.lists(label, min_size=size, max_size=size, unique=True)
        own = {"payoffs": draw(_table(size))} | draw(_some(actions=labels))
        return preset, own, [2], _some(payoffs=_table(size), payoffs_2=_table(size))
    continuous = draw(st.booleans())
    if preset == "battle_of_sexes":
        payoffs = _some(b=st.floats(0, 1)) if continuous else _some(high=st.integers(1, 9))
        return preset, {"continuous": continuous}, [2], payoffs
    statistic = draw(st.sampled_from(["minimum", "median", "maximum"]))
    own = {"statistic": statistic, "continuous": continuous, "lowest": draw(st.integers(-2, 3))}
    payoffs = _some(
        benefit=_POSITIVE, constant=_POINTS, penalty=_POSITIVE,
        costs=st.lists(_POSITIVE, min_size=1, max_size=3),
    )  # fmt: skip
    return preset, own, [3] if statistic == "median" else [2, 3, 6], payoffs


@st.composite
def designs(draw):
    """Designs of the games that need no formula."""
    preset, settings, sizes, payoffs = draw(_games())
    stages = _some(
        feedback=st.sampled_from(["all", "none"]),
        messages=st.sampled_from(["intent", "leader", "chat"]),
        beliefs=st.booleans(),
    )
    size = draw(st.sampled_from(sizes))
    settings |= {"participants": draw(st.sampled_from([6, 12])), "group_size": size, "rounds": 2}
    settings |= draw(payoffs) | draw(stages)
    settings |= draw(
        _some(
            matching=st.just("round"), matching_group=st.just(6), roles=st.just("fixed"),
            continuation=st.just(0.4), pay=st.just("random_block"), history=st.just(True),
            belief_prize=_POSITIVE, agent_placement=st.just("spread"),
        )
    )  # fmt: skip
    if "continuation" not in settings:
        settings |= draw(_some(pay=st.just("random_round")))
    blocks = []
    for _ in range(draw(st.integers(0, 3))):
        block = draw(payoffs) | draw(stages)
        block |= draw(_some(rounds=st.integers(1, 3), regroup=st.just(False)))
        kept = blocks and "regroup" in block
        fitting = [other for other in sizes if other % size == 0 or not kept]
        size = block["group_size"] = size if "roles" in settings else draw(st.sampled_from(fitting))
        blocks.append(block)
    for block in blocks[:-1]:
        block |= draw(_some(paid=st.just(False)))
    # In two steps, since a change that every block overrides is refused.
    return load_design(load_design(preset, **settings), blocks=blocks or draw(st.integers(1, 2)))


def formula_designs():
    """Each design comes with its blocks' `Rules` in plain Python, by the block's listed number."""
    return st.integers(0, 10**6).map(formula_design)


def formula_design(seed):
    settings = formula_games.draw_study(random.Random(seed))
    rules = [block.get("rules", settings["rules"]) for block in settings["blocks"]]
    return load_design("formula", **file_settings(settings)), dict(enumerate(rules, 1))


def all_designs():
    return designs() | formula_designs().map(lambda design_and_rules: design_and_rules[0])
