"""Rules that hold for any design: how it is written, or its data are ordered, changes nothing."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from coordlab import load_design, read_decisions, simulate, sweep, write_report
from coordlab.analysis.outcomes import unit_means
from coordlab.planning.outcomes import Outcome

pytestmark = pytest.mark.usefixtures("undrawn")


def quick(examples):
    """The same examples in every run. A failing one is shown as it is, as shrinking is slow."""
    return settings(
        max_examples=examples,
        derandomize=True,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )


# Each preset with a setting that a block may change, and two values for it.
GAMES = {
    "van_huyck": ("benefit", 0.2, 0.4),
    "stag_hunt": ("payoffs", [[45, 0], [35, 40]], [[45, 0], [42, 12]]),
    "battle_of_sexes": ("high", 2, 3),
}
SIZES = {"participants": 8, "group_size": 2, "matching_group": 4}
SEEDS = st.integers(0, 999)
COMMON = st.fixed_dictionaries(
    {
        "rounds": st.integers(2, 7),
        "matching": st.sampled_from(["block", "round"]),
        "continuation": st.sampled_from([0, 0.5]),
    }
)


def files_of(data):
    """The report's tables, apart from those that quote the input's names and design lines."""
    with tempfile.TemporaryDirectory() as folder:
        write_report(data, folder)
        paths = [path for path in Path(folder).rglob("*") if path.suffix in (".csv", ".tex")]
        return {
            path.relative_to(folder).as_posix(): path.read_text("utf-8")
            for path in paths
            if path.stem not in ("sessions", "files")
        }


@quick(3)
@given(
    preset=st.sampled_from(list(GAMES)),
    common=COMMON,
    blocks=st.integers(1, 3),
    changes=st.booleans(),
    seed=SEEDS,
)
def test_a_design_written_in_two_ways_gives_the_same_report(preset, common, blocks, changes, seed):
    key, usual, other = GAMES[preset]
    rounds = {"rounds": common["rounds"]}
    # The same two arms: first with counts and shared settings, then with everything in the blocks.
    brief = {"a": {"blocks": blocks}, "b": {"blocks": blocks, key: other}}
    spelt = {name: [rounds | {key: value}] * blocks for name, value in (("a", usual), ("b", other))}
    if changes:
        brief["b"] = {"blocks": [{}] * blocks + [{key: other}]}
        spelt["b"] = spelt["a"] + spelt["b"][:1]
    spelt = {name: {"blocks": tables, key: other, "rounds": 9} for name, tables in spelt.items()}
    one, two = (
        simulate(preset, "random", runs=4, seed=seed, treatments=arms, **SIZES, **common)
        for arms in (brief, spelt)
    )
    assert one["action"].equals(two["action"])
    assert set(one["design"]).isdisjoint(two["design"])
    assert files_of(one) == files_of(two)
    mixed = pd.concat([one[one["session"] <= 2], two[two["session"] > 2]])
    assert files_of(mixed) == files_of(one)


@quick(3)
@given(preset=st.sampled_from(list(GAMES)), common=COMMON, named=st.booleans(), seed=SEEDS)
def test_rows_sessions_and_files_in_any_order_give_the_same_report(preset, common, named, seed):
    key, _, other = GAMES[preset]
    arms = {"z": {}, "a": {key: other}}
    table = simulate(
        preset, "random", runs=6, seed=seed, treatments=arms, blocks=2, **SIZES, **common
    )
    absent = table.eval("session == 2 and participant == 1 and round > 1")
    table = table.assign(
        source=np.where(absent, "takeover", "human"), agent=np.where(absent, "ewa", "")
    )
    table = table if named else table.drop(columns="treatment")
    rng = np.random.default_rng(seed)
    shuffled = table.sample(frac=1, random_state=rng)
    assert files_of(shuffled) == files_of(table)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.csv") for number in range(4)]
        table.to_csv(paths[0], index=False)
        dealt = shuffled["session"].map(dict(enumerate(rng.permutation(6) % 3 + 1, 1)))
        for number, rows in shuffled.groupby(dealt):
            rows.to_csv(paths[number], index=False)
        assert files_of(read_decisions(paths[:0:-1])) == files_of(read_decisions(paths[0]))


def reported(table):
    with tempfile.TemporaryDirectory() as folder:
        write_report(table, folder)
        return pd.read_csv(Path(folder, "treatments.csv")).set_index(["treatment", "outcome"])[
            "mean"
        ]


SWEEP_COLUMNS = {
    "late_effort": "late_action",
    "late_minimum": "late_minimum",
    "payoff": "mean_payoff",
    "belief_accuracy": "belief_accuracy",
    **{name: f"late_{name}" for name in ("coordination", "efficiency", "alternation", "share_1")},
}


@pytest.mark.parametrize("preset", [*GAMES, "chicken", "battle_of_sexes_continuous"])
@quick(3)
@given(common=COMMON, blocks=st.sampled_from([1, 2, [{}, {"rounds": 3}]]), seed=SEEDS)
def test_report_sweep_and_plan_give_a_measure_the_same_value(preset, common, blocks, seed):
    arms = {"a": {"blocks": 2}, "b": {"blocks": blocks, "beliefs": True, "belief_prize": 0}}
    design = load_design(preset, treatments=arms, **SIZES, **common)
    request = {"vary": {}, "runs": 3, "seed": seed}
    cells = sweep(design, "random", **request).set_index("treatment")
    moves = sweep(design, "random", per="decision", **request)
    means = reported(moves.assign(session=moves["session"] + 10 * moves["cell"]))
    compared = [(arm, name) for arm, name in means.index if name in SWEEP_COLUMNS]
    assert len(compared) >= 7
    for arm, name in compared:
        assert cells.loc[arm, SWEEP_COLUMNS[name]] == pytest.approx(means[arm, name], abs=1e-7), (
            name
        )
    for arm, name in means.index:
        if all((other, name) in means for other in arms) and not name.endswith("_change"):
            planned = Outcome.named(name, None, None, list(design.arms.values()))
            groups = planned.of_groups(moves[moves["treatment"] == arm], design.arm(arm))
            assert unit_means(groups)["mean"].mean() == pytest.approx(means[arm, name]), name
