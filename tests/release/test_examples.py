from pathlib import Path

import pytest

from tests.support import run_page
from tests.support.commands import run

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.release
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manuals_examples_run(page, tmp_path):
    assert "Traceback" not in run(tmp_path, "python", run_page.__file__, page).stderr
