"""Arms are compared on the same blocks, windows, groups and units, and the report says which."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from coordlab import load_design, read_decisions, simulate, write_report
from coordlab.loading.designs import signature
from tests.report.pages import text_of

pytestmark = pytest.mark.usefixtures("without_warnings", "undrawn")

SMALL = {"participants": 4, "group_size": 2, "rounds": 6}
KEPT = {"regroup": False}


def people(treatment="", first=1, runs=4, seed=1, preset="van_huyck", old=False, **settings):
    """Sessions numbered from `first`, with random moves that are marked as people's."""
    design = load_design(preset, **(SMALL if preset == "van_huyck" else {}) | settings)
    table = simulate(design.with_changes({"agent_seats": 0}), "random", runs=runs, seed=seed)
    return table.assign(
        session=table["session"] + first - 1,
        source="human",
        agent="",
        treatment=treatment,
        design=signature(design, session_settings=not old),
    )


def with_agent(table, rows, source="agent"):
    chosen = table.eval(rows)
    return table.assign(
        source=table["source"].mask(chosen, source), agent=table["agent"].mask(chosen, "ewa")
    )


@pytest.fixture
def report(tmp_path):
    """Writes a report, and returns its means by outcome and treatment."""

    def write(*tables, **options):
        write_report(pd.concat(tables, ignore_index=True), tmp_path, **options)
        means = pd.read_csv(tmp_path / "treatments.csv")
        return means.set_index(["outcome", "treatment"]).sort_index()

    return write


@pytest.mark.parametrize(
    ("first", "second", "rows"),
    [
        ({"blocks": 3}, {"blocks": [{}, {}, {}]}, "round > 1"),
        ({"blocks": 3}, {"blocks": [{}, {}, {"benefit": 0.4}]}, "block == 3 and round > 1"),
        ({"blocks": 2}, {"blocks": 3}, "block <= 2 and round > 1"),
        ({"blocks": [{}, KEPT]}, {"blocks": [{}, KEPT, KEPT]}, "block == 2 and round > 1"),
    ],
)
def test_the_same_moves_give_the_same_outcome_in_both_arms(first, second, rows, report):
    one, other = people("a", **first), people("b", 5, **second)
    means = report(one, other).loc["late_effort", "mean"]
    assert list(means) == pytest.approx([one.query(rows)["action"].mean()] * 2)


def test_practice_does_not_shift_the_blocks_and_a_short_arm_shortens_the_window(report, tmp_path):
    short, long = people("a", rounds=3), people("b", 5, blocks=[{"paid": False}, {}])
    means = report(short, long).loc["late_effort", "mean"]
    expected = [short["action"].mean(), long.query("block == 2 and round > 3")["action"].mean()]
    assert list(means) == pytest.approx(expected)
    assert "Late effort (block 1 or block 2, rounds 1–3 or rounds 4–6)" in text_of(tmp_path)


@pytest.mark.parametrize("old", [False, True])
def test_groups_with_a_no_shows_agent_count_in_neither_arm(old, report, tmp_path):
    always = with_agent(people("a", participants=2, old=old), "participant == 2")
    once = with_agent(people("b", 5, participants=2, old=old), "participant == 2 and session == 5")
    means = report(always, once)
    assert means.loc["late_effort", "units"].to_dict() == {"a": 4, "b": 4}
    assert means.loc["late_minimum", "units"].to_dict() == {"b": 3}
    rows = (tmp_path / "treatments.tex").read_text("utf-8").splitlines()
    assert next(row for row in rows if row.startswith("Late minimum")).endswith(r"& 0 / 3 \\")
    assert "4 of 4 in a and 1 of 4 in b" in text_of(tmp_path)


def test_planned_agents_count_in_every_arm_but_no_shows_and_takeovers_do_not(report):
    spread = people("a", agent_seats=2, agent_placement="spread")
    spread = with_agent(spread, "seat == 2")
    spread = with_agent(spread, "session == 1 and seat == 1 and round == 2", "takeover")
    packed = with_agent(people("b", 5, agent_seats=1), "participant == 4")
    packed = with_agent(packed, "session == 5 and participant == 1")
    lost = packed.query("session == 5 and participant == 1")["group"].nunique()
    units = report(spread, packed).loc["late_minimum", "units"]
    assert units.to_dict() == {"a": 6, "b": 8 - lost}


def test_an_old_export_of_people_who_all_play_with_agents_keeps_its_groups(report):
    table = with_agent(people(participants=2, old=True), "participant == 2")
    assert report(table).loc["late_minimum", "units"].item() == 4


@pytest.mark.parametrize(("later", "units"), [(KEPT, 7), (KEPT | {"group_size": 4}, 3)])
def test_a_group_that_stays_together_keeps_its_agent_in_the_next_block(later, units, report):
    rows = "session == 1 and participant == 1 and block == 1 and round == 2"
    table = with_agent(people(blocks=[{}, later]), rows, "takeover")
    assert report(table).loc["late_minimum", "units"].item() == units


@pytest.mark.parametrize("change", ["points_per_unit=9", "decision_seconds=9", "agent_seats=1"])
def test_sessions_with_other_stakes_clocks_or_agents_stand_apart(change, report):
    key, value = change.split("=")
    names = report(people(), people(first=5, **{key: value})).loc["late_effort"].index
    assert len(names) == 2
    assert any(name.startswith(change) for name in names)


def test_a_treatment_is_pooled_over_its_clocks_but_not_over_its_stakes(report, tmp_path):
    means = report(people("a"), people("a", 5, runs=1, decision_seconds=30))
    assert means.loc["late_effort", "units"].to_dict() == {"a": 10}
    assert "decision_seconds (120 in 4 sessions, 30 in 1 session)" in text_of(tmp_path)
    assert len(report(people("a"), people("a", 5, points_per_unit=9)).loc["late_effort"]) == 2


def test_what_an_old_export_does_not_record_splits_nothing(report):
    old, new = people(old=True), people(first=5, points_per_unit=9, decision_seconds=30)
    assert report(old, new).loc["late_effort", "units"].to_dict() == {"van_huyck": 16}
    names = report(old, new, people(first=9, points_per_unit=3, decision_seconds=30)).index
    assert {name for _, name in names} == {f"points_per_unit={v}" for v in (3, 9, "unknown")}


def test_a_matching_group_is_one_unit_even_if_its_groups_happen_not_to_meet(report):
    table = people(runs=12, participants=8, matching_group=4, blocks=2)
    partners = table.groupby(["session", "block", "group"])["participant"].agg(frozenset)
    assert partners.groupby("session").nunique().min() < 8  # some pairs were drawn twice
    assert report(table).loc["late_effort", "units"].item() == 24


def test_tests_across_different_scales_say_so(report, tmp_path):
    report(people("a"), people("b", 5, benefit=0.4), people("c", 9, messages="intent"))
    tests = pd.read_csv(tmp_path / "treatment_regressions.csv").dropna(subset="note")
    noted = set(tests[["outcome", "first", "second"]].itertuples(index=False, name=None))
    assert noted == {(name, *pair) for name in ("payoff", "efficiency") for pair in ("ab", "bc")}
    plain = pd.read_csv(tmp_path / "treatment_tests.csv").query("outcome == 'efficiency'")
    assert plain[["first", "second"]].to_numpy().tolist() == [["a", "c"]]
    latex = (tmp_path / "treatments.tex").read_text("utf-8")
    assert r"Efficiency (rounds 2--6)\dag{}" in latex
    assert "The scales of efficiency differ" in latex


def test_a_stag_hunt_leads_with_behaviour(tmp_path):
    summary = write_report(people(preset="stag_hunt", actions=["Stag", "Hare"]), tmp_path).summary
    assert summary[0].startswith("In rounds 11–20, the share of Stag was")
    assert summary[1].startswith("In rounds 11–20, the share of rounds in a pure equilibrium")


def test_labels_and_notes_give_blocks_and_rounds(report, tmp_path):
    report(people(blocks=[{"rounds": 2, "paid": False}, {"rounds": 10}, KEPT]))
    latex = (tmp_path / "treatments.tex").read_text("utf-8")
    assert "Opening effort (block 3, round 1)" in latex
    assert "block 3 (rounds 13--18 of the session)" in latex
    assert "Effort in rounds 2--6. Block 3." in (tmp_path / "late_effort.tex").read_text("utf-8")


def test_a_table_by_block_comes_first(report, tmp_path):
    table = people(blocks=[{}, KEPT | {"costs": [0]}, KEPT])
    report(table)
    found = pd.read_csv(tmp_path / "blocks.csv").query("outcome == 'late_effort'")
    expected = table.query("round > 1").groupby("block")["action"].mean()
    assert list(found["mean"]) == pytest.approx(list(expected))
    text = text_of(tmp_path)
    assert (
        text.index("blocks.tex") < text.index("treatments_by_round") < text.index("treatments.tex")
    )


def test_a_setting_that_changes_in_either_order_gets_its_own_effect(report, tmp_path):
    cheap, dear = {"costs": [0.05]}, {"costs": [0.15]}
    table = pd.concat(
        [
            people("up", runs=2, blocks=[cheap, dear | KEPT]),
            people("down", 3, runs=3, seed=2, blocks=[dear, cheap | KEPT]),
        ]
    )
    report(table)
    keys = ["treatment", "session", "group"]
    late = table.query("round > 1").pivot_table("action", keys, "cost")
    changes = (late[0.15] - late[0.05]).round(9)
    effect = pd.read_csv(tmp_path / "setting_effects.csv").iloc[0]
    assert list(effect[:5]) == ["late_effort", "up; down", "costs=0.05", "costs=0.15", 10]
    assert effect["difference"] == pytest.approx(changes.groupby("treatment").mean().mean())
    exact = stats.PermutationMethod(n_resamples=np.inf)
    crossover = stats.mannwhitneyu(changes["up"], -changes["down"], method=exact)
    assert effect["p"] == pytest.approx(crossover.pvalue)


def test_a_rehearsal_does_not_take_the_place_of_the_main_table(saved, tmp_path):
    design = load_design("van_huyck", participants=12, group_size=4)
    design = load_design(design, treatments={"silence": {}, "talk": {"messages": "intent"}})
    rehearsal = simulate(design, "random", seed=2).astype({"source": str, "agent": str})
    rehearsal.loc[rehearsal["participant"] == 1, ["source", "agent"]] = "human", ""
    files = [saved(rehearsal.assign(session="abcd1234")), saved(simulate(design, "random", runs=8))]
    summary = write_report(read_decisions(files), tmp_path / "out").summary
    latex = (tmp_path / "out" / "treatments.tex").read_text("utf-8")
    assert r" & silence & talk & p & Units \\" in latex
    assert any("In 1 session, too few people came" in line for line in summary)


def test_two_games_in_one_session_are_one_session(saved, tmp_path):
    games = [people(runs=1, participants=8, preset=name) for name in ("van_huyck", "chicken")]
    files = [saved(game.assign(session="abcd1234")) for game in games]
    summary = write_report(read_decisions(files), tmp_path / "out").summary
    assert any(line.startswith("1 session with 8 people") for line in summary)


def test_another_labs_treatments_that_follow_each_other_are_both_measured(saved, tmp_path):
    table = people(blocks=[{}, KEPT])
    table = table.assign(treatment=np.where(table["block"] == 1, "a", "b"))
    table["round"] += 6 * (table["block"] - 1)
    columns = ["session", "treatment", "round", "group", "participant", "action"]
    settings = {"rounds": 6, "group_size": 2}
    reading = read_decisions(saved(table[columns]), design="van_huyck", settings=settings)
    write_report(reading, tmp_path / "out")
    test = pd.read_csv(tmp_path / "out" / "treatment_regressions.csv").iloc[0]
    late = table[(table["round"] - 1) % 6 > 0].groupby("treatment")["action"].mean()
    assert (test["test"], test["difference"]) == ("signed-rank", pytest.approx(late.diff()["b"]))


def test_a_simulation_with_agents_seats_measures_only_the_seats_for_people(report, tmp_path):
    seats = {"agent_seats": 2, "agent_placement": "spread", "agent": "constant:action=1"}
    means = report(simulate("van_huyck", "constant:action=5", seed=1, **SMALL, **seats))["mean"]
    assert (means["late_effort"].item(), means["late_minimum"].item()) == (5, 1)
    assert "Only the seats that are meant for people are measured" in text_of(tmp_path)
