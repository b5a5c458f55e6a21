"""Checks an online study by its people's diaries and its exports, with arithmetic of its own."""

import math
from collections import Counter, defaultdict
from fractions import Fraction
from statistics import fmean

from tests.support.crowd import ARMS, DESIGN, FIRM, LOST_ROUND_POINTS
from tests.support.page_text import number
from tests.support.recount import points

# A page that has answered this lately counts as open, so a silence cannot be noticed sooner.
_ROLL_CALL_SECONDS = 2
_SECONDS_TO_RECONNECT = 1
_SECONDS_TO_MISS_A_PAGE = 4  # a kill within this time hides the moment at which a page closed
_STARTED = ("left_playing", "finished")


class Audit:
    """`lag` is the most seconds by which a browser's clock may differ from the server's account."""

    def __init__(self, study, lag):
        self._study, self._lag = study, lag
        self._payments = {row["id"]: row for row in study.exports["payments"] if row["id"]}
        self._rounds, self._groups = defaultdict(list), defaultdict(list)
        for row in study.exports["decisions"] + study.exports["absences"]:
            self._rounds[row["participant"]].append(row)
            self._groups[row["group"], row["round"]].append(row)
        self.people = [diary for diary in study.diaries if diary.instructions]
        self.groups = defaultdict(list)  # of people, by the group's number
        for diary in self.people:
            for row in self._rounds_of(diary)[:1]:
                self.groups[row["group"]].append(diary)

    def faults(self):
        checks = (self._waits, self._leavers, self._balance, self._money, self._flow)
        return [case for check in checks for kept, case in check() if not kept]

    def started_at(self, members):
        """When the first member saw that the wait was over. None if all had left."""
        return min((diary.wait_ended_at for diary in members if diary.wait_ended_at), default=None)

    def overrun(self, diary):
        """The seconds by which a wait passed its stated end, while the server was running."""
        limit = min([diary.ready_at + self._study.lobby_seconds, *diary.limits])
        end = diary.wait_ended_at or diary.left_at
        return end - limit - self._downtime(limit, end)

    def placed_after_leaving(self):
        """Each person who was in a group that started after they had left, and how much after."""
        for members in self.groups.values():
            for diary in members:
                if (start := self.started_at(members)) and diary.left_at < start:
                    yield diary, start - diary.left_at

    def groups_by_arm(self):
        return Counter(_arm(members[0]) for members in self.groups.values())

    def stage(self, diary):
        """What became of a person. The exports decide only what the person could not see."""
        rounds, has_left = self._rounds_of(diary), diary.left_at < math.inf
        if not diary.ready_at:
            return "left_reading"
        if diary.played or rounds:
            was_broken_off = diary.way != "stops" and rounds and rounds[-1].get("reason") == "lost"
            return "left_playing" if has_left and not was_broken_off else "finished"
        was_over = self._payments[diary.id]["attendance"] == "spare"
        return "left_waiting" if has_left and not was_over else "unmatched"

    def _waits(self):
        for diary in self.people:
            if diary.ready_at:
                late = self.overrun(diary)
                yield late <= self._lag, f"{diary.id} waited {late:.1f} s too long"
            if self.stage(diary) == "unmatched":
                yield self._study.absent != "agent", f"{diary.id} got no agents"

    def _leavers(self):
        for diary, seconds in self.placed_after_leaving():
            allowed = self._lag + _ROLL_CALL_SECONDS * (diary.way == "falls silent")
            case = f"{diary.id} {diary.way}, and is put in a group {seconds:.1f} s later"
            yield diary.ready_at and seconds <= allowed, case
        for diary in self.people:
            yield diary.ready_at or not self._rounds_of(diary), f"{diary.id} only read, and plays"

    def _balance(self):
        counts = [self.groups_by_arm()[arm] for arm in ARMS]
        yield max(counts) - min(counts) <= 1, f"The arms started {counts} groups"
        for diary in self.people:
            arm, rounds = _arm(diary), self._rounds_of(diary)
            for row in rounds:
                size = len(self._groups[row["group"], row["round"]])
                kept = (row["treatment"], size) == (arm, ARMS[arm]["group_size"])
                yield kept, f"{diary.id} read of {arm}, and played {row}"
            if self.stage(diary) == "finished":
                yield len(rounds) == ARMS[arm]["rounds"], f"{diary.id} has {len(rounds)} rounds"

    def _money(self):
        for diary in self._study.diaries:
            paid = self._payments.get(diary.id, {"amount": 0})
            owed, case = 0, f"{diary.id} ({diary.leaves_in}, {diary.way}): {paid}"
            if diary.instructions:
                counted, (waited, doubt) = int(paid["seconds_waited"]), self._wait_of(diary)
                yield abs(counted - waited) <= doubt + 0.5, f"{case}, but waited {waited:.1f} s"
                owed = DESIGN["participation_fee"] + self._from_points(diary)
                owed += _in_cents(Fraction(str(DESIGN["waiting_pay"])) * counted / 60)
            received = self._study.prolific.received[diary.id]
            kept = owed == Fraction(paid["amount"]) == received
            yield kept, f"{case}, but is owed {float(owed)} and received {received}"
            if diary.instructions and not diary.last_page:
                yield diary.id in self._study.advice, f"{case}: nobody is told to look them up"
            if diary.last_page and diary.last_page.name == "Earnings":
                yield number(diary.last_page.element("amount")) == owed, f"{case}: another page"
            for row in self._rounds_of(diary):
                if row.get("source") == "human":
                    yield row["action"] == diary.choices[int(row["round"])], f"{case}: {row}"

    def _flow(self):
        for row in self._study.exports["flow"]:
            arm = row["treatment"]
            people = [diary for diary in self.people if _arm(diary) == arm]
            groups = [members for members in self.groups.values() if _arm(members[0]) == arm]
            own = Counter(map(self.stage, people))
            # A group that all left in the first round has no rows.
            without_rows = sum(diary.played and not self._rounds_of(diary) for diary in people)
            own.update(
                arrived=len(people),
                started=sum(own[stage] for stage in _STARTED),
                groups_started=len(groups) + math.ceil(without_rows / ARMS[arm]["group_size"]),
                groups_with_agents=sum(len(each) < ARMS[arm]["group_size"] for each in groups),
                groups_finished=sum({*map(self.stage, each)} == {"finished"} for each in groups),
            )
            for name in {*own, *_STARTED, "left_waiting", "unmatched", "not_started", "playing"}:
                yield int(row[name]) == own[name], f"{arm}, {name}: {row[name]}, not {own[name]}"
            waits, doubts = zip(*(self._wait_of(d) for d in people if d.ready_at), strict=True)
            for name, figure in ("mean_wait", fmean), ("longest_wait", max):
                kept = abs(float(row[name]) - figure(waits)) <= figure(doubts)
                yield kept, f"{arm}, {name}: {row[name]}, not {figure(waits):.1f}"

    def _rounds_of(self, diary):
        seat = self._payments.get(diary.id, {}).get("participant")
        return sorted(self._rounds[seat], key=lambda row: row["round"]) if seat else []

    def _wait_of(self, diary):
        """The seconds with the waiting page open, and how far the server can be unsure of them."""
        if not diary.ready_at:
            return 0, 0
        end = diary.wait_ended_at or diary.left_at
        noticed = end if diary.wait_ended_at else end + _SECONDS_TO_MISS_A_PAGE
        doubt = self._lag + self._downtime(end - self._lag, noticed, whole=True)
        doubt += self._downtime(diary.ready_at - self._lag, diary.ready_at, whole=True)
        if not diary.wait_ended_at and diary.way == "falls silent":
            doubt += end - max(diary.last_answer_at, diary.ready_at)
        return end - diary.ready_at, doubt

    def _downtime(self, start, end, whole=False):
        """The seconds of outage between two moments, or of all the outages that touch them."""
        spans = [(down, up + _SECONDS_TO_RECONNECT) for down, up in self._study.outages]
        spans = [(down, up) for down, up in spans if down < end and start < up]
        return sum(up - down if whole else min(up, end) - max(down, start) for down, up in spans)

    def _from_points(self, diary):
        earned = 0
        for row in self._rounds_of(diary):
            others = [other for other in self._groups[row["group"], row["round"]] if other != row]
            if row.get("source") == "human":
                earned += points(row | {"others": others}, DESIGN["preset"])
            earned += LOST_ROUND_POINTS * (row.get("reason") == "lost")
        return _in_cents(Fraction(earned) / DESIGN["points_per_unit"])


def _arm(diary):
    return "trios" if FIRM in diary.instructions else "pairs"


def _in_cents(amount):
    return Fraction(math.ceil(100 * amount), 100)
