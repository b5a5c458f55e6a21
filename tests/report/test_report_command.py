import re

import pandas as pd
import pytest

from coordlab import InputError, read_decisions, simulate, write_report
from coordlab.cli import main
from coordlab.loading.designs import PRESETS
from tests.report.pages import text_of
from tests.report.tables import COSTS, battle_table, mixed, random_efforts, with_agents

LAB = mixed(random_efforts(sessions=2, blocks=3, rounds=15, costs=COSTS))

pytestmark = pytest.mark.usefixtures("without_warnings")


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Of both games, with people, agents and takeovers."""
    folder = tmp_path_factory.mktemp("report")
    LAB.drop(columns="design").to_csv(folder / "lab.csv", index=False)
    battle_table("AB" * 15, "xA" * 15).to_parquet(folder / "pairs.parquet")
    main(["report", *map(str, folder.iterdir()), "--out", str(folder / "out")])
    return folder / "out"


def test_the_two_named_tables(report):
    people = LAB[LAB["source"] == "human"]
    effort = pd.read_csv(report / "effort_by_cost.csv")
    assert list(effort) == ["cost", "mean", "se"]
    assert effort["cost"].tolist() == list(COSTS)
    late = people.query("round > 10").groupby("cost")["action"].mean()
    assert effort["mean"].tolist() == pytest.approx(late.tolist())
    payoff = pd.read_csv(report / "payoff_by_cost.csv")
    assert list(payoff) == ["cost", "rounds", "mean", "se"]
    assert payoff["rounds"].tolist() == [4] * 5 + [15] * 5
    windows = [people.query("round <= 4"), people]
    expected = pd.concat(rows.groupby("cost")["payoff"].mean() for rows in windows)
    assert payoff["mean"].tolist() == pytest.approx(expected.tolist())


def test_results_come_with_and_without_agents_groups_and_beside_the_papers(report):
    assert pd.read_csv(report / "late_effort.csv")["groups"].sum() == 30
    without = pd.read_csv(report / "late_effort_without_agents.csv")
    assert without["groups"].sum() == 21
    assert without["mean_published"][0] == 4.8485
    opening = "3 sessions with 42 people and 2 agents. People made 1,794 moves, agents made 90, "
    assert opening + "and takeovers made 36 for 1 absent person." in text_of(report)


def test_every_table_and_figure_is_a_file_and_in_the_codebook(report):
    book = pd.read_csv(report / "codebook.csv").dropna()
    tables = set(report.glob("*.csv")) - {report / "codebook.csv"}
    for path in tables:
        assert list(pd.read_csv(path)) == book["column"][book["file"] == path.name].tolist()
        assert r"\bottomrule" in path.with_suffix(".tex").read_text("utf-8")
    figures = list(report.glob("*.png"))
    assert all(path.with_suffix(".pdf").read_bytes().startswith(b"%PDF") for path in figures)
    page = (report / "report.html").read_text("utf-8")
    assert page.count('<img src="data:image/png') == len(figures) >= 10
    assert not re.search(r'(src|href)="(?!data:|#)', page)


def test_simulated_sessions_stand_apart_from_peoples(saved, tmp_path, undrawn):
    people, agents = random_efforts(), random_efforts(seed=1).assign(source="agent", seed=8)
    write_report(read_decisions([saved(agents), saved(people)]), tmp_path / "out")
    for folder, table in (("out", people), ("out/min_effort_agents_only", agents)):
        found = pd.read_csv(tmp_path / folder / "effort_by_cost.csv")["mean"]
        expected = table.query("round > 1").groupby("cost")["action"].mean()
        assert found.tolist() == pytest.approx(expected.tolist())


def played(preset, **settings):
    return simulate(preset, "random", seed=1, **settings)


SMALL = random_efforts(sessions=1, rounds=15)
VARIATIONS = {
    "one cost": (lambda: random_efforts(costs=(500,)), "where the cost is 500"),
    "one round": (lambda: random_efforts(rounds=1), "Effort in round 1. Blocks 1–2."),
    "cut short": (lambda: mixed(SMALL.query("block == 1 and round < 3")), "2 groups stopped"),
    "a lone person": (lambda: with_agents(SMALL, SMALL["participant"] > 1), "No group is free"),
    "two designs": (
        lambda: pd.concat([SMALL, random_efforts(1, size=2).assign(session=2)], ignore_index=True),
        "Minimum effort: group_size=2",
    ),
    "people in one game only": (
        lambda: pd.concat([played("van_huyck"), battle_table("AB").assign(session=2)]),
        "van_huyck (agents only)",
    ),
    "pairs redrawn": (
        lambda: played("battle_of_sexes", participants=4, matching="round"),
        "Pairs were redrawn",
    ),
    "a pair cut short": (lambda: battle_table("AB" * 15)[:20], "Not classed: 1 pair"),
    **{
        name: (lambda name=name: played(name), "Every result is about agents")
        for name in PRESETS
        if name != "min_effort"
    },
}


@pytest.mark.parametrize("name", VARIATIONS)
def test_each_design_gets_a_report_that_says_what_is_special(name, tmp_path, undrawn):
    table, phrase = VARIATIONS[name]
    write_report(table(), tmp_path)
    assert phrase in text_of(tmp_path)
    assert not re.search(r"\b(nan|inf|None)\b", text_of(tmp_path))


def test_other_costs_get_no_published_figures(tmp_path, undrawn):
    write_report(random_efforts(1, rounds=15, costs=(100, 200)), tmp_path)
    assert "Myung and Romero's design" not in text_of(tmp_path)


def test_users_text_stays_text(tmp_path, undrawn):
    table = battle_table("ABAB").assign(source="agent", agent=r"=1+1 <script> \input{x} $5%")
    write_report(table, tmp_path)
    assert "<script>" not in (tmp_path / "report.html").read_text("utf-8")
    assert pd.read_csv(tmp_path / "learners.csv")["agent"][0].startswith("'=")
    assert r"\textbackslash{}input\{x\} \$5\%" in (tmp_path / "learners.tex").read_text("utf-8")


def test_a_new_report_removes_the_old_ones_files_and_no_others(tmp_path, undrawn):
    table = battle_table("ABAB")
    (tmp_path / "notes.csv").write_text("mine")
    write_report(table.assign(source="agent", agent="pattern"), tmp_path)
    write_report(table, tmp_path)
    assert not (tmp_path / "learners.csv").exists()
    assert (tmp_path / "notes.csv").read_text() == "mine"


def test_a_users_own_file_is_not_overwritten(tmp_path, undrawn):
    (tmp_path / "sessions.csv").write_text("mine")
    with pytest.raises(InputError, match=r"sessions\.csv, which is not on record"):
        write_report(battle_table("ABAB"), tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "at least one file"),
        (["absent.csv"], "There is no file absent.csv"),
        (["."], "Is a directory"),
        (["file1.csv"], "file1.csv, row 2: payoff 1 contradicts"),
        (["file1.csv", "--column", "subject=participant"], "Try participant=subject"),
        (["file1.csv", "--design", "min_efort"], "Did you mean min_effort"),
    ],
)
def test_bad_input_exits_with_one_message(arguments, cause, saved, tmp_path, monkeypatch, capsys):
    saved(SMALL.assign(payoff=1))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit) as stopped:
        main(["report", *arguments, "--out", "out"])
    (message,) = capsys.readouterr().err.splitlines()
    assert stopped.value.code == 2
    assert cause in message
    assert not (tmp_path / "out").exists()
