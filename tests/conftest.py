import pytest
from hypothesis import settings

from coordlab.scaffold import write_study

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """A study as `coordlab new` writes it, for tests that change nothing in it."""
    folder = tmp_path_factory.mktemp("study")
    write_study(folder)
    return folder


@pytest.fixture
def own_study(tmp_path):
    """A study for one test to change or serve."""
    write_study(tmp_path / "study")
    return tmp_path / "study"
