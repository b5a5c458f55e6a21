"""What the pages say about groups, roles, results and how a person's play ended is true."""

import re
from collections import defaultdict

from tests.promises.arithmetic import ranked, same_points
from tests.promises.pages import ROUND_PAGES, stated
from tests.promises.record import without_formulas
from tests.support.page_text import number


@without_formulas
def results_show_what_the_others_chose(record):
    for diary in record.readers:
        for row in record.own_moves(diary):
            decision = diary.in_round("Decision", row.place)[-1].page
            others, rank = [o.action for o in record.others(row)], decision.payoff_tables[0].rank
            for visit in diary.in_round("Outcome", row.place):
                for heading, cells in visit.page.results.items():
                    if heading == "Choice":
                        true = [row.action, *others]
                    elif heading == f"The {rank} number in your group":
                        true = ranked(rank, [row.action, *others])[:1]
                    elif heading.startswith("The other member"):
                        true, cells = sorted(others), sorted(cells[0].split(), key=number)
                    else:
                        continue
                    pairs = zip(cells, true, strict=True)
                    kept = all(_is_named(decision, text, action) for text, action in pairs)
                    if not decision.payoff_tables[0].is_square:
                        kept = cells == [decision.label(true[0]), decision.partners_label(true[1])]
                    yield kept, f"P{diary.number} {row.place}: {heading} {cells}"


def groups_change_only_as_stated(record):
    for diary in record.readers:
        groups = defaultdict(set)
        for row in record.own_moves(diary):
            groups[row.place[0]].add(frozenset(other.number for other in record.others(row)))
        for visit in diary.on("Instructions", "NewRules"):
            text, block = visit.page.text, visit.page.block or 1
            case = f"P{diary.number}, block {block}: {dict(groups)}"
            if re.search("stays? the same (within|throughout)|You stay in the group", text):
                yield len(groups[block]) <= 1, case
            if (
                groups[block]
                and groups[block - 1]
                and re.search("You stay in the group|is joined with", text)
            ):
                yield min(groups[block - 1]) <= min(groups[block]), case
            if size := stated(text, "a group of #"):
                yield all(len(others) + 1 == size for others in groups[block]), case


@without_formulas
def roles_are_told_and_kept_as_stated(record):
    for diary in record.readers:
        terms, moves = diary.terms, record.own_moves(diary)
        pages = {row.place: diary.in_round("Decision", row.place)[-1].page for row in moves}
        if terms.says("One of you has role 1"):
            for row in moves:
                told = stated(pages[row.place].text, "You have role #")
                yield told == int(row["seat"]), f"P{diary.number} {row.place} is told role {told}"
        if moves and terms.says("You keep your role in all rounds"):
            yield len({row["seat"] for row in moves}) == 1, f"P{diary.number}"
        if moves and terms.says("You keep your side in all rounds"):
            cells = [page.payoff_tables[0].cells for page in pages.values()]
            favourites = {max(table, key=table.get) for table in cells}
            yield len(favourites) == 1, f"P{diary.number} prefers {favourites}"


def the_last_page_says_how_play_ended(record):
    played = bool(record.decisions or record.absences)
    for diary in record.diaries:
        text, attendance = diary.earnings.text, record.payment(diary)["attendance"]
        case = f"P{diary.number}, who is {attendance}, on {diary.earnings.name}"
        yield diary.earnings.name in ("Earnings", "NoSeat"), case
        if re.search("groups are complete without you|Play has started without you", text):
            began = any(each.on(*ROUND_PAGES) for each in record.diaries)
            # End may come in the very second of the start, before anyone has seen a round's page.
            began |= any(row["attendance"] == "did not play" for row in record.exports["payments"])
            yield played or began, f"{case}: nobody played"
        if "Too few people were ready" in text:
            yield not played, case
        if "ended the session early" in text:
            yield bool(record.times_of("end")), case
        if "You have stopped taking part" in text:
            yield diary.stopped_at is not None, case
        if any(slip.kind == "stops" and slip.visit.page.name == "Survey" for slip in diary.slips):
            yield attendance != "withdrew", f"{case}: stopped only on the survey"


def agents_are_counted_truly(record):
    for diary in record.readers:
        moves = record.own_moves(diary)
        beside = sum(any(other.how != "human" for other in record.others(row)) for row in moves)
        if told := re.search(r"Rounds that you played.*?: (\d+) of (\d+)", diary.earnings.text):
            yield (
                (int(told[1]), int(told[2])) == (beside, len(moves)),
                f"P{diary.number}: {told[0]}",
            )
        if most := stated(diary.terms.text, "At most # seat"):
            agents = {row.number for row in record.decisions if row.how == "agent"}
            yield len(agents) <= most, f"{agents}"


def _is_named(page, text, action):
    return text == page.label(action) if page.buttons else same_points(number(text), action)


PROMISES = [
    results_show_what_the_others_chose,
    groups_change_only_as_stated,
    roles_are_told_and_kept_as_stated,
    the_last_page_says_how_play_ended,
    agents_are_counted_truly,
]
