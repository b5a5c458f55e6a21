import io
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import coordlab
from agents.sessions import play
from coordlab.cli import main
from coordlab.play.columns import columns_for
from coordlab.simulation import prepare

MIXED = ["pattern", "fictitious", "pattern:samples=3"]


def same(first, second):
    pd.testing.assert_frame_equal(
        first, second, check_dtype=False, check_categorical=False, check_exact=True
    )


def test_the_laboratory_table_adds_up():
    table = coordlab.simulate("min_effort", MIXED, runs=3, seed=1)
    order = ["session", "block", "round", "group", "seat"]
    assert list(table) == columns_for(coordlab.load_design("min_effort"))
    assert len(table.drop_duplicates(order)) == 3 * 5 * 15 * 20
    same(table, table.sort_values(order))
    assert table["minimum"].equals(table.groupby(order[:4])["action"].transform("min"))
    assert table.eval("payoff == 1000 * minimum - cost * action + 5950").all()
    assert list(table["agent"]) == [MIXED[(who - 1) % 3] for who in table["participant"]]
    assert set(table.groupby(order[:2])["cost"].nunique()) == {5}


def test_both_battles_pay_as_their_papers_print():
    table = coordlab.simulate("battle_of_sexes", "random", runs=3, seed=1)
    moves, paid = (table[name].to_numpy().reshape(-1, 2) for name in ("action", "payoff"))
    expected = {(1, 1): [1, 2], (2, 2): [2, 1], (1, 2): [0, 0], (2, 1): [0, 0]}
    assert paid.tolist() == [expected[tuple(pair)] for pair in moves]
    table = coordlab.simulate("battle_of_sexes_continuous", "random", seed=1, b=0.3)
    moves, paid = (table[name].to_numpy().reshape(-1, 2) for name in ("action", "payoff"))
    assert paid[:, 0] == pytest.approx((2 * moves - 1 - 0.3).prod(axis=1), abs=1e-9)
    assert paid[:, 1] == pytest.approx((2 * moves - 1 + 0.3).prod(axis=1), abs=1e-9)


@settings(max_examples=15)
@given(st.integers(1, 40), st.integers(2, 9), st.integers(0, 10**15 - 1))
def test_a_run_does_not_depend_on_workers_or_on_other_runs(runs, workers, seed):
    options = {"seed": seed, "rounds": 4, "matching": "round", "inner_state": True}
    few = coordlab.simulate("min_effort", MIXED, runs=runs, workers=workers, **options)
    many = coordlab.simulate("min_effort", MIXED, runs=40, workers=1, **options)
    same(few, many.head(len(few)))


def test_a_drawn_seed_is_recorded():
    first, second = (coordlab.simulate("goeree_holt", "pattern") for _ in range(2))
    assert not first["action"].equals(second["action"])
    same(first, coordlab.simulate("goeree_holt", "pattern", seed=first["seed"][0]))


def test_inner_state_changes_no_move_and_is_empty_for_learners_without_it():
    plain = coordlab.simulate("min_effort", MIXED, seed=1)
    table = coordlab.simulate("min_effort", MIXED, seed=1, inner_state=True)
    same(table.drop(columns=["prediction", "confidence", "satisfaction"]), plain)
    assert table["confidence"].isna().equals(table["agent"] == "fictitious")
    assert set(table.query("round == 1")["confidence"].dropna()) == {10}


def test_a_recorded_prediction_is_the_one_behind_that_move():
    agents = ["hmm_bayes_max", "constant:action=1"]
    table = coordlab.simulate("battle_of_sexes", agents, rounds=3, inner_state=True)
    assert list(table["prediction"][::2]) == pytest.approx([1 / 2, 7 / 12, 2 / 3])


@pytest.mark.parametrize("name", ["a.csv", "B.CSV", "new/c.parquet"])
def test_the_command_writes_what_python_returns(tmp_path, name):
    out = tmp_path / name
    words = "simulate goeree_holt --runs 120 --seed 5 --set costs=0.75 --inner-state --agent"
    main([*words.split(), "pattern:samples=3,longest=2", "--out", str(out)])
    expected = coordlab.simulate(
        "goeree_holt", "pattern:samples=3,longest=2", runs=120, seed=5, costs=0.75, inner_state=True
    )
    parquet = out.suffix == ".parquet"
    same(
        pd.read_parquet(out) if parquet else pd.read_csv(out),
        expected,
    )
    assert list(out.parent.glob("[!.]*")) == [out]


def test_a_file_has_the_same_bytes_for_any_workers():
    files = [io.BytesIO(), io.BytesIO()]
    for workers, file in enumerate(files, 1):
        coordlab.simulate_to_file(file, "min_effort", "random", runs=30, seed=1, workers=workers)
    assert files[0].getvalue() == files[1].getvalue()


class FailsLate:
    made = 0

    def __init__(self, game):
        FailsLate.made += 1

    def choose(self, game, rng):
        return 1 if FailsLate.made < 200 else 0


def test_a_failure_midway_leaves_the_old_file(tmp_path):
    out = tmp_path / "out.csv"
    out.write_text("old")
    with pytest.raises(coordlab.InputError, match="FailsLate chose 0"):
        coordlab.simulate_to_file(out, "battle_of_sexes", FailsLate, runs=200, force=True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_writing_ten_times_the_runs_takes_no_more_memory(tmp_path, monkeypatch):
    monkeypatch.setattr("coordlab.simulation.single.MOST_ROWS_TO_WRITE", 5000)
    monkeypatch.setattr("agents.engines.PLAIN_SECONDS", 0)  # loading code also takes memory

    def peak(runs):
        tracemalloc.start()
        coordlab.simulate_to_file(tmp_path / "a.csv", "min_effort", "random", runs=runs, workers=1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(1)
    assert peak(200) < 1.5 * peak(20)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--runs 0", "runs = 0 is not allowed"),
        ("--runs 99999999999999999999", "limit is 10,000,000,000 decisions"),
        ("--workers 0", "workers = 0 is not allowed"),
        ("--seed -1", "seed = -1 will not do"),
        ("--out a.xlsx", "ends in .csv or .parquet"),
        ("--out .", "is a folder"),
        ("--agent patern", "Did you mean pattern?"),
        ("--agent pattern:samples=0", "outside 1 to 1000"),
        ("--agent hmm_em_max", "cannot play this game"),
        ("--set blocks=1000 --set rounds=10000", "limit is 10,000,000"),
        (
            "--agent pattern --set participants=1000 --set group_size=1000 --set feedback=all "
            "--set blocks=1 --set rounds=1000",
            "limit is 2 GB",
        ),
    ],
)
def test_bad_input_gets_one_message_and_no_file(words, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="2"):
        main(["simulate", "min_effort", *words.split()])
    printed = capsys.readouterr()
    assert message in printed.err
    assert (printed.err.count("\n"), printed.out, list(tmp_path.iterdir())) == (1, "", [])


def test_a_table_too_large_for_memory_is_refused():
    with pytest.raises(coordlab.InputError, match="simulate_to_file"):
        coordlab.simulate("min_effort", runs=40_000)


def test_a_script_needs_no_main_guard_and_finds_a_class_in_its_folder(tmp_path):
    (tmp_path / "mine.py").write_text("class Top:\n    def choose(self, game, rng): return 7")
    (tmp_path / "scripts").mkdir()
    (tmp_path / "scripts" / "study.py").write_text(
        "import coordlab\n"
        "print(len(coordlab.simulate('min_effort', 'random', runs=20, workers=2)))\n"
        "print(coordlab.simulate('van_huyck', 'mine:Top')['action'].mean())"
    )
    printed = subprocess.check_output([sys.executable, "scripts/study.py"], cwd=tmp_path, text=True)
    assert printed.split() == ["30000", "7.0"]


def test_sessions_that_do_not_fit_their_game_never_reach_compiled_code():
    simulation = prepare("min_effort", "random")
    sessions = simulation.sessions(np.arange(1, 3))
    with pytest.raises(ValueError, match="do not fit"):
        play(sessions._replace(keys=sessions.keys[:1]), simulation.learners)
