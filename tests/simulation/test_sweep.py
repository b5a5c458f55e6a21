import itertools
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import coordlab
from coordlab.cli import main
from coordlab.sweeps.columns import Tally
from coordlab.sweeps.values import values_of

VARY = {"costs": [0.2, 0.8], "group_size": [2, 3], "samples": [5, 10]}
SMALL = {"runs": 6, "seed": 1, "rounds": 30}


def test_each_cell_is_the_simulation_that_it_names():
    table = coordlab.sweep("min_effort_continuous", "pattern", vary=VARY, inner_state=True, **SMALL)
    assert table[list(VARY)].to_numpy().tolist() == list(
        map(list, itertools.product(*VARY.values()))
    )
    for cell in table.itertuples():
        decisions = coordlab.simulate(
            "min_effort_continuous", f"pattern:samples={cell.samples}", inner_state=True,
            costs=cell.costs, group_size=cell.group_size, **SMALL,
        )  # fmt: skip
        late = decisions.query("round > 25")
        points = late.groupby("session")["action"].mean()
        spread = late.groupby(["session", "round"])["action"].agg(np.ptp)
        interval = stats.ttest_1samp(points, 0).confidence_interval()
        assert cell.late_action == pytest.approx(points.mean())
        assert cell.late_action_margin == pytest.approx(interval.high - points.mean(), abs=1e-8)
        assert cell.late_coordination == pytest.approx((spread <= 0.05).mean())
        assert cell.mean_payoff == pytest.approx(decisions["payoff"].mean(), abs=1e-8)
        assert cell.mean_confidence == pytest.approx(decisions["confidence"].mean())


def test_a_cell_in_many_parts_adds_up_to_its_runs():
    request = {"vary": {"costs": [500]}, "runs": 50, "seed": 1}
    cell = coordlab.sweep("min_effort", "random", **request).iloc[0]
    runs = coordlab.sweep("min_effort", "random", per="run", **request)
    assert list(runs["session"]) == list(range(1, 51))
    assert cell["mean_payoff"] == pytest.approx(runs["mean_payoff"].mean())
    margin = stats.t(49).ppf(0.975) * runs["mean_payoff"].sem()
    assert cell["mean_payoff_margin"] == pytest.approx(margin)


def test_measures_of_scripted_pairs():
    line_ups = "alternate, constant:action=2, alternate+alternate:start=2"
    table = coordlab.sweep("battle_of_sexes", vary={"agent": line_ups}, runs=1, window=10)
    assert list(table["agent"]) == line_ups.split(", ")
    names = ["late_coordination", "late_alternation", "late_payoff_seat_1", "late_payoff_seat_2"]
    assert table[names].to_numpy().tolist() == [[1, 1, 1.5, 1.5], [1, 0, 2, 1], [0, 0, 0, 0]]


def test_a_run_without_a_value_is_left_out_of_that_measure_alone():
    tally, batches = Tally(), [[np.nan, np.nan], [1, np.nan, 2], [6, 3]]
    for batch in batches:
        tally.add(pd.DataFrame({"some": batch, "none": np.nan}))
    row = tally.row()
    interval = stats.ttest_1samp([1, 2, 6, 3], 0).confidence_interval()
    assert (row["runs"], row["some"], row["some_margin"]) == pytest.approx(
        (7, 3, interval.high - 3)
    )
    assert np.isnan(row["none"])


def test_short_runs_under_random_stopping_leave_no_cell_empty():
    request = {"vary": {"continuation": [0.5]}, "rounds": 1, "runs": 30, "seed": 1}
    assert coordlab.sweep("battle_of_sexes", "random", **request).notna().all(axis=None)


def test_agents_in_their_own_seats_are_varied_and_not_measured():
    vary = {"agent": "constant:action=2, constant:action=3", "agent_seats": [0, 1]}
    table = coordlab.sweep("van_huyck", "constant:action=5", vary=vary, runs=1, group_size=2)
    assert list(table["late_action"]) == [5, 5, 5, 5]
    assert list(table["late_minimum"]) == [5, 2, 5, 3]


def test_treatments_are_cells_and_a_list_of_blocks_is_measured_in_its_last():
    blocks = [{"rounds": 2, "paid": False}, {"rounds": 4}, {"rounds": 4, "regroup": False}]
    arms = {"plain": {}, "talk": {"messages": "intent", "beliefs": True}}
    design = coordlab.load_design("stag_hunt", blocks=blocks, treatments=arms, continuation=0.5)
    request = {"vary": {"sensitivity": [3]}, "runs": 4, "seed": 1}
    runs = coordlab.sweep(design, "ewa", per="run", **request).set_index(["treatment", "session"])
    moves = coordlab.sweep(design, "ewa", per="decision", **request)
    assert moves.groupby("treatment")["message"].count().gt(0).to_dict() == {
        "plain": False,
        "talk": True,
    }
    for key, rows in moves.query("block == 3").groupby(["treatment", "session"]):
        length = rows["round"].max()
        late = rows[rows["round"] > length - 10]
        assert runs.loc[key, "late_share_1"] == pytest.approx((late["action"] == 1).mean())
        assert runs.loc[key, "mean_payoff"] == pytest.approx(rows["payoff"].mean())


@pytest.mark.parametrize(
    ("preset", "vary", "payoffs"),
    [
        ("chicken", {"payoffs": "[[1, 2], [3, 4]]; [[5, 6], [7, 8]]"}, [1, 5]),
        ("chicken", {"payoffs": "[[1,2],[3,4]],[[5,6],[7,8]]"}, [1, 5]),
        ("median_effort", {"statistic": "median,maximum", "constant": "2"}, [2.1, 2.1]),
    ],
)
def test_every_family_of_game_is_swept_and_plotted(preset, vary, payoffs, tmp_path):
    table = coordlab.sweep(preset, "constant:action=1", vary=vary, runs=2, plot=tmp_path / "a.png")
    assert list(table["late_payoff"]) == pytest.approx(payoffs)


class Leveller:
    def __init__(self, game, Level=1):
        self.level = Level

    def choose(self, game, rng):
        return self.level


def test_parameters_of_ones_own_class_and_of_one_learner_among_several():
    vary = {"level": [2, 4], "constant.action": [3, 7]}
    table = coordlab.sweep(
        "min_effort", [Leveller, "constant:action=1"], vary=vary, runs=1, blocks=1
    )
    assert list(table["mean_action"]) == [2.5, 4.5, 3.5, 5.5]


@pytest.mark.parametrize("per", ["cell", "run", "decision"])
@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_unlike_cells_make_one_table_in_memory_or_a_file(tmp_path, per, name):
    vary = {"agent": ["fictitious", ["random", "pattern"]], "continuous": [False, True]}
    request = {"vary": vary, "per": per, "runs": 3, "seed": 1, "inner_state": True}
    expected = coordlab.sweep("van_huyck", workers=1, **request)
    coordlab.sweep("van_huyck", workers=3, out=tmp_path / name, **request)
    written = (pd.read_csv if name == "a.csv" else pd.read_parquet)(tmp_path / name)
    assert len(written) == {"cell": 4, "run": 12, "decision": 1800}[per]
    as_words = {"agent": str, "continuous": bool if name == "a.csv" else str}
    if name == "a.csv":
        expected["continuous"] = expected["continuous"] == "true"
    pd.testing.assert_frame_equal(
        written.astype(as_words),
        expected.astype(as_words),
        check_dtype=False,
        check_categorical=False,
    )
    assert [file.name for file in tmp_path.glob("[!.]*")] == [name]


@pytest.mark.parametrize(
    ("key", "text", "values"),
    [
        ("costs", "0.1:0.3:0.1", ["0.1", "0.2", "0.3"]),
        ("rounds", "[8:10; 100]", ["8", "9", "10", "100"]),
        ("costs", " 50|500 , 900,", ["50|500", "900"]),
        ("agent", "a:x=1e+3,y=2,b+m.n:C", [["a:x=1e+3,y=2"], ["b", "m.n:C"]]),
    ],
)
def test_values_as_people_type_them(key, text, values):
    assert values_of(key, text) == values


KILLED = """
import os, coordlab
def progress(done, total):
    if done == 3:
        os._exit(9)
coordlab.sweep("min_effort", "random", vary={"rounds": [10, 20]}, runs=20, per="decision",
               out="out.csv", progress=progress)
"""


def test_a_killed_sweep_resumes_with_its_parts_and_its_drawn_seed(tmp_path):
    out = tmp_path / "out.csv"
    assert subprocess.run([sys.executable, "-c", KILLED], cwd=tmp_path).returncode == 9
    assert not out.exists()
    request = {"vary": {"rounds": [10, 20]}, "runs": 20, "per": "decision"}
    done = []
    summary = coordlab.sweep(
        "min_effort", "random", out=out, workers=1, progress=lambda *n: done.append(n), **request
    )
    assert done[0][0] == 3
    assert list(tmp_path.glob("[!.]*")) == [out]
    whole = tmp_path / "whole.csv"
    coordlab.sweep("min_effort", "random", out=whole, seed=summary["seed"][0], **request)
    assert out.read_bytes() == whole.read_bytes()


def test_other_requests_and_edited_classes_do_not_take_old_parts(tmp_path, monkeypatch):
    def parts_found(**changes):
        def interrupt(done, total):
            found.append(done)
            if len(found) == 2:
                raise KeyboardInterrupt

        found = []
        request = {"vary": {"level": [1, 2, 3]}, "runs": 1, "seed": 1} | changes
        with pytest.raises(KeyboardInterrupt):
            coordlab.sweep(
                "van_huyck", Leveller, out=tmp_path / "a.csv", progress=interrupt, **request
            )
        return found[0]

    assert [parts_found(), parts_found()] == [0, 1]
    changes = [{"seed": 2}, {"runs": 2}, {"rounds": 5}, {"vary": {"level": [2, 1, 3]}}]
    assert [parts_found(**change) for change in changes] == [0] * 4
    monkeypatch.setattr(Leveller, "choose", lambda self, game, rng: 7)
    assert parts_found() == 0


def test_the_command_writes_a_table_and_a_plot(tmp_path, capsys):
    words = "sweep goeree_holt --agent fictitious --vary Costs=0.25,0.75 --runs 5 --seed 1 --out"
    main([*words.split(), str(tmp_path / "costs.csv")])
    expected = coordlab.sweep(
        "goeree_holt", "fictitious", vary={"costs": [0.25, 0.75]}, runs=5, seed=1
    )
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "costs.csv"), expected, check_dtype=False)
    assert (tmp_path / "costs.png").read_bytes().startswith(b"\x89PNG")
    assert len(capsys.readouterr().out.splitlines()) == 3


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "Nothing is varied"),
        ("--vary cost=1,2", "Did you mean costs?"),
        ("--vary memory=3,7", "neither a setting nor a parameter"),
        ("--vary participation_fee=1,2", "does not change this simulation"),
        ("--vary rounds=", "has no values"),
        ("--vary rounds=5,5.0", "same value twice"),
        ("--vary rounds=9:1", "is not a range"),
        ("--vary costs=0,25", "ambiguous"),
        ("--vary group_size=2,3", "At group_size=3: participants = 20 cannot be split"),
        ("--vary samples=1,0", "At samples=0: agent: pattern: samples=0 is outside"),
        ("--vary rounds=1:999999999999", "over 10,000 values"),
        ("--vary rounds=1:200 --vary samples=1:200", "40,000 cells"),
        ("--vary rounds=10,20 --runs 9999999", "limit is 10,000,000,000"),
        ("--vary rounds=1,2 --set rounds=3", "both set and varied"),
        ("--vary agent=ewa,random", "both given and varied"),
        ("--vary rounds=1,2 --set runs=3", "Unknown setting"),
        ("--vary rounds=1,2 --per round", "Choose from: cell, run, decision"),
        ("--vary rounds=1,2 --window 0", "window = 0 is not allowed"),
        ("--vary rounds=1,2 --plot a.gif", "ends in .png or .pdf"),
        ("--vary rounds=1,2 --cluster missing.json", "no connection file"),
    ],
)
def test_bad_input_gets_one_message_and_no_file(words, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="2"):
        main(["sweep", "min_effort", "--agent", "pattern", "--out", "a.csv", *words.split()])
    printed = capsys.readouterr().err
    assert message in printed
    assert (printed.count("\n"), list(tmp_path.iterdir())) == (1, [])
