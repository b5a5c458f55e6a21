"""What the pages say about partners, the order of blocks and idle seats is true."""

import re
from collections import Counter, defaultdict

from tests.promises.pages import stated
from tests.promises.record import with_formulas


def nobody_has_the_same_partner_twice(record):
    for diary in record.readers:
        # A partner is met in a round that is broken off too.
        rounds = [row for row in record.rounds_of(diary.number) if row["group"]]
        met = [(row.place[0], other.number) for row in rounds for other in record.others(row)]
        for visit in diary.on("Instructions", "NewRules"):
            text, block = visit.page.text, visit.page.block or 1
            if "You never have the same partner twice" in text:
                partners = Counter(partner for _, partner in met)
            elif "you never have the same partner twice" in text and _is_about(visit):
                partners = Counter(partner for at, partner in met if at == block)
            else:
                continue
            yield max(partners.values(), default=1) == 1, f"P{diary.number} met {met}"


def each_matching_group_plays_every_block_once(record):
    orders = defaultdict(set)
    for row in record.decisions:
        if "position" in row:
            orders[row.get("matching_group")].add((int(row["position"]), int(row["block"])))
    for pool, order in orders.items():
        positions, blocks = map(set, zip(*order, strict=True))
        yield len(positions) == len(blocks) == len(order), f"set {pool}: {sorted(order)}"
    for row in record.decisions:
        if "position" in row and record.settings_of(row).get("paid") is False:
            yield row["position"] == row["block"], f"Practice came at {row['position']}"


def a_block_has_the_rounds_that_its_page_states(record):
    for diary in record.readers:
        rounds = Counter(row.place[0] for row in record.rounds_of(diary.number))
        for visit in diary.on("Instructions", "NewRules"):
            told, block = stated(visit.page.text, "This block has # round"), visit.page.block or 1
            if told and _is_about(visit) and rounds[block] and not record.times_of("end"):
                yield rounds[block] == told, f"P{diary.number}, block {block}: {rounds[block]}"


def a_random_order_is_announced(record):
    for diary in record.readers:
        told = diary.terms.says("an order that is drawn at random")
        yield told == (record.design.get("block_order") == "random"), f"P{diary.number}"


def an_absence_costs_what_the_terms_say(record):
    """The terms must be true of every block, whichever way its groups are drawn."""
    for diary in record.readers[:1]:
        for row in (row for row in record.absences if row.how == "absent" and row["group"]):
            told = re.findall(r"That round is then lost|rest of that block is", diary.terms.text)
            if len(told) == 1 and record.settings_of(row)["rounds"] > 1:
                by_round = record.is_rematched(row)
                yield by_round == told[0].startswith("That round"), f"{row.place}: “{told[0]}”"


@with_formulas
def whoever_is_asked_nothing_is_told_to_stay(record):
    """A seat that only watches can be passed over too, so the instructions must say so."""
    for diary in record.readers:
        for row in record.own_moves(diary):
            if diary.terms.choice_seconds and not record.played(row).questions(int(row["seat"])):
                pages = " ".join(visit.page.text for visit in diary.on("Instructions", "NewRules"))
                yield "in which you are asked nothing" in pages, f"P{diary.number} {row.place}"


def _is_about(visit):
    """Whether a page's rules are those of the block that follows it."""
    return "need not be your first" not in visit.page.text


PROMISES = [
    nobody_has_the_same_partner_twice,
    each_matching_group_plays_every_block_once,
    a_block_has_the_rounds_that_its_page_states,
    a_random_order_is_announced,
    an_absence_costs_what_the_terms_say,
    whoever_is_asked_nothing_is_told_to_stay,
]
