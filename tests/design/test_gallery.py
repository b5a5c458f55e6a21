from pathlib import Path

import pytest

from coordlab import load_design, simulate
from coordlab.design.checks import check_live
from coordlab.loading.designs import from_signature

ROOT = Path(__file__).parents[2]
EXAMPLES = sorted((ROOT / "examples").glob("*.toml"))


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_is_played_and_the_manual_shows_it(path):
    check_live(load_design(path))
    short = load_design(path, rounds=2) if load_design(path).blocks == 1 else load_design(path)
    table = simulate(short, seed=1)
    assert table["payoff"].notna().all()
    assert table["participant"].nunique() == short.participants
    assert from_signature(table["design"].iloc[0]).rules == short.rules
    shown = f"# {path.name}\n{path.read_text('utf-8')}```"
    assert shown in (ROOT / "docs" / "examples.md").read_text("utf-8")
