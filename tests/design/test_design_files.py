import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coordlab import InputError, load_design
from coordlab.games import all_keys
from coordlab.loading.designs import PRESETS, parse_settings


def test_the_default_is_the_papers_laboratory_design():
    design = load_design("min_effort")
    assert (design.participants, design.group_size, design.blocks, design.rounds) == (20, 4, 5, 15)
    assert (design.costs, design.feedback) == ((50, 500, 900, 950, 990), "minimum")
    assert design.rules._replace(cost=990).payoff(7, [1]) == 20
    assert design.rules._replace(cost=50).payoff(7, [7]) == 12_600


def test_van_huycks_table():
    game = load_design("van_huyck").rules
    paid = [game.payoff(own, [lowest]) for own, lowest in [(7, 7), (7, 1), (4, 3), (1, 1)]]
    assert paid == pytest.approx([1.30, 0.10, 0.80, 0.70])


@pytest.mark.parametrize(
    ("preset", "settings", "message"),
    [
        ("min_effort", {"participants": 18}, "participants = 16 or 20"),
        ("min_effort", {"rounds": -3}, "rounds = -3 will not do.*Try rounds = 15"),
        ("min_effort", {"rounds": "many"}, "rounds = many will not do"),
        ("min_effort", {"rounds": True}, "rounds = true will not do"),
        ("min_effort", {"round": 3}, "'round'.*rounds"),
        ("min_effort", {"costs": "0,5"}, "ambiguous"),
        ("min_effort", {"costs": "nan"}, "costs = nan"),
        ("min_effort", {"feedback": "some"}, "'maximum' or 'none'"),
        ("min_effort", {"high": 3}, "does not apply to this game"),
        ("min_effort", {"agent_seats": 21}, "agent_seats = 19 or fewer"),
        ("min_effort", {"completion_url": "javascript:go()"}, "https://"),
        ("battle_of_sexes", {"participants": 3}, "participants = 2 or 4"),
        ("battle_of_sexes", {"group_size": 4, "participants": 4}, "for pairs"),
        ("battle_of_sexes", {"miss": 5}, "high >= low > miss"),
        ("min_efort", {}, "min_effort"),
    ],
)
def test_a_mistake_is_named_with_a_value_that_works(preset, settings, message):
    with pytest.raises(InputError, match=message):
        load_design(preset, **settings)


@given(
    st.sampled_from(PRESETS),
    st.sampled_from(sorted(all_keys())),
    st.text(max_size=8) | st.integers(-5, 40) | st.floats() | st.lists(st.integers(-1, 9)),
)
def test_any_value_gives_a_design_or_a_plain_error(preset, key, value):
    try:
        design = load_design(preset, **{key: value})
    except InputError as error:
        assert re.search(r"Try |Write |Start from|does not apply|Remove", str(error))
    else:
        assert design.participants % design.group_size == 0


@pytest.mark.parametrize(
    "text",
    [
        'preset = "min_effort"\nrounds = 3\ncosts = [50, 500]\n',
        '\ufeffPreset = "Min_Effort"\r\n\r\nROUNDS = "3"\r\ncosts = "50; 500"',
        '# Pilot\ngame = "min_effort"\nrounds = 3.0\ncosts = "50,500"\n',
    ],
)
def test_a_file_reads_the_same_however_it_was_typed(tmp_path, text):
    (tmp_path / "pilot.toml").write_bytes(text.encode())
    wanted = load_design("min_effort", rounds=3, costs=[50, 500])
    assert load_design(tmp_path / "pilot.toml") == wanted


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rounds = 3", "preset ="),
        ("preset = min_effort", "straight quotes"),
        ('preset = "min_effort"\n[design]\nrounds = 3', r"Remove the line \[design\]"),
        ('preset = "min_effort"\nrounds = 3\nRounds = 4', "twice"),
        ("#" * 200_000, "limit is 100,000"),
    ],
    ids=["no start", "no quotes", "section", "twice", "huge"],
)
def test_a_faulty_file_is_named(tmp_path, text, message):
    (tmp_path / "pilot.toml").write_text(text)
    with pytest.raises(InputError, match=f"pilot.toml.*{message}"):
        load_design(tmp_path / "pilot.toml")


def test_a_setting_given_twice_is_refused():
    with pytest.raises(InputError, match="once"):
        parse_settings(["rounds=3", "Rounds=4"])


def test_old_line_ends_are_read_and_a_pasted_space_is_named(tmp_path):
    (file := tmp_path / "pilot.toml").write_bytes(b'preset = "chicken"\rrounds = 3\r')
    assert load_design(file) == load_design("chicken", rounds=3)
    file.write_text('preset =\xa0"chicken"', "utf-8")
    with pytest.raises(InputError, match="non-breaking spaces"):
        load_design(file)
