"""Removes from the data whatever could name a person, or lead to the laboratory's records.

`read_decisions` has already dropped every column that the analysis does not use. What is left to do
here is to replace codes, and the answers that nobody has read.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from agents.spelling import nearest
from coordlab.errors import InputError
from coordlab.reading import Reading

FEWEST_ALIKE = 5  # words that this many people gave cannot name one of them
_MOST_SEATS = 1000  # a larger number for a person or a group is not a count, and may be an ID
_LONG_NUMBER = 1_000_000  # an answer as large as this may be a student or telephone number
_KEYS = ["session", "participant"]
_FOLDERS = re.compile(r"""(?<==)(?:[A-Za-z]:|~)?[/\\][^,;"]*[/\\]""")

Choices = Mapping[str, Collection[str]]  # the survey's own choices, by question


def anonymous(reading: Reading, choices: Choices, checked: Collection[str]) -> Reading:
    """`checked` names the covariates whose answers the author has read, and wants to publish."""
    decisions, people = reading.decisions, reading.people
    covariates = [name for name in people.columns if name not in _KEYS]
    for name in (name for name in checked if name not in covariates):
        raise InputError(f"--checked {name} names no covariate. {nearest(name, covariates)}")
    seats = decisions[_KEYS].drop_duplicates().sort_values(_KEYS)
    new = seats.assign(session=_session_names(seats["session"]), participant=_counted(seats))
    new.index = pd.MultiIndex.from_frame(seats)

    def renamed(table: pd.DataFrame) -> pd.DataFrame:
        rows = new.reindex(pd.MultiIndex.from_frame(table[_KEYS]))
        return table.assign(**{key: rows[key].array for key in _KEYS})

    decisions = renamed(decisions)
    for name in decisions.columns.intersection(["group", "matching_group"]):
        if (decisions[name] > _MOST_SEATS).any():
            decisions[name] = _counted(decisions[["session", name]])
    for name in decisions.columns.intersection(["agent", "fallback_for", "design"]):
        decisions[name] = decisions[name].map(without_folders, na_action="ignore")
    if covariates:
        people = renamed(people)
        for name in (name for name in covariates if name not in checked):
            people[name] = _answers(people[name], choices.get(name.lower(), ()))
    flow = reading.flow
    if len(flow):
        flow = flow.assign(session=_in_flow(flow["session"], seats["session"], new["session"]))
    return replace(Reading.of(decisions), design=reading.design, people=people, flow=flow)


def replaced_answers(before: Reading, after: Reading) -> Iterator[tuple[str, int]]:
    """Each covariate in which words were replaced, and the number of people who had given them."""
    for name in (name for name in before.people.columns if name not in _KEYS):
        old, new = (each.people[name].dropna().astype(str) for each in (before, after))
        if people := int((old != new).sum()):
            yield name, people


def without_folders(learner: str) -> str:
    """A learner's parameter may be a file, whose path would show the researcher's account."""
    return _FOLDERS.sub("", learner)


def _session_names(sessions: pd.Series) -> pd.Series:
    """The sessions keep their order, since the bootstrap and the order of treatments follow it.

    Codes stay codes, because only a session that has a code can hold several games.
    """
    places = pd.factorize(sessions, sort=True)[0]
    if is_numeric_dtype(sessions):
        return pd.Series(places + 1, sessions.index)
    count = places.max() + 1
    names = [f"s{number:0{len(str(count))}}" for number in range(1, count + 1)]
    return pd.Series(pd.Categorical.from_codes(places, pd.Index(names)), sessions.index)


def _in_flow(sessions: pd.Series, old: pd.Series, new: pd.Series) -> pd.Series:
    """A session in which no round was played has a row of the flow table, and no decisions."""
    names = dict(zip(old.astype(str), new.astype(str), strict=True))
    others = sessions[~sessions.isin(names)].unique()
    return sessions.map(names | {name: f"x{number}" for number, name in enumerate(others, 1)})


def _counted(table: pd.DataFrame) -> pd.Series:
    """The second column, counted from 1 in each session in which its numbers could be IDs."""
    numbers = table.iloc[:, 1]
    by_session = numbers.groupby(table["session"])
    ranks = by_session.rank(method="dense").astype(numbers.dtype)
    return numbers.mask(by_session.transform("max") > _MOST_SEATS, ranks)


def _answers(answers: pd.Series, choices: Collection[str]) -> pd.Series:
    """Each rare text gets a neutral name of its own, so the regressions keep their categories."""
    name = answers.name
    if is_numeric_dtype(answers):
        if (answers.abs() >= _LONG_NUMBER).any():
            raise InputError(
                f"The covariate {name} has a number of seven digits or more, which could be an ID "
                f"or a telephone number. Read its answers, and then add --checked {name}."
            )
        return answers
    counts = answers.dropna().astype(str).value_counts(sort=False)
    offered = np.isin(counts.index.str.casefold(), [each.strip().casefold() for each in choices])
    rare = counts.index[(counts < FEWEST_ALIKE) & ~offered]
    neutral = {text: f"withheld {number}" for number, text in enumerate(rare, 1)}
    return answers.astype("str").replace(neutral)
