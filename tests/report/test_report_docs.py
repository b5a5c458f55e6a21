from pathlib import Path

from coordlab import analysis
from coordlab.play.columns import MEANINGS

DOCS = Path(__file__).parents[2] / "docs"


def test_every_column_has_a_row():
    page = (DOCS / "columns.md").read_text("utf-8")
    assert [name for name in MEANINGS if f"\n| `{name}` |" not in page] == []


def test_every_analysis_of_tables_is_listed():
    page = (DOCS / "report.md").read_text("utf-8")
    assert [name for name in analysis.__all__ if f"`{name}" not in page] == ["cost_effect"]
