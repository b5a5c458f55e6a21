import pytest

from tests.support import reader


@pytest.fixture(scope="module")
def read(study):
    with reader.reader(study) as read:
        yield read
