"""Random draws that depend only on who draws and when. Compiled code makes the same draws.

The generator is SplitMix64 (Steele, Lea and Flood 2014). Its state is one word, so each seat opens
a fresh stream for each step of each round, where a numpy generator would cost more than the move.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agents.kernels import Floats, kernel

Stream = NDArray[np.uint64]
Key = Any  # a 64-bit word, or an array of them; the same code serves both

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_11, _27, _30, _31 = (np.uint64(bits) for bits in (11, 27, 30, 31))

# What a key is derived for. Stored seeds depend on these numbers.
SEATS, GROUPS, COSTS, COLOURS, ROLES, LENGTHS, PAYMENT, SPARES = range(8)
# A round's steps fill the two bits that `open_stream` gives them. Any new step, such as a belief,
# therefore draws from a branch of the seat's key.
TRAITS, BEGIN, CHOOSE, LEARN = range(4)
BELIEFS = 0
DRAWS, ARMS = 100, 101  # purposes like those above: a game's draws, and dealing treatments


@kernel
def scramble(word: Key) -> Key:
    word = (word ^ (word >> _30)) * _FIRST
    word = (word ^ (word >> _27)) * _SECOND
    return word ^ (word >> _31)


@kernel
def branch(key: Key, index: Key) -> Key:
    """The key of `key`'s branch number `index`."""
    return scramble(scramble(key + _STEP) + np.uint64(index))


def derive(seed: int, *path: ArrayLike) -> Key:
    """The key at the end of a path of indices. Arrays of indices broadcast."""
    key = np.uint64(seed)
    with np.errstate(over="ignore"):
        for index in path:
            key = branch(key, index)
    return key


def fractions(keys: Key) -> Floats:
    """Each key as a draw from [0, 1)."""
    return (keys >> _11) * 2.0**-53


def new_stream(key: Key = 0) -> Stream:
    return np.array([key], np.uint64)


@kernel
def open_stream(stream: Stream, key: Key, block: int, round: int, step: int) -> None:
    """Point the stream at the draws that belong to one seat's step in one round."""
    stream[0] = branch(key, (block << 34) + (round << 2) + step)


@kernel
def _as_uniform(word: Key) -> float:
    return float(np.int64(scramble(word) >> _11)) * 2.0**-53


@kernel
def uniform(stream: Stream) -> float:
    """A draw from [0, 1)."""
    stream[0] += _STEP
    return _as_uniform(stream[0])


@kernel
def fill_uniform(stream: Stream, draws: Floats) -> None:
    """The draws that `uniform` would make one by one. Compiled, it makes several at a time."""
    word = stream[0]
    for index in range(len(draws)):
        word += _STEP
        draws[index] = _as_uniform(word)
    stream[0] = word


@kernel
def integer(stream: Stream, count: int) -> int:
    """One of 0 to `count` - 1."""
    return int(uniform(stream) * count)


@kernel
def normal(stream: Stream) -> float:
    """A standard normal draw, by Marsaglia's polar method."""
    while True:
        x, y = 2.0 * uniform(stream) - 1.0, 2.0 * uniform(stream) - 1.0
        radius = x * x + y * y
        if 0.0 < radius < 1.0:
            return x * math.sqrt(-2.0 * math.log(radius) / radius)


@kernel
def gamma(stream: Stream, shape: float) -> float:
    """A gamma draw for a shape of 1 or more (Marsaglia and Tsang 2000)."""
    centre = shape - 1.0 / 3.0
    spread = 1.0 / math.sqrt(9.0 * centre)
    while True:
        z = normal(stream)
        root = 1.0 + spread * z
        if root <= 0.0:
            continue
        cube, square = root * root * root, z * z
        height = 1.0 - uniform(stream)
        if height < 1.0 - 0.0331 * square * square:
            return centre * cube
        if math.log(height) < 0.5 * square + centre * (1.0 - cube + math.log(cube)):
            return centre * cube


@kernel
def log_gamma(stream: Stream, shape: float) -> float:
    """The logarithm of a gamma draw. The draw itself underflows for tiny shapes."""
    if shape >= 1.0:
        return math.log(gamma(stream, shape))
    return math.log(gamma(stream, shape + 1.0)) + math.log(1.0 - uniform(stream)) / shape


@kernel
def beta(stream: Stream, a: float, b: float) -> float:
    if a >= 1.0 and b >= 1.0:
        first = gamma(stream, a)
        return first / (first + gamma(stream, b))
    log_first = log_gamma(stream, a)
    return 1.0 / (1.0 + math.exp(min(log_gamma(stream, b) - log_first, 700.0)))
