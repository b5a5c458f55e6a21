import numpy as np
import pytest
from scipy import stats

from agents import randomness


@pytest.fixture(autouse=True)
def words_wrap_around():
    with np.errstate(over="ignore"):
        yield


def test_the_generator_is_splitmix64():
    """The first outputs of the reference code for the seed 1234567."""
    words = [6457827717110365317, 3203168211198807973, 9817491932198370423]
    stream = randomness.new_stream(1234567)
    assert [randomness.uniform(stream) for _ in words] == [(word >> 11) / 2**53 for word in words]


@pytest.mark.parametrize(
    ("draw", "shapes", "law"),
    [
        (randomness.uniform, (), stats.uniform),
        (randomness.normal, (), stats.norm),
        (randomness.gamma, (2.5,), stats.gamma),
        (randomness.beta, (3.0, 40.0), stats.beta),
        (randomness.beta, (0.2, 0.7), stats.beta),
        (randomness.beta, (0.05, 9.0), stats.beta),
    ],
)
def test_draws_follow_their_laws(draw, shapes, law):
    stream = randomness.new_stream(1)
    draws = [draw(stream, *shapes) for _ in range(4000)]
    assert stats.kstest(draws, law(*shapes).cdf).pvalue > 0.01


def test_neighbouring_seeds_runs_and_seats_get_different_keys():
    runs, seats = np.arange(200)[:, None], np.arange(50)
    keys = [randomness.derive(seed, runs, randomness.SEATS, seats) for seed in range(20)]
    assert len(np.unique(keys)) == 20 * 200 * 50
