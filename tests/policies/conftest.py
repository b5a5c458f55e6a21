import pytest

from tests.support.model_server import StandInServer


@pytest.fixture
def model(monkeypatch, tmp_path):
    """A stand-in for a language model's server, and an empty working folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0.01)
    monkeypatch.setattr("coordlab.policies.model_server._RATE_LIMIT_PAUSE", 0.01)
    with StandInServer() as server:
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        yield server
