"""All that the promises are checked against: what each browser received, and the exports."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, wraps
from itertools import pairwise

from tests.promises.designs import (
    ARMS,
    SECOND_RATE,
    arm_settings,
    block_settings,
    deals_arms,
    set_size,
    starts_when_full,
)
from tests.promises.pages import QUESTIONS
from tests.promises.terms import Terms
from tests.support.formula_rules import Played
from tests.support.server import Session

RENAMED = "_again"  # ends the name of a draw that a twin session makes anew


@dataclass(eq=False)
class Diary:
    number: int
    habit: str
    visits: list
    slips: list

    def on(self, *names):
        return [visit for visit in self.visits if visit.page.name in names]

    @cached_property
    def terms(self):
        """None for someone who never saw the instructions."""
        return next((Terms(visit.page.text) for visit in self.on("Instructions")), None)

    @property
    def arm(self):
        """The treatment whose instructions they read."""
        return ARMS[bool(self.terms) and self.terms.points_per_unit == SECOND_RATE]

    @property
    def in_lobby(self):
        return [visit for visit in self.visits if visit.page.is_lobby]

    def in_round(self, name, place):
        return [visit for visit in self.on(name) if self.terms.place_of(visit.page) == place]

    def asked(self, name, place):
        """The visits to the page of this stage in this round."""
        visits = (visit for visit in self.on(*QUESTIONS) if visit.page.field == name)
        return [visit for visit in visits if self.terms.place_of(visit.page) == place]

    def first_opened(self, visit):
        """When the person first saw this page, which they may have opened again since."""
        return next(each.opened_at for each in self.visits if each.page.url == visit.page.url)

    @property
    def earnings(self):
        """The last page that they saw, when they came to be paid."""
        return self.visits[-1].page

    @property
    def stopped_at(self):
        return next((v.closed_at for v in self.visits if v.sent == {"stop": "yes"}), None)


def in_each_set(promise):
    """Seats that start together with one treatment play as a session of their own would."""

    @wraps(promise)
    def cases(record):
        return (case for part in record.sets.values() for case in promise(part))

    return cases


def without_formulas(promise):
    """Marks a promise that reads the one table of a game that has no formula."""

    @wraps(promise)
    def cases(record):
        return () if record.has_formulas else promise(record)

    return cases


def with_formulas(promise):
    @wraps(promise)
    def cases(record):
        return promise(record) if record.has_formulas else ()

    return cases


class Row(dict):
    """A row of an export."""

    def __init__(self, cells):
        super().__init__({name.removesuffix(RENAMED): cell for name, cell in cells.items()})

    @property
    def place(self):
        """The block as pages count it, which is in the order of play, and the round."""
        return int(self.get("position") or self["block"]), int(self["round"])

    @property
    def listed_place(self):
        """The same with the block's number in the design."""
        return int(self["block"]), int(self["round"])

    @property
    def number(self):
        return int(self["participant"] or 0)

    @property
    def action(self):
        return Fraction(self["action"])

    @property
    def how(self):
        """One of human, agent, takeover, absent and lost."""
        return self.get("reason") or self["source"]


@dataclass
class Record:
    design: dict  # for what must stay hidden and for formulas: other terms are read from the pages
    session: Session
    diaries: list
    commands: list  # the experimenter's, each with its time
    exports: dict
    twin: "Record | None" = None

    @cached_property
    def decisions(self):
        return list(map(Row, self.exports["decisions"]))

    @cached_property
    def absences(self):
        return list(map(Row, self.exports["absences"]))

    @cached_property
    def sets(self):
        """A record for each arm and start. Those who never started have None for the start."""
        if not starts_when_full(self.design) and not deals_arms(self.design):
            return {None: self}
        seats, people = {row.number: self._set_by(row) for row in self._first_rounds}, {}
        for diary in self.diaries:
            has_started = diary.number in seats and diary.earnings.name != "NoSeat"
            people[diary] = seats[diary.number] if has_started else (diary.arm, None)
        keys = dict.fromkeys([*seats.values(), *people.values()])
        return {key: self._part(key, seats, people) for key in keys}

    def set_of(self, diary):
        return next(part for part in self.sets.values() if diary in part.diaries)

    @property
    def _first_rounds(self):
        return [row for row in self.decisions + self.absences if row.place == (1, 1)]

    def _set_by(self, row):
        """Groups are numbered through the session, and all generated sets have equally many."""
        if not starts_when_full(self.design):
            return row["treatment"], None
        groups = set_size(self.design) // self.design["group_size"]
        return row.get("treatment") or ARMS[0], (int(row["group"]) - 1) // groups

    def _part(self, key, seats, people):
        exports = self.exports | {
            name: [row for row in self.exports[name] if seats[Row(row).number] == key]
            for name in ("decisions", "absences")
        }
        return replace(
            self,
            design=arm_settings(self.design, key[0]),
            diaries=[diary for diary in self.diaries if people[diary] == key],
            exports=exports,
            twin=self.twin and self.twin.sets.get(key),
        )

    @property
    def readers(self):
        """The people who saw the instructions."""
        return [diary for diary in self.diaries if diary.terms]

    def payment(self, diary):
        """Someone whose seat has gone to an agent has a row, but no number by which to find it."""
        rows = (row for row in map(Row, self.exports["payments"]) if row.number == diary.number)
        return next(rows, {"attendance": "left"})

    def rounds_of(self, number):
        """A participant's rounds in order, played or not."""
        own = (row for row in self.decisions + self.absences if row.number == number)
        return sorted(own, key=lambda row: row.place)

    def own_moves(self, diary):
        return [row for row in self.rounds_of(diary.number) if row.how == "human"]

    def others(self, row):
        """The rows of the other members of this row's group."""
        return [other for other in self._groups[row.place, row["group"]] if other is not row]

    @property
    def has_formulas(self):
        return "rules" in self.design

    def settings_of(self, row):
        return block_settings(self.design)[int(row["block"]) - 1]

    def is_rematched(self, row):
        return self.settings_of(row)["matching"] != "block"

    def played(self, row):
        """The round of a formula game to which a decision belongs."""
        return Played.from_rows(self.settings_of(row)["rules"], [row, *self.others(row)])

    def began(self, place):
        """When the first person came to this round, or to a later one."""
        return min(
            (
                before.closed_at
                for diary in self.readers
                for before, visit in pairwise(diary.visits)
                if re.search(r"[Rr]ound \d", visit.page.title)
                and diary.terms.place_of(visit.page) >= place
            ),
            default=0,
        )

    def times_of(self, *commands):
        return [at for at, command in self.commands if command in commands]

    def running(self, start, end):
        """The seconds between two moments in which the session was not paused."""
        return sum(not self.is_paused(second) for second in range(start, end))

    def is_paused(self, second):
        given = [command for at, command in self.commands if at <= second]
        return [each for each in given if each not in ("step in", "close")][-1:] == ["pause"]

    def is_undisturbed(self, start, end):
        """Whether the experimenter did nothing between two moments."""
        return not self.is_paused(start) and not any(
            start - 1 <= at <= end for at, _ in self.commands
        )

    @cached_property
    def _groups(self):
        groups = defaultdict(list)
        for row in self.decisions + self.absences:
            groups[row.place, row["group"]].append(row)
        return groups
