"""Nothing that is hidden from a person reaches their browser."""

import json
import math
import re
from collections import defaultdict
from itertools import pairwise

from tests.promises import formula_twin, twin
from tests.promises.designs import ACTION_LABELS, ARMS, SECOND_LABELS
from tests.promises.pages import NUMBER, QUESTIONS, ROUND_PAGES
from tests.promises.record import with_formulas

_STATUS_KEYS = {"step", "deadline", "away", "paused", "waiting", "ready", "missing", "lines", "fee"}
_LEAST_WAITS_BESIDE_AGENTS = 3
_FORMULA_SOURCE = (
    r"(?:min|max|sum|mean|median|uniform|pick)\((?:\d|x |group|others|neighbours)|\[own\]"
)
_VARIES_BY_RIGHT = (
    r'<figure class="history".*?</figure>',
    r"<h2>Your group's chat</h2>.*?</ol>",
    r'<table class="result" id="messages">.*?</table>',
    r'<p[^>]*class="(?:notice|small)".*?</p>',  # about the person's own absence
    r'data-(?:status|grid)="[^"]*"',
    NUMBER,
    *ACTION_LABELS,
    *SECOND_LABELS,
    r"(?i:red|green)",
)


def no_seed_treatment_learner_or_others_link_is_sent(record):
    learners = {row["agent"].partition(":")[0] for row in record.decisions} - {""}
    for diary in record.diaries:
        links = [link for n, link in enumerate(record.session.links, 1) if n != diary.number]
        hidden = [
            str(record.design["seed"]),
            *ARMS,
            *learners,
            *(link.split("/")[-1] for link in links),
        ]
        for visit in diary.visits:
            received = _received(visit)
            found = [secret for secret in hidden if secret in received]
            found += [key for _, status in visit.statuses for key in status.keys() - _STATUS_KEYS]
            yield not found, f"P{diary.number} on {visit.page.name}: {found}"


def hidden_answers_draws_and_treatments_change_nothing(record):
    """The twin session differs in just these, and must send the same bytes at the same times."""
    if not record.twin:
        return
    twins = {diary.number: diary for diary in record.twin.diaries}
    for diary in record.readers:
        if twin.is_changed(diary.number) or diary.arm != ARMS[0]:
            continue
        kind = formula_twin if record.has_formulas else twin
        visits = kind.before_any_difference(record, diary)
        for own, other in zip(visits, twins[diary.number].visits, strict=False):
            first, second = _anonymous(record, own), _anonymous(record.twin, other)
            pairs = zip(first.splitlines(), second.splitlines(), strict=False)
            difference = next((pair for pair in pairs if pair[0] != pair[1]), "")
            yield (
                first == second,
                f"P{diary.number} on {own.page.name} at {own.opened_at}: {difference}",
            )


@with_formulas
def no_hidden_draw_is_sent(record):
    """A draw with four decimals is in no page, status or calculation before it is to be shown."""
    for diary in record.readers:
        drawn = {row.get(name, "") for row in record.decisions for name in ("state", "hint")}
        drawn = {number for number in drawn if re.fullmatch(r"\d+\.\d{4}", number)}
        due = _draws_due(record, diary)
        for visit in diary.visits:
            sent = drawn & set(re.findall(r"\d+\.\d{4}", _received(visit)))
            early = [n for n in sent if visit.opened_at < due.get(n, math.inf)]
            if drawn:
                yield (
                    not early,
                    f"P{diary.number} on {visit.page.name} “{visit.page.title}”: {early}",
                )


@with_formulas
def no_formula_is_sent(record):
    for diary in record.diaries:
        for visit in diary.visits:
            found = re.search(_FORMULA_SOURCE, _received(visit))
            yield not found, f"P{diary.number} on {visit.page.name}: {found}"


def rounds_look_alike_whichever_is_paid_or_last(record):
    """Within a block, a person's pages of one kind differ only in their numbers and labels."""
    for diary in record.readers:
        shapes = {}
        # The rounds of a formula game may differ in who is asked, and in the tables that apply.
        for visit in [] if record.has_formulas else diary.on("Decision", "Outcome"):
            key, shape = (visit.page.name, diary.terms.place_of(visit.page)[0]), _shape(visit.page)
            yield shapes.setdefault(key, shape) == shape, f"P{diary.number}, {visit.page.title}"
        for visit in diary.visits:
            if visit.page.name != "Earnings":
                told = re.search("was drawn for payment|Counts for payment", visit.page.text)
                yield not told, f"P{diary.number} on {visit.page.name}"


def a_leaver_is_not_shown_the_others_draw(record):
    for diary in record.readers:
        for visit in _seen_while_others_play(record, diary, "Earnings"):
            if diary.stopped_at is not None and "was drawn for payment" in visit.page.text:
                own_draw = "may have a different draw" in visit.page.text
                finished = record.rounds_of(diary.number)[-1] in record.own_moves(diary)
                yield own_draw or finished, f"P{diary.number} at {visit.opened_at}"


def a_random_length_stays_secret(record):
    """No page names or counts rounds beyond those that are sure or that its person has reached."""
    for diary in record.readers:
        terms = diary.terms
        if not terms.says("the chance of another round"):
            continue
        for visit in diary.on(*ROUND_PAGES, "Outcome"):
            yield not re.search(r"[Rr]ound \d+ of \d", visit.page.title), visit.page.title
        for visit in _seen_while_others_play(record, diary, "Earnings", "RoundsLost"):
            case, reached = (
                f"P{diary.number} on {visit.page.name}",
                _reached(record, visit.opened_at),
            )
            for row in visit.page.points_by_round:
                block, round = terms.place(
                    int(row.get("Block", 0)), int(re.match(r"\d+", row["Round"])[0])
                )
                # A round may be lost before anyone has seen its first page.
                known = round <= terms.sure_rounds(block) or (block, round - 1) <= reached
                yield known, f"{case}: round {round} of block {block}, with play at {reached}"
            if counted := re.search(r"in your group: \d+ of (\d+)", visit.page.text):
                played = len(record.own_moves(diary))
                kept = diary.stopped_at is None or int(counted[1]) <= played
                yield kept, f"{case}: {counted[0]}, after {played} rounds"


def waiting_does_not_show_who_is_an_agent(record):
    for diary in record.readers:
        if not diary.terms.says("you are not told which members are agents"):
            continue
        looks, waited_beside_agents = defaultdict(set), []
        for visit, after in pairwise(diary.visits):
            if visit.page.name != "Decision" or not visit.sent:
                continue
            place = diary.terms.place_of(visit.page)
            for row in [row for row in record.own_moves(diary) if row.place == place]:
                only_agents = all(other.how == "agent" for other in record.others(row))
                if after.page.name == "Waiting":
                    looks[only_agents] |= {
                        (s["deadline"] is None, s["waiting"]) for _, s in after.statuses
                    }
                if only_agents and diary.habit == "hasty":
                    waited_beside_agents.append(after.page.name == "Waiting")
        has_timer = any(not no_timer for seen in looks.values() for no_timer, _ in seen)
        if looks:
            yield not has_timer, f"P{diary.number} has a timer, which no agent has: {dict(looks)}"
        if len(waited_beside_agents) >= _LEAST_WAITS_BESIDE_AGENTS:
            told = diary.terms.says("Agents answer at once")
            yield told or any(waited_beside_agents), f"P{diary.number} never waits beside agents"


def _received(visit):
    statuses = [json.dumps(status) for _, status in visit.statuses]
    chat = [json.dumps(answer) for _, _, answer in visit.chat]
    calculations = json.dumps(visit.calculations)
    return "\n".join([visit.page.url, visit.page.html, *statuses, *chat, calculations])


def _draws_due(record, diary):
    """The earliest time at which this person may see each number that is ever theirs to see."""
    due = {}
    for row in record.rounds_of(diary.number):
        rules, seat = record.settings_of(row)["rules"], int(row.get("seat") or 0)
        answers = [v for v in diary.on(*QUESTIONS) if diary.terms.place_of(v.page) == row.place]
        last_answer = max((visit.closed_at for visit in answers if visit.sent), default=0)
        for draw in rules.draws if seat else ():
            if rules.sees(seat, draw.name, seat):
                is_late = draw.shown == "after" and row.how == "human"
                due.setdefault(row.get(draw.name), last_answer if is_late else 0)
        # Points may happen to equal a draw, and then they tell it.
        due.setdefault(row.get("payoff"), 0)
    return due


def _anonymous(record, visit):
    """All that reached the browser, without the random codes that oTree gives each session."""
    received = f"{visit.opened_at}\n{_received(visit)}"
    for link in record.session.links:
        received = received.replace(link.split("/")[-1], "code")
    return received


def _shape(page):
    """A page's HTML without all that may differ between two rounds of a block."""
    return "".join(re.sub("|".join(_VARIES_BY_RIGHT), "", page.html, flags=re.S).split())


def _seen_while_others_play(record, diary, *names):
    choices = [
        v.opened_at for other in record.diaries if other is not diary for v in other.on("Decision")
    ]
    return [visit for visit in diary.on(*names) if visit.opened_at < max(choices, default=0)]


def _reached(record, moment):
    """The latest round of which anyone had seen a page."""
    places = [
        diary.terms.place_of(visit.page)
        for diary in record.readers
        for visit in diary.on(*ROUND_PAGES, "Outcome")
        if visit.opened_at <= moment
    ]
    return max(places, default=(1, 0))


PROMISES = [
    no_seed_treatment_learner_or_others_link_is_sent,
    hidden_answers_draws_and_treatments_change_nothing,
    no_hidden_draw_is_sent,
    no_formula_is_sent,
    rounds_look_alike_whichever_is_paid_or_last,
    a_leaver_is_not_shown_the_others_draw,
    a_random_length_stays_secret,
    waiting_does_not_show_who_is_an_agent,
]
