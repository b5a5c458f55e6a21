"""The independent unit: a set of people who ever met, directly or through others."""

import numpy as np
import pandas as pd

from agents.kernels import Ints


def unit_of_rows(decisions: pd.DataFrame) -> Ints:
    """Each row's unit, from 0. An agent links the groups that it sits in, as a person does."""
    session = pd.factorize(decisions["session"])[0]
    person = pd.factorize(combined(session, pd.factorize(decisions["participant"])[0]))[0]
    places = (decisions[key].to_numpy(np.int64) for key in ("block", "round", "group"))
    meeting = pd.factorize(combined(session, *places))[0]
    host = np.empty(meeting.max(initial=-1) + 1, np.int64)
    host[meeting] = person  # any one member stands for a meeting
    return _components(person, host[meeting])[person]


def unit_means(groups: pd.DataFrame) -> pd.DataFrame:
    """From `group_outcomes`: the `mean` over each unit's groups."""
    keys = [key for key in ("treatment", "session", "unit") if key in groups]
    return groups.groupby(keys, observed=True, sort=False, as_index=False)[["mean"]].mean()


def combined(*codes: Ints) -> Ints:
    """One number for each mix of the codes, which sorts as they do."""
    key = np.zeros(len(codes[0]), np.int64)
    for code in codes:
        key = key * (int(code.max(initial=0)) + 1) + code
    return key


def _components(one: Ints, other: Ints) -> Ints:
    """Each node's connected component, given the links. Importing scipy's takes far longer."""
    root = np.arange(one.max(initial=-1) + 1)
    while (apart := one != other).any():
        low, high = np.minimum(one, other)[apart], np.maximum(one, other)[apart]
        np.minimum.at(root, high, low)
        while (root != root[root]).any():
            root = root[root]
        one, other = root[low], root[high]
    return np.unique(root, return_inverse=True)[1]
