import warnings

import pytest


@pytest.fixture
def without_warnings():
    """A warning would reach the user's terminal, so it fails the test."""
    with warnings.catch_warnings(action="error"):
        # The collector raises these at any time, about what any earlier test or library left open.
        warnings.simplefilter("default", ResourceWarning)
        yield


@pytest.fixture
def undrawn(monkeypatch):
    """Figures are built but not rendered, which is most of a small report's time."""
    monkeypatch.setattr("coordlab.report.document.rendered", lambda figure, kind: b"")
