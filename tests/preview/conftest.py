import pytest

from coordlab.texts.study import Study, reading


@pytest.fixture
def in_study(own_study, monkeypatch):
    """Work in a new study. Its settings are read when a text is first needed."""
    monkeypatch.chdir(own_study)
    with reading(Study()):
        yield own_study
