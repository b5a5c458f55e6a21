"""check.R must reach the report's means and tests by itself, in R."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from coordlab import load_design, read_decisions, simulate
from coordlab.output.files import change_together
from coordlab.output.tables import as_csv
from coordlab.package.r_script import r_script
from coordlab.report.writing import comparisons_in

EFFORT = r"""
preset = "van_huyck"
participants = 6
group_size = 3
rounds = 6
[treatments.'a "quoted" \\ Größe']
[treatments.dear]
costs = 0.15
[treatments.talk]
messages = "intent"
[analysis]
outcomes = ["late_effort", "first_effort", "late_minimum", "wasted_effort", "coordination",
            "convergence", "efficiency"]
"""
STAGES = """
game = "formula"
participants = 6
group_size = 3
rounds = 3
matching = "round"
seats = ["Manager", "Worker", "Worker"]
actions = {Low = 0, High = 1}
payoff = "bonus * min(Worker) + state * level"
parameters.level = 2
draws.state = {value = "pick(1, 2, 3)"}
stages = [{name = "bonus", who = "Manager", actions = [1, 2]}, {name = "action", who = "Worker"}]
[treatments.short]
[treatments.long]
continuation = 0.5
[analysis]
outcomes = ["share_2", "bonus", "payoff_manager", "high", "gap", "theirs"]
window = 2
[analysis.measures]
high = "sum(x == 1 for x in Worker) / count(group) if bonus > 1 else max(group)"
gap = "abs(own - mean(group)) * state / level"
theirs = "sum(others)"
"""
HUNT = """
preset = "stag_hunt"
participants = 4
matching_group = 2
rounds = 4
[treatments.one]
[treatments.two]
history = true
[analysis]
outcomes = ["coordination", "share_1"]
"""
DEALT = 'assign = "matching_group"'


def played(design, runs):
    """People's sessions, in which one person of every third session leaves after round 1."""
    table = simulate(design, "random", runs=runs, seed=3)
    left = table.eval("session % 3 == 0 and participant == 1 and round > 1")
    return table.assign(source=np.where(left, "takeover", "human"))


def in_sequence(design, runs):
    """The same people play both treatments, as another laboratory's table may have it."""
    table = played(design, runs)[["session", "treatment", "round", "participant", "action"]]
    later = table["treatment"] == "two"
    return table.assign(
        session=(table["session"] + 1) // 2,
        round=table["round"] + 4 * later,
        group=(table["participant"] + 1) // 2,
    )


@pytest.mark.parametrize(
    ("text", "make", "runs", "from_coordlab"),
    [
        (EFFORT, played, 12, {"convergence", "efficiency"}),
        (STAGES, played, 14, {"theirs"}),
        (HUNT, played, 8, set()),
        (DEALT + HUNT, played, 5, set()),
        (DEALT + HUNT, played, 16, set()),
        (HUNT, in_sequence, 8, set()),
        ('preset = "min_effort"\nblocks = 2\nrounds = 6', played, 2, set()),
    ],
    ids=["effort", "stages", "matrix", "few dealt", "many dealt", "within units", "costs"],
)
def test_r_gets_the_reports_means_and_tests(text, make, runs, from_coordlab, saved, run_r):
    Path("design.toml").write_text(text, "utf-8")
    reading = read_decisions(saved(make(load_design("design.toml"), runs)), "design.toml")
    comparison = comparisons_in(reading)[0]
    script = r_script(comparison)
    data = as_csv(reading.decisions.join(script.columns), exact=True)
    change_together(Path(), {"check.R": script.text, "data/decisions.csv": data})
    assert {name for name in script.outcomes if f"table_{name}" in script.columns} == from_coordlab

    means, *tests = run_r(Path())
    assert list(means["outcome"].unique()) == comparison.leading
    assert len(tests) == (comparison.factor == "treatment")
    for name in script.outcomes:
        ours = comparison.outcomes[name]
        for found, wanted in zip([means, *tests], [ours.means, ours.tests], strict=False):
            found = found[found["outcome"] == name].drop(columns="outcome").reset_index(drop=True)
            pd.testing.assert_frame_equal(
                found, wanted[found.columns], check_dtype=False, rtol=1e-9, atol=1e-12
            )
