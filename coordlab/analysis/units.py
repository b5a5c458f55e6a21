"""The independent unit: a set of players who cannot have been influenced by anyone outside it.

Where the design is known, it fixes the units. A matching group is then one unit even if two of its
members happened never to meet. Otherwise a unit is the players who met, directly or through others.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from agents.kernels import Ints
from coordlab.design import Design


def unit_column(design: Design) -> str | None:
    """The column that tells a session's units apart in this design.

    It is None for groups that merge. Their units follow from who met, and chance has no say in it.
    """
    if design.draws_groups_again:
        return "matching_group" if design.matching_group or design.is_dealt else "session"
    return None if any(block.merges for block in design.each_block) else "group"


def unit_in_words(designs: Iterable[Design]) -> str:
    """For the sentence "A unit is ...". Another laboratory's units are the players who met."""
    designs = list(designs)
    if {unit_column(design) for design in designs} == {"group"}:
        sizes = {design.rules.players for design in designs}
        return "a pair that stays together" if sizes == {2} else "a group that stays together"
    return "a set of players who could be matched only with each other"


def unit_of_rows(decisions: pd.DataFrame, *together: Ints) -> Ints:
    """Each row's unit, from 0. An agent links the groups that it sits in, as a person does.

    Each array in `together` labels the rows. Rows of one session that share a label of 0 or more
    are put in one unit, whether or not their players met.
    """
    session = pd.factorize(decisions["session"])[0]
    person = pd.factorize(combined(session, pd.factorize(decisions["participant"])[0]))[0]
    places = [decisions[key].to_numpy(np.int64) for key in ("block", "round", "group")]
    if "design" in decisions:  # each game of a session numbers its own rounds and groups
        places.append(pd.factorize(decisions["design"])[0] + 1)
    linked = [_one_member(person, combined(session, *places))]
    for labels in together:
        linked.append(
            np.where(labels < 0, person, _one_member(person, combined(session, labels + 1)))
        )
    return _components(np.tile(person, len(linked)), np.concatenate(linked))[person]


def combined(*codes: Ints) -> Ints:
    """One number for each combination of the codes. The numbers sort as the codes do."""
    key = np.zeros(len(codes[0]), np.int64)
    for code in codes:
        key = key * (int(code.max(initial=0)) + 1) + code
    return key


def _one_member(person: Ints, label: Ints) -> Ints:
    """For each row, one of the people who share its label. All those rows get the same one."""
    codes = pd.factorize(label)[0]
    member = np.empty(codes.max(initial=-1) + 1, np.int64)
    member[codes] = person
    return member[codes]


def _components(one: Ints, other: Ints) -> Ints:
    """The connected component of each person, given the pairs of people who are linked."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    people = one.max(initial=-1) + 1
    links = coo_array((np.ones(len(one), bool), (one, other)), shape=(people, people))
    return connected_components(links, directed=False)[1].astype(np.int64)
