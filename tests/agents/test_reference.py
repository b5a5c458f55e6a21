from dataclasses import MISSING
from pathlib import Path

import pytest

from agents import LEARNERS
from coordlab.loading.designs import spell

DOCS = Path(__file__).parents[2] / "docs"


def row(spec):
    default = "required" if spec.default is MISSING else spell(round(spec.default, 4))
    default = spell(spec.default) if spec.type is bool else default
    span = "" if spec.type is bool else "{low:g} to {high:g}".format(**spec.metadata)
    return f"| `{spec.name}` | {default} | {span} | {spec.metadata['meaning']} |"


@pytest.mark.parametrize("kind", LEARNERS, ids=lambda kind: kind.__name__)
def test_the_reference_lists_each_learner_and_parameter_as_it_is(kind):
    assert f"`{kind.name}`" in (DOCS / "learners.md").read_text("utf-8")
    page = DOCS / ("earlier-forms.md" if kind.name.startswith("humanlike_") else "learners.md")
    page = DOCS / "humanlike.md" if kind.name == "humanlike" else page
    assert set(map(row, kind.parameters())) <= set(page.read_text("utf-8").splitlines())
