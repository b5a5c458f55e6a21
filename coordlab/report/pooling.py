"""Decides which sessions are pooled into one arm, and which stand apart.

Sessions stand apart if they differ in the rules of play, in what a point is worth or in their
agents. They stand apart for their clocks too, unless they have the same treatment name. Any other
difference is only listed. A setting that a file did not record sets no session apart.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from coordlab.analysis.rules import (
    Settings,
    block_settings,
    has_too_few_people,
    paid_blocks,
    repeats_one_game,
)
from coordlab.analysis.samples import Sample, samples_in, units_in
from coordlab.analysis.scope import Scope
from coordlab.design import BLOCK_KEYS, Design
from coordlab.errors import InputError
from coordlab.inputs.spelling import spell
from coordlab.loading.designs import AGENT_KEYS, CLOCK_KEYS, SESSION_KEYS
from coordlab.play.columns import HUMAN
from coordlab.report.arms import Arm, Cast, Sessions
from coordlab.report.words import count, listed, some_of

MAX_ARMS = 30
_SIZES = ("participants", "matching_group")
_CLOCKS_OF_PLAY = tuple(
    key for key in CLOCK_KEYS if key not in ("lobby_seconds", "reading_seconds")
)


class ByBlock(tuple[Hashable, ...]):
    """The values of a setting that changes from block to block."""


def arms_in(decisions: pd.DataFrame, block: int | None) -> list[Arm]:
    """The arms, with people's first. Their order does not depend on the order of the rows."""
    alike: dict[Hashable, list[Sessions]] = defaultdict(list)
    for sessions in _sessions_in(decisions):
        rules = frozenset(play_settings(sessions.design).items())
        alike[sessions.treatment, sessions.cast, rules].append(sessions)
    arms = [_arm(pool, block) for each in alike.values() for pool in _by_session_settings(each)]
    if len(arms) > MAX_ARMS:
        raise InputError(
            f"A report holds {MAX_ARMS} treatments and designs, and these data have {len(arms)}. "
            "Give fewer files, or check which column is the treatment."
        )
    treatments = decisions.get("treatment", pd.Series()).array
    in_order = list(treatments.categories if isinstance(treatments, pd.Categorical) else ())
    order = {str(name): place for place, name in enumerate(in_order)}
    arms.sort(key=lambda arm: (arm.cast, order.get(arm.treatment, -1), *_place(arm)))
    return _with_agents_pairs(arms)


def play_settings(design: Design) -> Settings:
    """The rules of play, apart from the session's size, its costs and its number of repeats."""
    blocks = design.each_block
    first_paid = paid_blocks(design)[0].number
    if repeats_one_game(design) and all(block.paid for block in blocks[first_paid:]):
        blocks = blocks[:first_paid]
    each = [block_settings(b) | {"regroup": b.regroup, "paid": b.paid} for b in blocks]
    used = dict.fromkeys(key for settings in each for key in settings)
    by_block = {key: ByBlock(settings.get(key) for settings in each) for key in used}
    elsewhere = {"blocks", *_SIZES, *BLOCK_KEYS, *design.payoff_keys}
    keys = [key for key in ("game", "continuous", *design.game_keys) if key not in elsewhere]
    settings: Settings = {"blocks": len(blocks)} | {key: getattr(design, key) for key in keys}
    for key, values in by_block.items():
        if len(set(values)) > 1:
            settings[key] = values
        elif key != "costs":
            settings[key] = values[0]
    return settings


def pooled_differences(arm: Arm) -> Iterator[str]:
    """Sentences on the ways in which an arm's sessions differ, although they are pooled."""
    own = [each for each in arm.sessions if each.cast == arm.cast]
    found: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for each in own:
        design = each.design
        settings = {key: getattr(design, key) for key in (*_SIZES, *SESSION_KEYS)}
        settings |= {
            "blocks": len(design.each_block),
            "costs": tuple(sorted(paid_blocks(design)[0].costs)),
        }
        for key in (key for key in settings if key not in each.unrecorded):
            found[key][spell(settings[key]) or "the default"] |= each.names
    differing = [f"{key} ({_tally(values)})" for key, values in found.items() if len(values) > 1]
    if differing:
        yield f"The sessions of {arm.name} are pooled, although they differ in {listed(differing)}."
    unknown = {name for each in own if each.unrecorded for name in each.names}
    if unknown and not all(each.unrecorded for each in own):
        yield (
            f"For {count(len(unknown), 'session')} of {arm.name}, the file does not record the "
            "money, the clocks or the agents' seats. They are taken to be as in the other sessions."
        )


def changes_of_wording(arm: Arm) -> Iterator[str]:
    """A sentence if the arm's sessions were not all created with the same words."""
    sessions: dict[str, set[str]] = defaultdict(set)
    for each in arm.sessions:
        if each.cast == arm.cast and "words" in each.decisions:
            pairs = each.decisions[["words", "session"]].dropna().drop_duplicates().astype(str)
            for words, session in pairs[pairs["words"] != ""].itertuples(index=False):
                sessions[words].add(session)
    if len(sessions) > 1:
        versions = [
            f"{words} in session{'s' * (len(sessions[words]) > 1)} {some_of(sessions[words])}"
            for words in sorted(sessions)
        ]
        yield (
            f"The wording changed within {arm.name}, and its sessions are still pooled. The "
            f"column “words” tells the versions apart: {'; '.join(versions)}."
        )


def _tally(sessions: dict[str, set[str]]) -> str:
    counts = {value: count(len(names), "session") for value, names in sorted(sessions.items())}
    return ", ".join(f"{value} in {sessions}" for value, sessions in counts.items())


def _sessions_in(decisions: pd.DataFrame) -> Iterator[Sessions]:
    units = units_in(decisions)
    for sample in samples_in(decisions):
        casts = _casts(decisions[["session", "participant", "source"]][sample.rows], sample)
        for cast in np.unique(casts):
            rows = np.flatnonzero(sample.rows)[casts == cast]
            table = decisions if len(rows) == len(decisions) else decisions.iloc[rows]
            yield Sessions(*sample[:3], Cast(cast), table, units[rows])


def _casts(seats: pd.DataFrame, sample: Sample) -> np.ndarray:
    """The cast of each row's session."""
    person = seats["participant"].where(seats["source"] == HUMAN)
    people = person.groupby(seats["session"]).transform("nunique").to_numpy()
    few = has_too_few_people(people, sample.design) & (not sample.unrecorded)
    return np.select([people == 0, few], [Cast.AGENTS, Cast.FEW_PEOPLE], Cast.PEOPLE)


def _session_settings(sessions: Sessions) -> Settings:
    """Those settings outside the rules of play that set sessions apart."""
    design = sessions.design
    keys = ["points_per_unit", *(AGENT_KEYS if design.agent_seats else ["agent_seats"])]
    keys += [] if sessions.treatment else _CLOCKS_OF_PLAY
    return {key: getattr(design, key) for key in keys if key not in sessions.unrecorded}


def _by_session_settings(alike: list[Sessions]) -> list[list[Sessions]]:
    """Sessions whose settings are unknown join the others, if those all have the same."""
    known: dict[Hashable, list[Sessions]] = defaultdict(list)
    for each in alike:
        if not each.unrecorded:
            known[frozenset(_session_settings(each).items())].append(each)
    pools, unknown = list(known.values()), [each for each in alike if each.unrecorded]
    if len(pools) != 1:
        return [*pools, unknown] if unknown else pools
    settings = _session_settings(pools[0][0])
    return [
        pools[0] + [each._replace(design=each.design.with_changes(settings)) for each in unknown]
    ]


def _arm(pool: list[Sessions], block: int | None) -> Arm:
    settings = play_settings(pool[0].design) | _session_settings(pool[0])
    pool = sorted(pool, key=lambda each: (-len(each.design.each_block), _first_session(each)))
    return Arm(tuple(pool), settings, Scope.of([pool[0].design], block))


def _place(arm: Arm) -> tuple[Hashable, ...]:
    return min(map(_first_session, arm.sessions)), arm.treatment, repr(arm.settings)


def _first_session(sessions: Sessions) -> tuple[int, str]:
    """Sorts 2 before 10. It ignores the "#2" that a name gets from the order of the files."""
    names = (re.sub(r" #\d+$", "", name) for name in sessions.names)
    return min((len(name.partition(" ")[0]), name) for name in names)


def _with_agents_pairs(arms: list[Arm]) -> list[Arm]:
    """In the battle of the sexes, pairs of agents are shown beside people's, as a kind of pair."""
    kept: list[Arm] = []
    for arm in arms:
        hosts = [
            place
            for place, other in enumerate(kept)
            if "meeting" in arm.entries
            and (arm.cast, other.cast) == (Cast.AGENTS, Cast.PEOPLE)
            and other.treatment == arm.treatment
            and play_settings(other.design) == play_settings(arm.design)
        ]
        if hosts:
            host = kept[hosts[0]]
            kept[hosts[0]] = replace(host, sessions=host.sessions + arm.sessions)
        else:
            kept.append(arm)
    return kept
