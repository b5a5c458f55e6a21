import os

import pytest

from coordlab.scaffold import write_study
from tests.support import browser, postgres
from tests.support.plain_study import Database
from tests.support.server import Server


def _needs(found, what):
    """A newcomer's machine may lack these. CI's must not."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed.")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One devserver for the tests that neither change the study nor stop the server."""
    folder = tmp_path_factory.mktemp("served")
    write_study(folder)
    with Server(folder) as running:
        yield running


@pytest.fixture(scope="session")
def new_postgres_database():
    _needs(postgres.programs(), "Postgres")
    with postgres.postgres() as new_database:
        yield new_database


@pytest.fixture(scope="module")
def chromium():
    _needs(browser.chromium_path(), "Chromium")
    with browser.chromium() as running:
        yield running


@pytest.fixture
def firefox(tmp_path):
    _needs(browser.firefox_path(), "Firefox")
    with browser.firefox(tmp_path) as running:
        yield running


@pytest.fixture
def new_tab(chromium):
    """Opens a link in a browser of its own. No script may fail, and no request leave the server."""
    faults, tabs = [], []

    def open_link(link, device=browser.LAPTOP):
        tabs.append(browser.new_tab(chromium, device, faults))
        tabs[-1].goto(link)
        return tabs[-1]

    yield open_link
    for tab in tabs:
        tab.context.close()
    # oTree's own script for browser bots raises this, after it has submitted the form.
    assert [fault for fault in faults if fault != "form.on is not a function"] == []


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, own_study):
    """An empty database of each kind, for `own_study`."""
    if request.param == "sqlite":
        return Database(own_study)
    return Database(own_study, request.getfixturevalue("new_postgres_database")())
