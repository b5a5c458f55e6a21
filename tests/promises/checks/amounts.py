"""Each amount can be recounted from what its page says, and is what is paid."""

import re
from fractions import Fraction
from itertools import groupby

from tests.promises.arithmetic import ranked, same_points, surest_points
from tests.promises.pages import ROUND_PAGES, stated
from tests.promises.record import without_formulas
from tests.support.page_text import number

# Among strangers, these mean that a lost round may have had another table than the last one seen.
_SEVERAL_TABLES = r"Payoff table \d|Table for role"


def the_page_adds_up_and_is_paid(record):
    for diary in _paid_people(record):
        shown = {heading: number(cells[0]) for heading, cells in diary.earnings.results.items()}
        case = f"P{diary.number}: {diary.earnings.results}"
        yield shown["Your participant number"] == diary.number, case
        yield shown["Earned from points"] == diary.terms.money(shown["Your points"]), case
        yield shown["For coming"] == diary.terms.fee, case
        bonus = shown["Earned from points"] + diary.earnings.paid_wait[1]
        yield shown["Your payment"] == bonus + diary.terms.fee, case
        paid = record.payment(diary)["amount"]
        yield shown["Your payment"] == Fraction(paid), f"{case}, but {paid} is paid"


def the_points_are_those_of_the_counted_rounds(record):
    for diary in _paid_people(record):
        earned = 0
        for row in record.rounds_of(diary.number):
            if _counts(diary, row.place) and row.how == "human":
                earned += Fraction(row["payoff"]) + Fraction(row.get("belief_payoff") or 0)
            elif _counts(diary, row.place) and row.how == "lost":
                earned += Fraction(row["points"])
        shown = _total(diary.earnings)
        yield abs(shown - earned) < 0.001, f"P{diary.number}: {float(shown)}, not {float(earned)}"


def the_export_marks_the_counted_rounds(record):
    for diary in _paid_people(record):
        for row in record.rounds_of(diary.number):
            if row.how in ("human", "lost") and (_drawn(diary) or not diary.terms.draws):
                kept = (row.get("paid", "1") == "1") == _counts(diary, row.place)
                yield kept, f"P{diary.number} {row.place}: paid is {row.get('paid')}"


def every_point_was_shown(record):
    """By the table of the last page or, where it has none, by the results of the rounds."""
    for diary in _paid_people(record):
        listed = [
            row for row in diary.earnings.points_by_round if row.get("Counts for payment") != "No"
        ]
        cells = [
            row.get(name, "–") for row in listed for name in ("Points", "Points for your guess")
        ]
        if not diary.earnings.points_by_round:
            results = {diary.terms.place_of(v.page): v.page.results for v in diary.on("Outcome")}
            counted = [result for place, result in results.items() if _counts(diary, place)]
            cells = [(each.get("Your points") or each.get("Points") or "–")[0] for each in counted]
        shown, total = sum(number(cell) for cell in cells if cell != "–"), _total(diary.earnings)
        yield abs(shown - total) < 0.001, f"P{diary.number}: {float(shown)} of {float(total)}"


@without_formulas
def a_guess_earns_the_stated_prize_and_is_shown(record):
    for diary in _paid_people(record):
        listed = {_listed_place(diary, row): row for row in diary.earnings.points_by_round}
        rules = " ".join(visit.page.text for visit in diary.on("Instructions", "NewRules"))
        for row in record.own_moves(diary):
            for visit in diary.in_round("Belief", row.place)[-1:]:
                page, guess = visit.page, number(row["belief"])
                others = [other.action for other in record.others(row)]
                low, high = ranked(page.payoff_tables[0].rank, others)
                leeway = stated(rules, "off by no more than #") or 0
                right = low - leeway <= guess <= high + leeway
                prize = stated(page.text, "A right guess earns you #") if right else 0
                case = f"P{diary.number} {row.place}: guessed {guess} of {low} to {high}"
                yield same_points(prize, row["belief_payoff"]), case
                shown = listed.get(row.place, {})
                truth = shown.get("Right answer", "").split(" – ")
                yield _names(page, [shown.get("Your guess", "")], [guess]), f"{case}, shown {shown}"
                yield _names(page, truth, sorted({low, high})), f"{case}, shown {shown}"


def lost_rounds_earn_the_stated_points(record):
    for diary in record.readers:
        rounds = record.rounds_of(diary.number)
        for (block, how), rows in groupby(rounds, key=lambda row: (row.place[0], row.how)):
            rows = list(rows)
            if how == "absent":
                yield not any(float(row["points"] or 0) for row in rows), f"P{diary.number} {block}"
            each = _points_for_a_lost_round(record, diary, rows[0]) if how == "lost" else None
            if each is not None and not _is_practice(diary, block):
                given = sum(Fraction(row["points"]) for row in rows)
                counts = _numbers_of_lost_rounds(record, diary, rows)
                case = (
                    f"P{diary.number} from {rows[0].place}: {float(given)}, not {counts} x {each}"
                )
                yield any(same_points(given, each * count) for count in counts), case


def an_amount_once_shown_stays(record):
    for diary in _paid_people(record):
        final = diary.earnings.element("amount")
        for visit in diary.on("Earnings")[:-1]:
            if "may still change" not in visit.page.text:
                shown = visit.page.element("amount")
                yield shown == final, f"P{diary.number}: {shown} at {visit.opened_at}, then {final}"


def the_draw_is_made_as_stated(record):
    common = set()
    for diary in _paid_people(record):
        if not (drawn := _drawn(diary)):
            continue
        case, rounds = f"P{diary.number}: {drawn} was drawn", record.rounds_of(diary.number)
        yield not _is_practice(diary, drawn[0]), case
        if "ended the session early" in diary.earnings.text:
            over = [row.place for row in rounds if not _is_practice(diary, row.place[0])]
            if over:
                yield drawn in [place[: len(drawn)] for place in over], f"{case}, over are {over}"
        elif diary.stopped_at is None and rounds[-1].how == "human":
            common.add(drawn)
    if common:
        yield len(common) == 1, f"Those who played the last round have the draws {common}"


def _paid_people(record):
    return [diary for diary in record.readers if diary.earnings.name == "Earnings"]


def _total(page):
    return number(page.results["Your points"][0])


def _is_practice(diary, block):
    return bool(re.search(rf"Block {block} has [^.]*\. It is for practice", diary.terms.text))


def _drawn(diary):
    """The block, or the block and the round, that the last page names."""
    pattern = r"(?:Round (\d+))?(?: of )?(?:[Bb]lock (\d+))? was drawn for payment"
    if not (found := re.search(pattern, diary.earnings.text)):
        return None
    round, block = (text and int(text) for text in found.groups())
    return diary.terms.place(block, round) if round else (block,)


def _counts(diary, place):
    if not diary.terms.draws:
        return not _is_practice(diary, place[0])
    drawn = _drawn(diary)
    return bool(drawn) and place[: len(drawn)] == drawn


def _listed_place(diary, row):
    return diary.terms.place(int(row.get("Block", 0)), int(re.match(r"\d+", row["Round"])[0]))


def _names(page, texts, actions):
    """Whether these texts are what the page calls these actions."""
    if page.buttons:
        return texts == [page.label(action) for action in actions]
    pairs = zip(texts, actions, strict=False)
    return len(texts) == len(actions) and all(
        text and same_points(number(text), a) for text, a in pairs
    )


def _points_for_a_lost_round(record, diary, row):
    """None if they go by a table that the person was not shown."""
    if diary.terms.lost_round_points is not None:
        return diary.terms.lost_round_points
    seen = [v.page for v in diary.on(*ROUND_PAGES)]
    own = [page for page in seen if diary.terms.place_of(page)[0] == row.place[0]]
    if not own or (record.is_rematched(row) and re.search(_SEVERAL_TABLES, own[-1].text)):
        return None
    return surest_points(own[-1].payoff_tables[0])


def _numbers_of_lost_rounds(record, diary, rows):
    """For how many rounds these rows may be paid, by the rule for rounds left to chance."""
    terms, (block, first) = diary.terms, rows[0].place
    if terms.further_rounds is None:
        return [len(rows)]

    sure = terms.sure_rounds(block)
    if terms.says("In some order, these blocks have"):  # the terms cannot say which comes when
        sure = record.settings_of(rows[0])["rounds"]

    def to_the_end(round):
        return max(sure - round + 1, 1) + terms.further_rounds

    if not record.is_rematched(rows[0]):
        return [to_the_end(first)]
    # Among strangers, single rounds are lost until too few are left and the block is given up.
    return [len(rows), *(single + to_the_end(first + single) for single in range(len(rows)))]


PROMISES = [
    the_page_adds_up_and_is_paid,
    the_points_are_those_of_the_counted_rounds,
    the_export_marks_the_counted_rounds,
    every_point_was_shown,
    a_guess_earns_the_stated_prize_and_is_shown,
    lost_rounds_earn_the_stated_points,
    an_amount_once_shown_stays,
    the_draw_is_made_as_stated,
]
