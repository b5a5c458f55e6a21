"""Instructions, read as a participant reads them, against the play of generated designs."""

import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from coordlab import load_design, simulate
from tests.support import reader
from tests.support.reader import cells, number, numbers, plain

SLIPS = [
    r"(?<![\d.,])1 (points|rounds|seconds|blocks|groups|tables|times|×)",
    r"(?<![\d.,])(?!1 )\d[\d.,]* (point|round|second|block)\b",
    r"[+−] [−-]|\+ 0(?![.\d])|(?<![\d.,])0 ×|plus|minus",
    r"[{}|]|None|\$0\.00|\de-\d",
]
ENGLISH = {"the", "you", "your", "and", "of", "points", "round", "rounds", "is", "are"}


@pytest.fixture(scope="module")
def read(study):
    with reader.reader(study) as read:
        yield read


@st.composite
def designs(draw):
    def pick(*values):
        return draw(st.sampled_from(values))

    preset = pick("min_effort", "goeree_holt", "battle_of_sexes", "battle_of_sexes_continuous")
    size = 2 if "battle" in preset else pick(2, 3)
    payoffs = {
        "battle_of_sexes": {"high": pick(1, 2, 3.5), "low": 1, "miss": pick(0, -1)},
        "battle_of_sexes_continuous": {"b": pick(0, 0.5, 1)},
    }.get(preset) or {
        "costs": pick([0.5], [0, 1], [1, 1, 2], [0.1, 0.2, 0.3, 0.4, 0.5]),
        "feedback": pick("all", "minimum"),
        "lowest": pick(-3, 0, 1, 110),
        "highest": pick(111, 130),
        "continuous": True,
    } | pick({}, {"lowest": 1, "highest": pick(2, 7, 20), "continuous": False})
    participants = size * pick(1, 2, 3)
    return load_design(
        preset,
        participants=participants,
        group_size=size,
        blocks=pick(1, 3),
        rounds=pick(1, 4),
        matching=pick("block", "round"),
        agent_seats=pick(0, 1, participants - 1),
        decision_seconds=pick(1, 30),
        points_per_unit=pick(1, 0.5, 2500),
        participation_fee=pick(0, 5),
        **payoffs,
    )


def played(design):
    play = simulate(design, "random", runs=60, seed=1, workers=1)
    together = play.groupby(["session", "block", "round", "group"]).participant
    return play.assign(members=together.transform(lambda members: (2**members).sum()))


def most_kinds(play, column, *within):
    return play.groupby(["session", *within])[column].nunique().max()


@settings(max_examples=60)
@given(design=designs())
@example(design=load_design("min_effort", matching="round", participants=8, rounds=3))
@example(design=load_design("min_effort", matching="round", costs=[1, 2], rounds=3))
def test_what_is_said_of_rounds_groups_and_tables_is_what_happens(read, design):
    text, play = plain(read(reader.instructions, design)), played(design)
    rounds = int(re.search(r"There (?:is|are) (\d+) round", text)[1])
    assert set(play.groupby(["session", "participant"]).size()) == {rounds}
    regrouped = most_kinds(play, "members", "participant") > 1
    assert regrouped != ("the same throughout" in text)
    if most_kinds(play, "members", "participant", "block") > 1:
        assert "drawn at random for every round" in text
    if "cost" not in play:
        assert ("both totals" in text) == (design.matching == "block")
        return
    stated = re.search(r"There are (\d+) real payoff tables", text)
    assert play.cost.nunique() == (int(stated[1]) if stated else 1)
    assert most_kinds(play, "cost", "block", "group") == 1
    changes_within_block = most_kinds(play, "cost", "block", "participant") > 1
    assert changes_within_block == ("your table may change" in text)
    assert (most_kinds(play, "cost", "group") > 1) == ("At the start of each block" in text)
    if changes_within_block:
        in_use = play.groupby(["session", "block"]).cost.nunique()
        assert "left over" not in text or in_use.max() < play.cost.nunique()
        assert "have the same table" not in text or in_use.max() < design.groups


@settings(max_examples=60)
@given(design=designs())
def test_formula_examples_and_quiz_agree_with_the_table(read, design):
    html, quiz = read(reader.instructions, design), read(reader.quiz, design)
    text, table = plain(html), cells(html)
    if design.game == "battle_of_sexes":
        (first, *_, last) = dict.fromkeys(row for row, _ in table)
        assert [answer for _, answer in quiz] == [*table[first, first], table[first, last][0]]
        game = design.rules
        assert sorted(table[first, first]) == [game.low, game.high]
        return
    points = {(number(own), number(low)): cell[0] for (own, low), cell in table.items() if cell}
    for sentence in re.findall(r"You choose \S+ and the lowest .*?points: \S+", text):
        own, lowest, stated = numbers(sentence)
        assert points[own, lowest] == stated
    for question, answer in quiz:
        own, other = numbers(question)
        assert points[own, min(own, other)] == pytest.approx(answer)
    if formula := re.search(r"Your points = (.*?) You choose", text):
        source = formula[1].replace("−", "-").replace("×", "*").replace(" number", "")
        for (own, lowest), cell in points.items():
            assert eval(source, {"your": own, "lowest": lowest}) == pytest.approx(cell)


@settings(max_examples=60)
@given(design=designs())
def test_the_grammar_holds_and_each_language_is_whole(read, design):
    text = plain(read(reader.instructions, design))
    assert not [found[0] for slip in SLIPS if (found := re.search(slip, text))]
    for language in ("de", "es"):
        text = plain(read(reader.instructions, design, language=language))
        assert not ENGLISH & set(text.lower().split())
        assert not re.search(r"[{}|]|(?<![\d.,])1 (Punkte|Runden|Sekunden|puntos|rondas)", text)


def test_money_is_in_the_currency_given_even_where_otree_counts_points(own_study):
    with (own_study / "settings.py").open("a") as file:
        file.write("USE_POINTS = True\n")
    design = load_design("min_effort", participation_fee="5.10")
    with reader.reader(own_study) as read:
        assert "You receive $5.10 for coming" in plain(read(reader.instructions, design))
        assert "5,10 €" in plain(read(reader.instructions, design, "EUR", language="de"))
