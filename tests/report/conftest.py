import pytest


@pytest.fixture
def undrawn(monkeypatch):
    """Figures are built but not rendered, which is most of a small report's time."""
    monkeypatch.setattr("coordlab.report.document.rendered", lambda figure, kind: b"")
