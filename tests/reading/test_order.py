"""Rows, sessions and files in another order give the same reading."""

import numpy as np
import pandas as pd
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from coordlab import read_decisions
from tests.report.tables import mixed, random_efforts

NAMES = ["1", "2", "10", "k3v9x2ab", "a0b1c2d3"]


@st.composite
def studies(draw):
    """Sessions of ours or of another lab, with agents, two treatments and a few lost rows."""
    foreign = draw(st.booleans())
    sessions = []
    for number, name in enumerate(draw(st.permutations(NAMES))[:3]):
        table = mixed(random_efforts(sessions=1, rounds=4, size=2, seed=number))
        treatment = draw(st.sampled_from(["High", "high", "low"]))
        lost = draw(st.sets(st.integers(1, len(table) - 1), max_size=3))
        table = table.assign(session=name, treatment=treatment).drop(index=list(lost))
        if foreign:
            people = "worker " + table["participant"].astype(str)
            table = table.assign(participant=people).drop(columns=["design", "seat", "seed"])
        sessions.append(table)
    return sessions, "min_effort" if foreign else None


@settings(max_examples=5, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(study=studies(), seed=st.integers(0, 99))
def test_order_has_no_effect(study, seed, tmp_path):
    (first, *others), design = study
    rng = np.random.default_rng(seed)
    tables = {tmp_path / "a.csv": first, tmp_path / "b.csv": pd.concat(others)}
    for path, table in tables.items():
        table.to_csv(path, index=False)
    expected = read_decisions(tables, design)

    for path, table in tables.items():
        table.sample(frac=1, random_state=rng).to_csv(path, index=False)
    found = read_decisions(reversed(tables), design)
    for name in ("decisions", "files", "left_out"):
        pd.testing.assert_frame_equal(getattr(found, name), getattr(expected, name))
    assert found.notes == expected.notes

    # The same sessions, dealt to the files in another way.
    for path, table in zip(tables, [pd.concat([others[1], first]), others[0]], strict=True):
        table.to_csv(path, index=False)
    pd.testing.assert_frame_equal(read_decisions(tables, design).decisions, expected.decisions)
