import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.definitions import Actions
from agents.spelling import nearest
from coordlab import InputError, load_design
from coordlab.games.formula import Formula, names, values
from coordlab.lab.configs import session_config
from coordlab.loading.designs import from_signature, from_stored, parse_settings, signature, stored
from coordlab.play.columns import MEANINGS
from coordlab.sweeps.grid import cross

ENTRY = {
    "group_size": 4,
    "actions": {"Out": 0, "Enter": 1},
    "payoff": "base + own * (N - sum(group))",
    "parameters": {"base": 10, "N": 2},
}
TEAM = {"seats": ["Manager", "Worker", "Worker"]}


def entry(**changes):
    return load_design("formula", **ENTRY | changes)


def from_text(tmp_path, text):
    (file := tmp_path / "study.toml").write_text(text, "utf-8")
    return load_design(file)


@pytest.mark.parametrize(
    ("keys", "wanted"),
    [
        ({"actions": [20, 0, 10]}, Actions(0, 20, (0, 10, 20))),
        ({"actions": "0, 10, 20"}, Actions(0, 20, (0, 10, 20))),
        ({"actions": ["0", "10"]}, Actions(0, 10, (0, 10))),
        ({"actions": ["Up", "Down"]}, Actions(1, 2, (1, 2), ("Up", "Down"), ordered=False)),
        ({"actions": {"In": 5, "Out": -1}}, Actions(-1, 5, (-1, 5), ("Out", "In"))),
        ({"lowest": 0, "highest": 0.4, "step": 0.1}, Actions(0, 0.4, (0, 0.1, 0.2, 0.3, 0.4))),
        ({"lowest": 1, "highest": 3}, Actions(1, 3, (1, 2, 3))),
        ({"lowest": 1, "highest": 3, "continuous": True}, Actions(1, 3)),
    ],
)
def test_each_way_to_state_the_actions_replaces_the_one_before(keys, wanted):
    for before in (entry(), load_design(entry(), lowest=0, highest=2, continuous=True)):
        if before.continuous and "lowest" in keys and not {"step", "continuous"} & keys.keys():
            continue  # a new range alone stays continuous
        assert load_design(before, **keys).lower().stages[0].actions == wanted


@pytest.mark.parametrize(
    ("network", "size", "first", "last"),
    [
        ("Ring", 5, (2, 5), (1, 4)),
        ("ring", 2, (2,), (1,)),
        ("star", 4, (2, 3, 4), (1,)),
        ("lattice", 16, (2, 4, 5, 13), (4, 12, 13, 15)),
        ("[[3, 2], [1], [2]]", 3, (2, 3), (2,)),
    ],
)
def test_networks(network, size, first, last):
    neighbours = entry(network=network, group_size=size).lower().neighbours
    assert (len(neighbours), neighbours[0], neighbours[-1]) == (size, first, last)


def test_a_change_to_one_parameter_keeps_the_rest(tmp_path):
    design = from_text(
        tmp_path,
        """
        game = "formula"
        seats = ["Manager", "Worker", "Worker"]
        actions = [0, 1]
        payoff = {Manager = "N", Worker = "n + price[seat]"}
        parameters = {N = 1, n = 2, price = [1, 2, 3]}
        [treatments.a]
        blocks = [{}, {parameters.n = 20}]
        [treatments.b]
        parameters.N = 10
        payoff.Manager = "2 * N"
        """,
    )
    design = load_design(design, **parse_settings(["Parameters.price=4, 5, 6"]))
    blocks = [block.design for arm in design.arms.values() for block in arm.each_block]
    assert [(own.parameters["N"], own.parameters["n"]) for own in blocks] == [
        (1, 2), (1, 20), (10, 2),
    ]  # fmt: skip
    assert {own.parameters["price"] for own in blocks} == {(4, 5, 6)}
    assert blocks[-1].payoff == {"Manager": "2 * N", "Worker": "n + price[seat]"}
    assert (design.group_size, design.participants) == (3, 3)


def test_a_sweep_varies_a_number_a_list_and_a_formula():
    design = entry(parameters={"base": [1, 2], "N": 2}, payoff="base[1] + N")
    vary = {"parameters.N": "4,5", "parameters.base": "[1,2],[3,4]", "payoff": "N, max(own, N)"}
    cells = cross(design, ["random"], vary, inner_state=False)
    last = cells[-1].simulation.design
    assert len(cells) == 8
    assert (last.parameters, last.payoff) == ({"base": (3, 4), "N": 5}, "max(own, N)")


def test_the_web_form_has_a_field_for_each_parameter(tmp_path):
    (file := tmp_path / "entry.toml").write_text(
        'game = "formula"\nactions = [0, 1]\npayoff = "N * own"\nparameters.N = 2'
    )
    config = session_config(file, **{"parameters.N": 3})
    assert config["parameters.N"] == 3
    assert from_stored(config["design"]).parameters == {"N": 3}


def test_a_formula_may_have_several_lines_and_comments():
    typed = "base  # for coming\n  + own * (N - sum(group))\n"
    assert entry(payoff=typed) == entry()


def test_an_accent_reads_the_same_however_it_was_encoded():
    whole, split = "Jefe \u00f1", "Jefe n\u0303"
    design = entry(seats=[whole, "B", "B", "B"], payoff={split: "1", "B": "2"})
    assert list(design.payoff) == [whole, "B"]


def test_the_design_column_shows_the_formula_as_it_was_typed():
    assert 'payoff="own * (sum(group) < N)"' in signature(entry(payoff="own * (sum(group) < N)"))


def stage(**keys):
    return {"stages": [{"name": "action"} | keys]}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"payoff": ""}, "needs a payoff. Try payoff ="),
        ({"payoff": [1]}, r"payoff = \[1\] will not do: it should be a formula"),
        ({"payoff": "own * capacty"}, "payoff.*capacty"),
        ({"actions": ()}, "actions are missing"),
        ({"actions": [1]}, "2 to 1,001 actions"),
        ({"actions": [1, 1.0]}, "same number"),
        ({"actions": ["Up", "up"]}, "two labels are the same"),
        ({"actions": ["Up", 2]}, "numbers alone or labels alone"),
        ({"actions": {"Out": "none", "In": 1}}, 'actions.Out = "none" will not do'),
        ({"actions": [1, 2], "lowest": 1}, "lowest, highest, step and continuous do not apply"),
        ({"actions": (), "lowest": 0, "highest": 1, "step": 0.3}, "miss highest = 1. Try step"),
        ({"actions": (), "lowest": 0, "highest": 5000}, "Try step = 50, or continuous"),
        ({"actions": (), "lowest": "0,5", "highest": 1}, "with a point for decimals"),
        ({"parameters": {"rounds": 3}}, "rounds cannot name a parameter.*above the file's first"),
        ({"parameters": {"session": 3}}, "it is a column"),
        ({"parameters": {"lambda": 3}}, "Try my_lambda"),
        ({"parameters": {"N": [1, [2]]}}, "mixes numbers and lists"),
        ({"parameters": {"N": [[1], [2, "x"]]}}, r"parameters.N\[2\]\[2\] = \"x\""),
        ({"parameters": {"N": float("nan")}}, "parameters.N = nan"),
        ({"blocks": [{"parameters": {"n": 3}}]}, "parameters.n would change nothing.*mean N"),
        ({"treatments": {"a": {"parameters": {"bse": 3}}}}, "treatment a: .*Did you mean base"),
        ({"blocks": [{"N": 3}]}, "block 1: Unknown setting 'n'. Write parameters.N"),
        ({"blocks": [{"wording": "firm"}]}, "wording cannot be changed here"),
        ({"blocks": [{"block_order": "random"}]}, "block_order cannot be changed here"),
        ({"seats": 3}, "the number of seats is group_size"),
        (TEAM, "seats lists 3 seats, but group_size = 4"),
        ({"seats": ["Worker", "worker", "a", "b"]}, "differ only in letter case"),
        (TEAM | {"group_size": 3, "payoff": {"Manager": "1"}}, "Worker has no payoff"),
        (
            TEAM | {"group_size": 3, "payoff": {"manager": "1"}},
            "payoff.manager.*are Manager, Worker",
        ),
        ({"network": "rings"}, 'Try network = "ring"'),
        ({"network": "lattice", "group_size": 6}, "Try group_size = 9"),
        ({"network": [[2], [1]]}, "neighbours of 2 seats, but group_size = 4"),
        ({"network": [[2], [2], [1], [1]]}, r"network\[2\] = \[2\].*Try network\[2\] = \[3\]"),
        ({"feedback": "minimum"}, "all, neighbours, payoff or none"),
        ({"draws": {"Cost": "pick(1, 2)"}}, "Cost cannot name a draw, because it is a column"),
        ({"draws": {"s": {"each": "seat"}}}, "the draw s: value is missing"),
        ({"draws": {"s": {"value": "1", "each": "seats"}}}, 'the draw s: .*Try each = "seat"'),
        ({"draws": {f"s{n}": "1" for n in range(21)}}, "Try 20 or fewer"),
        (
            {"draws": {"s": "1", "t": "s"}, "treatments": {"a": {"draws": {"t": "2 * s"}}}},
            'treatment a: .*leaves out s.*Add draws.s = {value = "1"}',
        ),
        ({"stages": [{"name": "v", "who": 1}, {"name": "V"}]}, "stage 2: .*letter case"),
        ({"stages": [{"name": name} for name in [*"abcdefghi", "action"]]}, "pages for 8"),
        ({"payoffs": "own"}, "Did you mean payoff"),
        ({"draws.s.value": "1"}, "Write the whole of draws"),
        ({"stages": {"name": "action"}}, r"\[\[stages\]\], with two pairs"),
        (stage(rounds=3), "stage 1: Unknown key 'rounds'.*move its line"),
        (stage(who=5), "stage 1: who = 5 will not do: a group has only 4 seats"),
        (stage(who="Worker"), "this design has no roles"),
        (stage(in_turn="maybe"), "Try in_turn = true"),
        (stage(name="message"), "message cannot name a stage"),
    ],
)
def test_a_mistake_is_refused_with_its_key_and_a_value_that_works(changes, message):
    with pytest.raises(InputError, match=message):
        entry(**changes)


def test_a_mistyped_parameter_is_refused_in_a_change():
    with pytest.raises(InputError, match=r"parameters\.bsae would change nothing.*mean base"):
        load_design(entry(), **{"parameters.bsae": 1})


def test_no_column_can_name_a_draw():
    assert set(MEANINGS) <= {*names.COLUMNS, *names.EFFORT_COLUMNS}


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [("competition", None), ("strategy", None), ("sede", "seed"), ("Particpants", "participants")],
)
def test_only_a_slip_of_the_keys_gets_a_suggestion(typed, wanted):
    found = re.match(r"Did you mean (\w+)", nearest(typed, Formula.model_fields))
    assert (found and found[1]) == wanted


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 5) | st.floats() | st.text('a1 ,.[{"', max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["a", "name", "value", "who", "to", ""]), inner)
    ),
    max_leaves=5,
)


@settings(max_examples=120, derandomize=True, deadline=None)
@given(st.sampled_from([*values.OWN_KEYS, "feedback"]), JUNK)
def test_any_value_gives_a_design_or_a_plain_error(key, value):
    try:
        design = entry(**{key: value})
    except InputError as error:
        remedies = "[Tt]ry |Did you|Choose from|Remove|Keep one|at most|Write it|at character"
        assert re.search(remedies, str(error))
    else:
        assert from_signature(signature(design)) == design


NUMBERS = st.integers(-9, 9) | st.floats(-1e6, 1e6)
WORDS = st.text("aZ ñ\"'\\<&=|,;[{#", min_size=1, max_size=6).map(r"w{}\u003c".format)
LABELS = st.lists(WORDS, min_size=2, max_size=2, unique_by=lambda word: tuple(word.lower().split()))
ROWS = st.lists(NUMBERS, min_size=1, max_size=3)
ACTIONS = st.one_of(
    LABELS.map(lambda labels: {"actions": labels}),
    LABELS.map(lambda labels: {"actions": dict(zip(labels, (2.5, -1), strict=True))}),
    st.lists(NUMBERS, min_size=2, max_size=3, unique=True).map(lambda xs: {"actions": xs}),
    st.just({"lowest": 0, "highest": 0.3, "step": 0.1}),
    st.just({"lowest": -1, "highest": 1, "continuous": True}),
)


@st.composite
def formula_keys(draw):
    first, second = draw(LABELS)
    return draw(ACTIONS) | {
        "seats": [first, second, second],
        "payoff": draw(st.sampled_from(["own < 1", {first: "Z", second: "-own"}])),
        "parameters": {"N": draw(NUMBERS | ROWS | st.lists(ROWS, min_size=1, max_size=2))},
        "network": draw(st.sampled_from(["", "star", [[2], [], [1, 2]]])),
        "feedback": draw(st.sampled_from(["payoff", {second: "max(group)", first: "Z"}])),
        "draws": {"Z": {"value": "pick(1, 2)", "about": first}, "A": {"value": "Z", "to": second}},
        "stages": [
            {"name": "Vote", "who": [first, 2], "question": second, "actions": draw(LABELS)},
            {"name": "action", "in_turn": draw(st.booleans())},
        ],
    }


@settings(max_examples=20, derandomize=True, deadline=None)
@given(formula_keys(), formula_keys(), st.sampled_from(["listed", "random"]))
def test_the_design_column_and_the_stored_record_hold_the_whole_design(top, block, order):
    blocks = [{}, block | {"matching": "round"}]
    design = load_design("formula", **top, blocks=blocks, block_order=order, wording="firm")
    for copy in (
        from_signature(signature(design)),
        from_stored(json.loads(json.dumps(stored(design)))),
    ):
        assert copy == design
        assert hash(copy) == hash(design)
        assert list(copy.draws) == ["Z", "A"]
