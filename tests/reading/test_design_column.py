"""What the design column records, and what an older export leaves unknown."""

import pytest

from coordlab import Design, fit, load_design, read_decisions, simulate
from coordlab.loading.designs import (
    SESSION_KEYS,
    from_signature,
    game_name,
    short_name,
    signature,
    unrecorded_settings,
)

SMALL = {"participants": 4, "matching_group": None, "rounds": 2}
CHANGES = {
    "points_per_unit": 7.5, "participation_fee": 100, "cash_unit": 0.5, "lobby_seconds": 30,
    "reading_seconds": 31, "decision_seconds": 32, "chat_seconds": 33, "agent_seats": 2,
    "agent_placement": "spread", "agent": "ewa", "block_seconds": 34, "agent_seconds": 0,
    "wording": "firm", "waiting_pay": 0.25,
}  # fmt: skip


def played(**settings):
    return simulate("stag_hunt", "ewa", runs=1, seed=1, **SMALL | settings)


def as_released(table):
    design = from_signature(table["design"].iloc[0])
    return table.assign(design=signature(design, session_settings=False))


def test_every_setting_is_recorded_unless_it_is_known_to_have_no_effect_on_play():
    design = load_design("stag_hunt")
    recorded = {"game", "continuous", *design.game_keys, *SESSION_KEYS}
    assert set(design.setting_keys) - recorded == {
        "seed", "treatment", "treatments", "bot", "completion_url", "declined_url",
    }  # fmt: skip


def test_the_defaults_that_a_line_leaves_out_never_change():
    assert {key: str(Design.model_fields[key].default) for key in SESSION_KEYS} == {
        "points_per_unit": "1.0", "participation_fee": "5", "cash_unit": "0.1",
        "lobby_seconds": "1200", "reading_seconds": "1200", "decision_seconds": "120",
        "chat_seconds": "60", "agent_seats": "0", "agent_placement": "pack", "agent": "",
        "block_seconds": "None", "agent_seconds": "None",
        "wording": "", "waiting_pay": "0",
    }  # fmt: skip


@pytest.mark.parametrize("key", SESSION_KEYS)
def test_a_session_setting_comes_back_from_the_column(key):
    base = load_design("stag_hunt", messages="chat")
    line = signature(load_design(base, **{key: CHANGES[key]}))
    assert getattr(from_signature(line), key) == CHANGES[key]
    assert line != signature(base)
    assert not unrecorded_settings(line)


def test_a_setting_that_has_no_effect_is_not_recorded():
    base = load_design("stag_hunt", absent="wait")
    other = load_design(base, chat_seconds=9, agent="ewa", agent_placement="spread")
    assert signature(other) == signature(base)
    spelt = load_design("stag_hunt", agent="humanlike", participation_fee="5.00")
    assert signature(spelt) == signature(load_design("stag_hunt"))


def test_an_agent_is_recorded_briefly_and_without_the_researchers_folders():
    long = "ewa:" + ",".join(f"parameter_{number}=0.123456" for number in range(9))
    lines = [signature(load_design("stag_hunt", agent=long + end)) for end in ("1", "2")]
    assert lines[0] != lines[1]
    assert len(from_signature(lines[0]).agent) == len("ewa#12345678")
    assert signature(from_signature(lines[0])) == lines[0]
    assert "ann" not in signature(load_design("stag_hunt", agent="/home/ann/best.toml"))


@pytest.mark.parametrize("column", ["van_huyck", "released", None])
def test_older_and_foreign_tables_say_what_they_did_not_record(column, saved):
    table = simulate("van_huyck", "ewa", runs=1, seed=1)
    table = as_released(table) if column == "released" else table.assign(design=column)
    (line,) = read_decisions(saved(table.dropna(axis=1))).decisions["design"].unique()
    assert unrecorded_settings(line) == set(SESSION_KEYS)


@pytest.mark.parametrize("session", [1, "k3x9a1bc"])
def test_an_old_and_a_new_export_of_one_session_count_once(session, saved):
    new = played(decision_seconds=9).assign(session=session)
    paths = [saved(as_released(new)), saved(new)]
    for order in (paths, paths[::-1]):
        assert list(read_decisions(order).decisions["design"]) == list(new["design"])


def test_a_clock_that_was_changed_during_a_session_does_not_make_two_sessions(saved):
    early, late = (played(decision_seconds=n).assign(session="k3x9a1bc") for n in (9, 20))
    paths = [saved(early[early["round"] == 1]), saved(late)]
    for order in (paths, paths[::-1]):
        assert list(read_decisions(order).decisions["design"]) == list(late["design"])


def test_runs_of_one_seed_with_other_stakes_are_two_sessions(saved):
    found = read_decisions([saved(played(points_per_unit=n)) for n in (1, 2)]).decisions
    assert found["session"].nunique() == found["design"].nunique() == 2


def test_a_preset_lends_its_name_only_to_a_game_with_its_payoffs():
    sizes = {"participants": 12, "matching_group": None, "blocks": 2, "matching": "block"}
    hunt = load_design("stag_hunt", rounds=50, **sizes)  # all but the payoffs are chicken's
    assert short_name(hunt).split()[0] == game_name(hunt) == "stag_hunt"
    other = load_design("chicken", payoffs=[[1, 2], [3, 4]])
    assert short_name(other).split()[0] == game_name(other) == "matrix"
    assert short_name(load_design("van_huyck", costs=0.04)) == "van_huyck costs=0.04"


def test_two_games_of_one_session_keep_its_code(saved):
    games = [played(), simulate("chicken", "ewa", runs=1, seed=2, participants=4, rounds=2)]
    found = read_decisions([saved(game.assign(session="k3x9a1bc")) for game in games]).decisions
    assert set(found["session"]) == {"k3x9a1bc"}
    assert len(found) == sum(map(len, games))
    observed = fit(found, "random").observed
    assert len(observed.units) == len(found) and set(observed.moves["size"]) == {2}


def test_a_fit_pools_sessions_that_differ_only_in_money_or_agents(saved):
    paths = [saved(played(points_per_unit=1)), saved(played(agent_seats=2, rounds=2))]
    (condition,) = fit(read_decisions(paths).decisions, "random").observed.conditions
    assert condition.design.agent_seats == 0


def test_a_blank_paid_is_not_taken_for_paid(saved):
    table = played(pay="random_round")
    table["paid"] = table["paid"].where(table["round"] == 1)
    found = read_decisions(saved(table)).decisions
    assert list(found["paid"].isna()) == list(found["round"] == 2)
