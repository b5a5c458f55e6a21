from itertools import count

import pytest

from coordlab import InputError, read_decisions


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
