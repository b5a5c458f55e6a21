"""On the narrowest phone, a matrix with long labels shows every column in a readable size."""

import json

import pytest

from tests.support.browser import PHONE
from tests.support.person import Person
from tests.support.stepped_server import SteppedServer

LABELS = [
    "Zusammenarbeitsbereitschaft",
    "Alleingangsentscheidung",
    "Internationalization",
    "Counterrevolutionary",
    "Responsibilities",
    "Unwillingness",
]
SIZES = (2, 3, 4, 6)
FAULTS = """[...document.querySelectorAll('html, .scroll, td, th, .numbers span')].filter(box =>
    box.scrollWidth > box.clientWidth + 1 || box.getBoundingClientRect().right > 320.5
    || box.matches(':not(.corner)') && parseFloat(getComputedStyle(box).fontSize) < 12
).map(box => box.outerHTML.slice(0, 80))"""


def design(size):
    payoffs = [[100 * row + 15 * column for column in range(size)] for row in range(size)]
    return f"""
        game = "matrix"
        actions = {json.dumps(LABELS[:size])}
        payoffs = {payoffs}
        agent_seats = 1
        agent = "constant:action=1"
        messages = "intent"
        history = true
    """


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    designs = {f"size_{size}": design(size) for size in SIZES}
    with SteppedServer(tmp_path_factory.mktemp("narrow"), designs) as server:
        yield server


@pytest.mark.parametrize("size", SIZES)
def test_long_labels_hide_no_column(study, new_tab, size):
    link = study.create(f"size_{size}", 2).links[0]
    person, tab = Person(link), new_tab(link, PHONE | {"viewport": {"width": 320, "height": 568}})
    for page in ("Instructions", "Outcome", "Decision"):
        person.go_to(page)
        tab.goto(link)
        assert tab.evaluate(FAULTS) == [], page
