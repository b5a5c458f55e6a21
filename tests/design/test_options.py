"""Blocks, treatments and the other games: what they mean, and how they are refused and stored."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings

import coordlab
from coordlab import InputError, load_design
from coordlab.design import OPTION_KEYS
from coordlab.design.checks import check_live
from coordlab.inputs.spelling import read_inline, spell
from coordlab.loading import designs as design_files
from coordlab.loading.designs import from_signature, from_stored, signature, stored
from coordlab.loading.learners import bot_of, resolve_learner
from tests.support.generated_designs import designs

BONUS = Path(__file__).parents[2] / "examples" / "rising_bonus.toml"
KEPT = {"regroup": False}


def test_the_new_presets_pay_as_described():
    median, volunteer = load_design("median_effort").rules, load_design("volunteer").rules
    assert [median.payoff(own, [4]) for own in (4, 7)] == pytest.approx([1.0, 0.55])
    assert median.payoff(7, [1, 1, 1, 2, 5, 7, 7, 7]) == pytest.approx(0.9)
    assert [volunteer.payoff(*case) for case in [(1, [0]), (0, [1]), (0, [0])]] == pytest.approx(
        [0.8, 1, 0.2]
    )
    assert load_design("stag_hunt").rules.payoff(2, [1]) == 35
    assert load_design("chicken").rules._replace(seat=2).payoff(1, [2]) == 600


def test_a_block_changes_the_top_level_and_a_treatment_the_design():
    design = load_design(BONUS)
    assert list(design.arms) == ["baseline", "bonus", "talk"]
    blocks = load_design(design, treatment=" Bonus").each_block
    assert [(b.game.benefit, b.game.rounds, b.paid) for b in blocks] == [
        (60, 2, False), (60, 10, True), (100, 10, True),
    ]  # fmt: skip
    assert [arm.rules_change for arm in design.arms.values()] == [False, True, True]
    assert design.arm("talk").each_block[2].stages == ("message", "action")


def test_feedback_follows_the_statistic_unless_it_shows_all():
    assert load_design("van_huyck", statistic="median").feedback == "median"
    assert load_design("goeree_holt", statistic="maximum").feedback == "all"
    (block,) = load_design("van_huyck", blocks=[{"statistic": "maximum"}]).each_block
    assert block.design.feedback == "maximum"


@pytest.mark.parametrize(
    ("preset", "bot", "sure"),
    [
        ("van_huyck", "pattern", 0.7),
        ("goeree_holt", "pattern", 82.5),
        ("battle_of_sexes", "hmm_em_max", 0),
        ("battle_of_sexes_continuous", "pattern", 0),
        ("median_effort", "humanlike", 0.5),  # effort 3, against a median of 1 or of 7
        ("volunteer", "humanlike", 0.8),
        ("stag_hunt", "humanlike", 35),
    ],
)
def test_defaults_that_are_computed(preset, bot, sure):
    design = load_design(preset)
    assert resolve_learner("", design).name == "humanlike"
    assert resolve_learner(bot_of(design), design).name == bot
    assert design.points_for_lost_round(design.rules) == sure


@pytest.mark.parametrize(
    ("preset", "changes", "message"),
    [
        ("chicken", {"payoffs": [[1, 2], [3]]}, "payoffs has rows of 2, 1 numbers"),
        ("chicken", {"payoffs": [[1, 2, 3], [4, 5, 6]]}, "needs 2 rows of 2"),
        ("chicken", {"payoffs_2": "[[1]]"}, "payoffs_2 needs a row for each of 2 to 12"),
        ("chicken", {"payoffs": [[0] * 13] * 13}, "2 to 12 actions"),
        ("chicken", {"payoffs": [1, 2]}, "list in brackets"),
        ("chicken", {"payoffs": "1 2; 3 4"}, "no list of rows"),
        ("chicken", {"payoffs": [[1, "nan"], [3, 4]]}, "finite"),
        ("chicken", {"actions": "Up, up"}, "a label of its own"),
        ("chicken", {"actions": ["A", "B", "C"]}, "each of the 2 rows"),
        ("chicken", {"continuous": True}, "does not apply to this game"),
        ("chicken", {"feedback": "minimum"}, "not the statistic"),
        ("chicken", {"continuation": 0.5}, "ceiling of 100 rounds"),
        ("stag_hunt", {"continuation": 0.97}, "in 8.7% of sessions"),
        ("stag_hunt", {"continuation": 0.5, "pay": "random_round"}, "incentives"),
        ("stag_hunt", {"matching_group": 6}, "must divide participants"),
        ("min_effort", {"statistic": "median"}, "needs an odd group"),
        ("median_effort", {"group_size": 4}, "needs an odd group"),
        ("min_effort", {"feedback": "median"}, "not the statistic"),
        ("min_effort", {"statistic": "max"}, 'Try statistic = "maximum"'),
        ("stag_hunt", {"continuation": "90%"}, "Try continuation = 0.9"),
        ("matrix", {"payoffs": [1, 2, 3, 4]}, "list in brackets"),
        ("matrix", {"payoffs": [[1, "a"], [3, 4]]}, "valid number"),
        ("min_effort", {"penalty": -1}, "penalty = -1 will not do"),
        ("min_effort", {"messages": "talk"}, "'intent', 'leader' or 'chat'"),
    ],
)
def test_a_refusal_names_a_value_that_works(preset, changes, message):
    with pytest.raises(InputError, match=message) as refusal:
        load_design(preset, **changes)
    advice = re.search(r"Try (.*?)(, or .*)?\.$", str(refusal.value))[1]
    cures = dict(cure.split(" = ") for cure in advice.split(" and "))
    assert load_design(preset, **changes | {key: text.strip('"') for key, text in cures.items()})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"blocks": [{}, KEPT | {"group_size": 10}]}, "block 2: groups of 4 cannot merge.* = 20"),
        ({"blocks": [{}, KEPT | {"group_size": 2}]}, "cannot merge"),
        ({"blocks": [{}, KEPT | {"highest": 9}]}, "regroup = true"),
        ({"blocks": [{}, {"group_size": 5}], "roles": "fixed"}, "no seat to keep"),
        ({"blocks": [{}, {"group_size": 3}]}, "block 2: participants = 20 cannot be split"),
        ({"blocks": [{"benfit": 3}]}, "block 1: Unknown setting 'benfit'. Did you mean benefit"),
        ({"blocks": [{"seed": 3}]}, "seed cannot be changed here"),
        ({"blocks": [{"high": 3}]}, "high does not apply to this game"),
        ({"blocks": [{"rounds": 7.5}]}, "block 1: rounds = 7.5 will not do"),
        ({"blocks": [{"paid": "maybe"}]}, "Try paid = false"),
        ({"blocks": [{"paid": False}]}, "Every block has paid = false"),
        ({"blocks": {"rounds": 2}}, "list of 1 to"),
        ({"treatment": {"a": {"rounds": 2}}}, r"headed \[treatments.NAME\]"),
        ({"blocks": []}, "list of 1 to"),
        ({"blocks": "[{messages = intent}]"}, "words in quotes"),
        ({"blocks": [{"rounds": 2}], "rounds": 3}, "rounds = 3 would change nothing"),
        ({"regroup": False}, "belongs in a block"),
        ({"treatment": "a"}, "no treatments"),
        ({"treatments": {"a": {}}, "treatment": "b"}, "Try a"),
        ({"treatments": {"a": {}, "A": {}}}, "given twice"),
        ({"treatments": {"a": {}, "b": {"group_size": 3}}, "treatment": "a"}, "In treatment b"),
        ({"treatments": {"a": {"game": "matrix"}}}, "game cannot be changed here"),
        ({"treatments": {"rounds": 3}}, r"\[treatments.baseline\]"),
    ],
)
def test_a_fault_in_blocks_or_treatments_is_placed(changes, message):
    with pytest.raises(InputError, match=message):
        load_design("min_effort", **changes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('game = "stag_hunt"', 'Try preset = "stag_hunt"'),
        ('preset = "matrix"', 'Try game = "matrix"'),
        ('game = "matrix"\npayoffs = [[[1, 1], [0, 2]], [[2, 0], [1, 1]]]', "is one number"),
    ],
)
def test_a_likely_slip_in_a_file_is_named(text, message, tmp_path):
    (file := tmp_path / "design.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_design(file)


def test_a_design_too_long_for_a_live_session_is_refused_there_alone():
    design = load_design("chicken", treatments={"short": {}, "long": {"blocks": 3}})
    check_live(design.arm("short"))
    with pytest.raises(InputError, match=r"treatment long: blocks = 3 .* and rounds = 33"):
        check_live(design)


def test_a_learner_must_be_able_to_play_every_block():
    blocks = [{}, {"actions": ["Left", "Right"]}]
    design = load_design("formula", actions=[1, 2], payoff="own == other", blocks=blocks)
    with pytest.raises(InputError, match=r"pattern cannot play.*These can play it: fictitious"):
        resolve_learner("pattern", design)


@settings(max_examples=40)
@given(designs())
def test_a_design_survives_a_form_an_export_and_a_database(design):
    lines = {key: spell(getattr(design, key), ", ") for key in design.setting_keys}
    assert not re.search("['<&\n]", "".join(lines.values()))
    blocks = lines.pop("blocks")
    assert (
        load_design(
            load_design("chicken" if design.labels else design.game, **lines), blocks=blocks
        )
        == design
    )
    for again in (
        from_signature(signature(design)),
        from_stored(json.loads(json.dumps(stored(design)))),
    ):
        assert [(b.game, b.costs, b.paid, b.design.labels) for b in again.each_block] == [
            (b.game, b.costs, b.paid, b.design.labels) for b in design.each_block
        ]
        assert signature(again) == signature(design)


def test_treatments_survive_a_line_of_text_and_a_database():
    design = load_design(BONUS, treatment="talk")
    assert read_inline("", spell(design.treatments), "")["bonus"]["blocks"][2]["benefit"] == 100
    assert load_design(design, treatments=spell(design.treatments)) == design
    assert from_stored(json.loads(json.dumps(stored(design)))) == design
    assert from_stored(stored(design.arm())) == design.arm()


def test_a_signature_needs_no_preset_and_holds_nothing_private(monkeypatch):
    design = load_design("van_huyck", seed=4321, completion_url="https://example.org/done")
    monkeypatch.setattr(design_files, "_preset", None)
    assert signature(design) == signature(from_signature("van_huyck ")) == (
        "format=3 game=min_effort lowest=1 highest=7 statistic=minimum benefit=0.2 costs=0.1 "
        "penalty=0 constant=0.6 participants=15 group_size=15 blocks=1 rounds=10 matching=block "
        "feedback=minimum"
    )  # fmt: skip


def test_the_options_that_a_signature_leaves_out_keep_their_meaning():
    assert {key: coordlab.Design.model_fields[key].default for key in OPTION_KEYS} == {
        "continuation": 0, "matching_group": None, "roles": "random", "history": False,
        "messages": "none", "beliefs": False, "belief_prize": None, "pay": "all",
        "absent": "agent", "lost_round_points": None, "block_order": "listed",
        "start": "together", "assign": "session",
    }  # fmt: skip


def test_a_signature_that_was_cut_short_or_is_newer_is_refused():
    whole = signature(load_design(BONUS))
    for end in range(len(whole)):
        with pytest.raises(InputError):
            from_signature(whole[:end])
    with pytest.raises(InputError, match="Upgrade"):
        from_signature(whole.replace("format=3", "format=4"))


def test_what_a_server_needs_loads_neither_numba_nor_pandas():
    script = (
        "import sys, agents.rounds, coordlab.play.columns, coordlab.loading.designs, "
        "coordlab.loading.learners, coordlab.play.money, coordlab.play.schedule; "
        "print({'numba', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
