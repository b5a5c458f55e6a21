"""A change to oTree whose target is gone stops the start."""

import sys
from types import ModuleType

import pytest

from coordlab.lab.otree_compat import reach
from tests.support.commands import run


@pytest.mark.parametrize(
    "change",
    [
        lambda owner: reach.require(owner, "gone"),
        lambda owner: reach.replace(owner, "gone", 1),
        lambda owner: reach.wrap(owner, "gone", print),
    ],
)
def test_a_missing_target_is_named(change):
    with pytest.raises(reach.TargetGone, match=r"otree\.export\.gone"):
        change(ModuleType("otree.export"))


def test_a_function_is_wrapped_where_otree_has_imported_it_too(monkeypatch):
    home, importer = ModuleType("otree.home"), ModuleType("otree.importer")
    home.double = importer.double = lambda number: 2 * number
    monkeypatch.setitem(sys.modules, "otree.importer", importer)
    reach.wrap(home, "double", lambda original, number: original(number) + 1)
    assert home.double(3) == importer.double(3) == 7


def test_a_template_fix_that_no_longer_applies_stops_the_start(own_study):
    script = """
from coordlab.lab.startup import templates
templates.FIXES.append(("otree/Sessions.html", "{{ gone }}", ""))
templates.install()
"""
    refusal = run(own_study, "python", "-c", script, status=1).stderr
    assert "coordlab relies on the text {{ gone }} in oTree's otree/Sessions.html" in refusal
