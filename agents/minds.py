"""Learners' parameters and minds, laid out for many seats at once."""

from typing import cast

import numpy as np

from agents.games import Sizes
from agents.kernels import Mind, Record, record
from agents.learner import Learner


def laid_out(learner: Learner, sizes: Sizes, count: int, compiled: bool) -> tuple[Record, Mind]:
    """The learner and `count` blank minds, as compiled code or as plain Python takes them."""
    if not compiled:
        return learner, [learner.blank_mind(sizes) for _ in range(count)]
    return as_record(learner), minds_side_by_side(learner.blank_mind(sizes), count)


def as_record(learner: Learner) -> Record:
    """The learner's parameters as a record, which compiled code can read by name."""
    kinds = {spec.name: cast(type, spec.type) for spec in learner.parameters()}
    values = record(**kinds or {"unused": int})
    for name in kinds:
        values[name] = getattr(learner, name)
    return values


def minds_side_by_side(blank: Mind, count: int) -> Mind:
    """`count` blank minds, as one mind whose fields have a leading axis."""
    # One allocation for all fields is measurably faster than one for each.
    ends = np.cumsum([count * field.nbytes // 8 + 1 for field in blank])  # in aligned words
    buffers = np.split(np.zeros(ends[-1]), ends[:-1])
    return type(blank)._make(
        np.ndarray((count, *field.shape), field.dtype, buffer)
        for field, buffer in zip(blank, buffers, strict=True)
    )
