"""One person's slip ends only what the instructions say."""

import re
from collections import Counter, defaultdict
from itertools import combinations, groupby

from tests.promises.pages import stated

_MISSED = ("absent", "takeover")


def whoever_keeps_to_the_time_misses_nothing(record):
    for diary in record.readers:
        if not diary.slips:
            for row in record.rounds_of(diary.number):
                yield row.how not in _MISSED, f"P{diary.number} {row.place}: {row.how}"


def everyone_has_every_round(record):
    if record.times_of("end"):
        return
    listed = sorted({row.listed_place for row in record.decisions + record.absences})
    for diary in record.readers:
        if rounds := record.rounds_of(diary.number):
            yield sorted(row.listed_place for row in rounds) == listed, f"P{diary.number}"


def agents_choose_only_where_stated(record):
    for diary in record.readers[:1]:
        sources = Counter(row.how for row in record.decisions)
        if not diary.terms.agents_stand_in:
            yield not sources["takeover"], f"{sources}"
        if not diary.terms.says("Computer agents"):
            yield set(sources) <= {"human"}, f"{sources}"


def a_prompt_return_costs_one_block_or_round(record):
    """For people whose time ran out once, and who came back within the time for a choice."""
    for diary in record.readers:
        terms, slips = diary.terms, diary.slips
        if terms.agents_stand_in or len(slips) != 1 or not slips[0].ran_out_at:
            continue
        if (
            not terms.choice_seconds
            or slips[0].back_at - slips[0].ran_out_at > terms.choice_seconds - 3
        ):
            continue
        missed = [row for row in record.rounds_of(diary.number) if row.how == "absent"]
        stretches = {_stretch(record, row) for row in missed}
        yield len(stretches) <= 1, f"P{diary.number} missed {[row.place for row in missed]}"


def a_round_is_lost_only_for_want_of_a_group(record):
    for row in record.absences:
        if row.how == "lost" and row["group"]:
            yield any(other.how == "absent" for other in record.others(row)), f"{row}"
    for place, pool, left_out, _ in _draws(record):
        roles = Counter(_role(record, row.number) for row in left_out)
        size = _group_size(record, place[0])
        if record.settings_of(left_out[0])["matching"] == "perfect_stranger":
            free = _strangers_among(record, left_out)
            yield not free, f"{place}: {free} were ready, and had not met"
        elif size and None not in roles:
            enough = len(roles) == size if _roles_are_fixed(record) else len(left_out) >= size
            case = f"{place}, set {pool}: {[row.number for row in left_out]} were all ready"
            yield not enough, case


def sitting_out_goes_by_turns(record):
    """Nobody is left out while someone who has lost fewer rounds has a place."""
    people = {diary.number for diary in record.readers}
    for place, _, left_out, placed in _draws(record):
        if not record.readers[0].terms.says("lost the most rounds get the next places"):
            continue
        before = [row for row in record.absences if row.how == "lost" and row.place < place]
        lost = Counter(row.number for row in before)
        for out in {row.number for row in left_out} & people:
            for other in {row.number for row in placed} & people:
                if _role(record, out) == _role(record, other) is not None:
                    case = f"{place}: P{out} lost {lost[out]} and P{other} {lost[other]}"
                    yield lost[out] <= lost[other], case


def whoever_takes_their_seat_back_plays_on(record):
    for diary in record.readers:
        if not diary.terms.agents_stand_in or diary.stopped_at is not None:
            continue
        runs = groupby(record.rounds_of(diary.number), key=lambda row: row.how)
        absences = sum(how == "takeover" for how, _ in runs)
        if diary.slips:
            yield absences <= len(diary.slips), f"P{diary.number}: {absences} absences"


def _strangers_among(record, rows):
    """The pairs of these people who may play each other, and have never been in one group."""
    met = {
        (row.number, other.number)
        for row in record.decisions + record.absences
        if row["group"] and row.place < rows[0].place
        for other in record.others(row)
    }
    roles = {row.number: _role(record, row.number) for row in rows}
    pairs = (pair for pair in combinations(roles, 2) if pair not in met)
    return [(a, b) for a, b in pairs if {roles[a], roles[b]} in ({"any"}, {"1", "2"})]


def _stretch(record, row):
    return row.place if record.is_rematched(row) else row.place[0]


def _draws(record):
    """Each draw of groups: its place, its matching group, and who was left out and who placed."""
    if not record.absences:
        return []
    pools = {row.number: row.get("matching_group", "") for row in record.decisions}
    has_sets = any(pools.values()) or not pools
    draws = defaultdict(lambda: ([], []))
    for row in record.decisions + record.absences:
        block, round = row.place
        if (round > 1 and not record.is_rematched(row)) or _groups_are_kept(record, block):
            continue
        if (row["group"] or row.how == "lost") and (row.number in pools or not has_sets):
            draws[row.place, pools.get(row.number, "")][bool(row["group"])].append(row)
    return [(*key, *rows) for key, rows in draws.items() if rows[0]]


def _rules_pages(record, block):
    pages = [v.page for diary in record.readers for v in diary.on("Instructions", "NewRules")]
    return [page for page in pages if (page.block or 1) == block]


def _groups_are_kept(record, block):
    """Then "only complete groups play". If nobody saw the block's page, they may have been kept."""
    if block == 1 or not record.readers[0].terms.says("The rules may change"):
        return False
    return not any("drawn at random" in page.text for page in _rules_pages(record, block))


def _group_size(record, block):
    for earlier in range(block, 0, -1):
        for page in _rules_pages(record, earlier):
            if size := stated(page.text, "a group of #") or 2 * ("one partner" in page.text):
                return size
    return None


def _roles_are_fixed(record):
    return bool(re.search(r"roles\W+fixed", record.decisions[0]["design"]))


def _role(record, number):
    """None where roles are fixed and the exports do not show this person's."""
    if not _roles_are_fixed(record):
        return "any"
    return next((row["seat"] for row in record.decisions if row.number == number), None)


PROMISES = [
    whoever_keeps_to_the_time_misses_nothing,
    everyone_has_every_round,
    agents_choose_only_where_stated,
    a_prompt_return_costs_one_block_or_round,
    a_round_is_lost_only_for_want_of_a_group,
    sitting_out_goes_by_turns,
    whoever_takes_their_seat_back_plays_on,
]
