import gc
import os
from itertools import count

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

from agents import engines
from coordlab import InputError, read_decisions
from coordlab.scaffold import write_study

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# Hypothesis would take examples from the modules that are loaded, and so from the tests' order.
providers._get_local_constants = providers.Constants

# The tests start hundreds of programs. Without bytecode, each would compile all that it imports.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

# At Python's default of 700 new objects, a seventh of the time goes on looking for garbage.
gc.set_threshold(50_000)


def pytest_collection_modifyitems(items):
    """Start with the longest test, so that no worker begins it when the others are finishing."""
    items.sort(key=lambda item: item.path.name != "test_promises.py")


@pytest.fixture(autouse=True)
def compile_for_large_jobs_alone():
    """Earlier tests' work is a reason to load compiled code, but not to wait for the compiler."""
    for work, seconds in engines._spent.items():
        engines._spent[work] = min(seconds, engines.PLAIN_SECONDS)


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


@pytest.fixture
def saved(tmp_path):
    """Saves a table or some bytes, and returns the path."""
    numbers = count(1)

    def save(content):
        path = tmp_path / f"file{next(numbers)}.csv"
        path.write_bytes(
            content if isinstance(content, bytes) else content.to_csv(index=False).encode()
        )
        return path

    return save


@pytest.fixture
def refusal(saved):
    """The message with which a table is refused."""

    def message(content, **options):
        with pytest.raises(InputError) as refused:
            read_decisions(saved(content), **options)
        return str(refused.value)

    return message
