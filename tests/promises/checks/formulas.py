"""A formula game is played as its own `Rules` in plain Python say, and its pages show just that."""

import re
from collections import Counter, defaultdict
from types import SimpleNamespace

from tests.promises.arithmetic import same_points
from tests.promises.pages import QUESTIONS, stated
from tests.promises.record import with_formulas
from tests.support.formula_reader import Reader
from tests.support.formula_rules import Seat, exact
from tests.support.page_text import number

_HEADINGS = r"State|Hint|Offer|Vote|Rating|Tally"  # any other heading is about the action


@with_formulas
def points_follow_the_formula(record):
    for row in record.decisions:
        points = record.played(row).payoff(int(row["seat"]))
        yield same_points(points, row["payoff"]), f"{_name(row)}: {points}, not {row['payoff']}"
    for diary, row, played, seat in _own_rounds(record):
        for visit in diary.in_round("Outcome", row.place):
            shown = [number(cell) for cell in visit.page.results.get("Your points", [])]
            due = [] if played.rules.feedback == "none" else [played.payoff(seat)]
            kept = len(shown) == len(due) and all(map(same_points, shown, due))
            yield kept, f"{_name(row)}: the result shows {shown}, not {due}"


@with_formulas
def points_follow_the_tables_shown(record):
    for diary, row, played, seat in _own_rounds(record):
        for name in played.questions(seat):
            for visit in diary.asked(name, row.place)[-1:]:
                shown = _reader(played, seat).points_in(visit.page.html)
                if shown is not None:
                    yield same_points(shown, row["payoff"]), f"{_name(row)}, {name}: {shown}"


@with_formulas
def just_the_stated_seats_are_asked(record):
    for row in record.decisions:
        played, seat = record.played(row), int(row["seat"])
        answered = [name for name in _stage_names(played) if row[name]]
        yield answered == played.questions(seat), f"{_name(row)} answered {answered}"
        for name in answered:
            options, answer = played.rules.stage_of(name, seat).options, exact(row[name])
            between = options.continuous and options.values[0] <= answer <= options.values[1]
            yield between or answer in options.values, f"{_name(row)}: {name} is {answer}"
    for diary, row, played, seat in _own_rounds(record):
        visits = [v for v in diary.on("Stage", "Decision") if _place(diary, v) == row.place]
        pages = list(dict.fromkeys(visit.page.field for visit in visits))
        yield pages == played.questions(seat), f"{_name(row)} was shown {pages}"


@with_formulas
def draws_are_made_as_stated(record):
    found = defaultdict(set)
    for row in record.decisions:
        played = record.played(row)
        for draw in played.rules.draws:
            yield draw.allows(Seat(played, int(row["seat"]))), f"{_name(row)}: {row[draw.name]}"
            pool = row.get("matching_group")
            owner = {"seat": row.number, "group": row["group"], "matching_group": pool}[draw.each]
            when = row.place if draw.every == "round" else row.place[0]
            found[draw.name, when, owner].add(row[draw.name])
    for key, values in found.items():
        yield len(values) == 1, f"{key}: {values}"


@with_formulas
def pages_show_what_is_due_and_no_more(record):
    for diary, row, played, seat in _own_rounds(record):
        for visit in diary.on(*QUESTIONS, "Waiting", "Outcome"):
            page = visit.page
            if not re.search(r"[Rr]ound \d", page.title) or _place(diary, visit) != row.place:
                continue
            if page.name == "Waiting":
                due = _items(played, played.shown_while_waiting(seat))
                kept = _shown_items(page) <= due
            else:
                due = _items(played, played.shown(seat, page.field))
                if page.name == "Outcome":
                    results = played.results(seat).items()
                    due += _items(played, {(k.lower(), 0): v for k, v in results})
                kept = _shown_items(page) == due
            case = f"{_name(row)} on {page.name}: {page.facts}, but due is {list(due.elements())}"
            yield kept, case
            for name, owner, word in _numbered_items(page):
                true = _word(played, name, owner, played.get(name, owner))
                yield word == true, f"{case}, and member {owner} chose {true}"


@with_formulas
def people_are_told_their_own_place(record):
    for diary, row, played, seat in _own_rounds(record):
        rules = played.rules
        yield row.get("role", "") == (rules.role(seat) or ""), f"{_name(row)}: {row.get('role')}"
        for visit in (v for v in diary.on(*QUESTIONS) if _place(diary, v) == row.place):
            text, case = visit.page.text, f"{_name(row)} on {visit.page.name}"
            yield stated(text, "You are member #") in (seat, None), case
            if rules.roles:
                yield bool(re.search(rf"[Yy]ou\w* [\w ]*role:? {rules.role(seat)}", text)), case
            if rules.network:
                told = re.search(r"Your neighbours? (?:is|are) members? ((?:[\d, –]|and)+)", text)
                yield bool(told) and _seats_in(told[1]) == rules.neighbours(seat), case
    for diary in record.readers:
        moves = record.own_moves(diary)
        if moves and diary.terms.says("You keep your role in all rounds"):
            yield len({row["role"] for row in moves}) == 1, f"P{diary.number}"
        if moves and diary.terms.says("This stays the same in all rounds"):
            yield len({row["seat"] for row in moves}) == 1, f"P{diary.number}"


@with_formulas
def a_guess_earns_the_stated_prize(record):
    for diary, row, played, seat in _own_rounds(record):
        for visit in diary.in_round("Belief", row.place)[-1:]:
            truth = played.rules.guessed(Seat(played, seat).answers("others"))
            rules = " ".join(each.page.text for each in diary.on("Instructions", "NewRules"))
            leeway = stated(f"{visit.page.text} {rules}", "off by no more than #") or 0
            right = abs(exact(row["belief"]) - truth) <= leeway
            prize = stated(visit.page.text, "A right guess earns you #") if right else 0
            case = f"{_name(row)} guessed {row['belief']} of {truth}"
            yield same_points(prize, row["belief_payoff"]), case


def _own_rounds(record):
    for diary in record.readers:
        for row in record.own_moves(diary):
            yield diary, row, record.played(row), int(row["seat"])


def _reader(played, seat):
    """`Reader` looks points up in a page's tables, and needs to be told what happened."""
    rules = played.rules
    definition = SimpleNamespace(
        seats=rules.roles,
        neighbours=[rules.neighbours(each) for each in rules.seats],
        draws=[SimpleNamespace(name=draw.name, label="") for draw in rules.draws],
        stages=[SimpleNamespace(name=s.name, label="", actions=s.options) for s in rules.stages],
    )
    structure = SimpleNamespace(definition=definition, players=rules.size)
    return Reader(SimpleNamespace(structure=structure, get=played.get), played.round, seat)


def _name(row):
    return f"P{row.number} {row.place} in seat {row['seat']}"


def _place(diary, visit):
    return diary.terms.place_of(visit.page)


def _stage_names(played):
    return list(dict.fromkeys(stage.name for stage in played.rules.stages))


def _word(played, name, seat, value):
    stage = played.rules.stage_of(name, seat)
    word = stage.options.word(value) if stage and value is not None else value
    return word if word is None or isinstance(word, str) else round(float(word), 4)


def _items(played, values):
    return Counter((name, _word(played, name, seat, v)) for (name, seat), v in values.items())


def _read_items(page):
    """Each item's draw or stage, its member's number if the page gives one, and its word."""
    for heading, items in page.facts:
        found = re.match(_HEADINGS, heading)
        for item in items:
            owner, word = re.fullmatch(r"(?:No\. (\d+): )?(.*)", item).groups()
            word = word if word.isalpha() else float(number(word))
            yield found[0].lower() if found else "action", owner and int(owner), word


def _shown_items(page):
    """A result that is one of the actions may be shown by that action's label."""
    labels = {"Keep": 0.0, "Join": 1.0}
    return Counter(
        (name, labels.get(word, word) if name == "tally" else word)
        for name, _, word in _read_items(page)
    )


def _numbered_items(page):
    return [item for item in _read_items(page) if item[1]]


def _seats_in(text):
    runs = re.findall(r"(\d+)(?:–(\d+))?", text)
    return [seat for first, last in runs for seat in range(int(first), int(last or first) + 1)]


PROMISES = [
    points_follow_the_formula,
    points_follow_the_tables_shown,
    just_the_stated_seats_are_asked,
    draws_are_made_as_stated,
    pages_show_what_is_due_and_no_more,
    people_are_told_their_own_place,
    a_guess_earns_the_stated_prize,
]
