"""What participants are told, read as they read it, against the play of generated designs."""

import json
import random
import re
import statistics
from html import unescape
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import example, given, reject, settings
from hypothesis import strategies as st

from agents import Game, forms
from agents.rounds import Round
from coordlab import InputError, load_design
from coordlab.play.schedule import Schedule
from coordlab.play.seating import Seating
from coordlab.texts.game_texts import Played
from coordlab.texts.tables import landmarks, preview
from tests.support import reader
from tests.support.reader import cells, number, numbers, plain, rows

EXAMPLES = Path(__file__).parents[2] / "examples"
SLIPS = [
    r"(?<![\d.,])1 (points|rounds|seconds|blocks|groups|seats|tables|×)",
    r"(?<![\d.,])(?!1 )\d[\d.,]* (point|round|second|block)\b(?! \d)",
    r"[+−] [−-]|\+ 0(?![.\d])|(?<![\d.,])0 ×|plus|minus",
    r"[{}|]|None|\$0\.00|\de-\d",
    r"effort|cost of|stag|chicken|volunteer|battle|penalty|leader|treatment",
]
ENGLISH = {"the", "you", "your", "and", "of", "points", "round", "rounds", "is", "are", "lowest"}
STATISTICS = {"lowest": min, "median": statistics.median, "highest": max}
PAYOFFS = {
    "min_effort": [
        {"costs": [0.5]},
        {"costs": [0, 1], "constant": -99, "benefit": 1},
        {"costs": [1, 1, 2], "penalty": 0.25},
        {"costs": [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]},
    ],
    "battle_of_sexes": [{"high": 1}, {"high": 3.5, "miss": -1}],
    "battle_of_sexes_continuous": [{"b": 0}, {"b": 0.5}, {"b": 1}],
    "stag_hunt": [
        {"payoffs": [[1, 0], [35, 40]]},
        {"payoffs": [[1, 2], [3, 4]], "payoffs_2": [[1, 6], [7, 8]], "actions": ["<i>", "R&D"]},
        {"payoffs": [[1, 2, 3], [4, 5, 6], [7, 8, -9]], "actions": ["X", "Y", "Z"]},
    ],
}
RANGES = [(1, 7, False), (0, 1, False), (1, 20, False), (110, 170, True), (-1, 1, True)]


@pytest.fixture(scope="module")
def read(study):
    with reader.reader(study) as read:
        yield read


@st.composite
def designs(draw):
    def pick(*values):
        return draw(st.sampled_from(values))

    def changes():
        return {
            "rounds": pick(1, 3),
            "feedback": pick("all", statistic, "none"),
            "messages": pick("none", "intent", "leader", "chat"),
            "beliefs": pick(False, True),
        }

    preset = pick("min_effort", *PAYOFFS)
    statistic, size, game = "all", 2, pick(*PAYOFFS[preset])
    if preset == "min_effort":
        statistic = pick("minimum", "median", "maximum")
        size = 3 if statistic == "median" else pick(2, 3)
        game = game | dict(zip(("lowest", "highest", "continuous"), pick(*RANGES), strict=True))
        game["statistic"] = statistic
    later = [{}, {"regroup": False}, changes(), {"regroup": False} | pick(*PAYOFFS[preset][:2])]
    if preset == "min_effort":
        later.append({"regroup": pick(False, True), "group_size": 3 * size})
    groups = pick(1, 3, 6)
    design = {
        "participants": size * groups,
        "group_size": size,
        "blocks": pick(1, 3, [{"paid": pick(False, True)}, pick(*later), pick(*later)]),
        "matching": pick("block", "round"),
        "matching_group": pick(None, size, size * min(groups, 3)),
        "roles": pick("random", "fixed"),
        "continuation": pick(0, 0, 0.7),
        "history": pick(False, True),
        "pay": pick("all", "all", "random_round", "random_block"),
        "absent": pick("agent", "wait", "end_group"),
        "lost_round_points": pick(None, 1),
        "belief_prize": pick(None, 1),
        "agent_seats": pick(0, 0, 1, size * groups - 1),
        "decision_seconds": pick(1, 30),
        "chat_seconds": pick(1, 45),
        "points_per_unit": pick(1, 0.5, 2500),
        "participation_fee": pick(0, 5),
        "seed": pick(1, 2),
    }
    try:
        return load_design(preset, **design, **game, **changes())
    except InputError:
        reject()


def courses(design, block):
    """For each of several seeds, participant 1's group in each round of a block and before it."""
    for seed in range(12):
        schedule = Schedule(design, seed)
        seating = Seating(schedule)
        own = [
            next(group for group in seating.groups(period.index) if 1 in group.members)
            for period in schedule.periods
        ]
        before = [group for group in own if group.period.block.number < block]
        yield before, [group for group in own if group.period.block.number == block]


def a_block(design, block):
    """Participant 1's last round of a block that is played at random, and what led up to it."""
    chance, past = random.Random(block), []
    for group in next(courses(design, block))[1]:
        game = group.game(1)
        round, questions = reader.played(game, chance, lambda game: chance.choice(landmarks(game)))
        past.append(Played(round.seen_by(game.seat)))
    own = [question for question in questions if question.seat == game.seat]
    return (own, past, group.number), round


def everything(read, design, language="en"):
    told = read(reader.before_play, design, language=language)
    quiz = [question.text + " " + question.hint for question in told.pop("quiz")]
    pages = read(reader.a_round, design, *a_block(design, 1)[0], language=language)
    html = " . ".join([*told.values(), *pages.values(), *quiz])
    return plain(re.sub(r"</(h1|td|th|p|label)>", " . ", html))


@settings(max_examples=50)
@given(design=designs())
@example(design=load_design("min_effort", matching="round", participants=8, rounds=3))
@example(design=load_design("min_effort", matching="round", costs=[1, 2], rounds=3))
@example(design=load_design(EXAMPLES / "merging_groups.toml").arm())
def test_what_is_said_of_rounds_groups_roles_and_tables_is_what_happens(read, design):
    told = read(reader.before_play, design)
    for block in design.each_block:
        text = plain(told.get(block.number, told[1]))
        played = list(courses(design, block.number))

        def varies(value, played=played):
            return any(len(set(map(value, groups))) > 1 for _, groups in played)

        length = r"(?:This block has|blocks of|each of|There (?:is|are)) (at least )?(\d+) round"
        at_least, stated = re.findall(length, text)[-1]
        lengths = {len(groups) for _, groups in played}
        assert min(lengths) >= int(stated) and (lengths != {int(stated)}) == bool(at_least)
        assert ("for practice, and" in text.partition("Rounds and groups")[2]) != block.paid
        if max(lengths) > 1:
            assert varies(lambda group: frozenset(group.members)) == ("for every round" in text)
        if varies(lambda group: group.cost) and "the same as before" not in text:
            assert "your table may change" in text
        if re.search(r"keep your (role|side)|sender (is|stays) the same|stays one", text):
            assert not varies(lambda group: group.game(1).seat)
        for before, (first, *_) in played:
            if "stay in the group that you had" in text:
                assert first.members == before[-1].members
            if "keeps the one that it had" in text:
                assert first.cost == before[-1].cost
            if joined := re.search(r"joined with (\d+) other", text):
                assert set(before[-1].members) < set(first.members)
                assert len(first.members) == (int(joined[1]) + 1) * len(before[-1].members)
            if pool := re.search(r"fixed set of (\d+)", plain(told[1])):
                met = {member for group in [*before, first] for member in group.members}
                assert len(met) <= int(pool[1])
            if re.search(r"keep your (role|side) in all|the same in all rounds", text):
                assert {group.game(1).seat for group in before} <= {first.game(1).seat}


@settings(max_examples=80)
@given(design=designs())
def test_examples_formula_and_quiz_agree_with_the_table(read, design):
    told = read(reader.before_play, design)
    text, table = plain(told[1]), cells(told[1])
    questions = [(unescape(question.text), question.answer) for question in told["quiz"]]
    if design.app != "min_effort":
        for question, answer in questions[:3]:
            case = re.match(r"You (?:both )?choose (\S+?)(?: and .* chooses (\S+))?\. ", question)
            cell = table[case[1], case[2] or case[1]]
            assert cell["does your partner get" in question] == pytest.approx(answer)
        return
    statistic = STATISTICS[re.search(r"and the (\w+) number in your group", text)[1]]
    points = {(number(own), number(top)): cell[0] for (own, top), cell in table.items() if cell}
    examples = re.findall(r"You choose \S+ and the .*?points: \S+", text)
    assert len(examples) > 1
    for own, column, stated in map(numbers, examples):
        assert points[own, column] == stated
    for question, answer in questions[:2]:
        own, other = numbers(question)
        column = statistic([own] + [other] * (design.group_size - 1))
        assert points[own, column] == pytest.approx(answer, abs=1e-4)
    if statistic is statistics.median:
        assert statistic(numbers(questions[2][0])) == questions[2][1]
    if formula := re.search(r"Your points = (.*?) You choose", text):
        source = re.sub(r"(lowest|median|highest) number", "column", formula[1])
        source = source.translate({ord("−"): "-", ord("×"): "*", ord("²"): "**2", ord(","): ""})
        for (own, column), cell in points.items():
            earned = eval(source.replace("your number", "own"), {"own": own, "column": column})
            assert earned == pytest.approx(cell, abs=1e-4)


@settings(max_examples=80)
@given(design=designs())
def test_a_rounds_pages_show_what_is_paid_and_no_more_than_the_feedback(read, design):
    for block in design.each_block:
        seat, round = a_block(design, block.number)
        (*_, game), past, _ = seat
        actions, payoffs, messages = (
            [round.get(name, member) for member in range(1, game.players + 1)]
            for name in ("action", "payoff", "message")
        )
        said = messages.pop(game.seat - 1)
        heard = [message for message in messages if message is not None]
        pages = read(reader.a_round, design, *seat)
        result = {heading: shown for heading, *shown in rows(pages["result"], "result")}
        history = rows(pages["action"], "history")
        assert len(history) == (len(past) if design.history and len(past) > 1 else 0)
        assert (" of " in plain(pages["action"])[:14]) != bool(design.continuation)
        assert len(rows(pages["action"], "result")) == (said is not None) + bool(heard)
        if block.design.feedback == "none":
            assert len(result) == 1 and all(len(row) == 2 for row in history)
            continue
        table, own = cells(pages["action"]), game.seat - 1
        if design.app == "min_effort":
            (heading,) = (heading for heading in result if "in your group" in heading)
            (column,) = result[heading]
            assert number(column) == STATISTICS[heading.split()[1]](actions)
            assert len(result) == 3 + (block.design.feedback == "all")
            stated, paid = result["Your points"], [payoffs[own]]
            cell = table[result["Your number"][0], column]
        else:
            stated, paid = result["Points"], [payoffs[own], payoffs[1 - own]]
            cell = table[tuple(result["Choice"])]
        assert cell == list(map(number, stated)) == pytest.approx(paid, abs=1e-4)


@settings(max_examples=50)
@given(design=designs())
def test_the_words_are_neutral_and_grammatical_and_each_language_is_whole(read, design):
    text = everything(read, design)
    assert not [found[0] for slip in SLIPS if (found := re.search(slip, text))]
    assert ("agent" in text.lower()) == (design.absent == "agent" or design.agent_seats > 0)
    for language in ("de", "es"):
        text = everything(read, design, language)
        assert not ENGLISH & set(text.lower().split())
        assert not re.search(r"[{}|]|(?<![\d.,])1 (Punkte|Runden|Sekunden|puntos|rondas)\b", text)


@pytest.mark.parametrize("statistic", ["minimum", "median", "maximum"])
def test_the_sliders_grid_gives_what_any_choice_pays(statistic):
    definition = forms.order_statistic(
        lowest=-1, highest=3, benefit=2, cost=1, penalty=0.7, statistic=statistic, continuous=True
    )
    game = Game.of(definition, players=3)
    grid = json.loads(preview(game)["grid"])
    for other, ends, middles in zip(grid["marks"], grid["payoffs"], grid["middles"], strict=True):
        for (left, right), (a, b), middle in zip(
            pairwise(grid["marks"]), pairwise(ends), middles, strict=True
        ):
            previewed = a + 0.3 * (b - a) + 4 * 0.3 * 0.7 * (middle - (a + b) / 2)
            round = Round(game)
            for seat, action in enumerate([left + 0.3 * (right - left), other, other], 1):
                round.put("action", seat, action)
            round.settle()
            assert previewed == pytest.approx(round.get("payoff", 1))


def test_treatments_open_with_the_same_words_and_only_the_experimenter_sees_their_names(read):
    arms = load_design(EXAMPLES / "rising_bonus.toml", seed=1).arms
    told = {name: read(reader.before_play, arm) for name, arm in arms.items()}
    assert len({pages[1] + pages["consent"] for pages in told.values()}) == 1
    assert "The rules may change" in told["bonus"][1]
    assert "the same as before" in told["baseline"][3]
    assert "the payoff table" in told["bonus"][3] and cells(told["bonus"][3])["7", "7"] == [650]
    cover, _, sheets = read(reader.handout, arms["bonus"]).partition('class="sheet"')
    assert "treatment is bonus" in cover and "bonus" not in sheets and "650" in sheets


def test_a_kind_of_game_from_outside_gets_the_pages_of_its_payoffs(read):
    told = read(reader.before_play, reader.WeakLink(participants=3, group_size=3, stake=5))
    assert "a whole number from 0 to 2" in plain(told[1])
    assert cells(told[1])["2", "0"] == [-6]


def test_money_is_in_the_currency_given_even_where_otree_counts_points(own_study):
    with (own_study / "settings.py").open("a") as file:
        file.write("USE_POINTS = True\n")
    design = load_design("min_effort", participation_fee="5.10")
    with reader.reader(own_study) as read:
        assert "You receive $5.10 for coming" in plain(read(reader.before_play, design)[1])
        assert "5,10 €" in plain(read(reader.before_play, design, "EUR", language="de")[1])


def test_people_learn_on_the_real_table_unless_costs_are_dealt(read):
    real = read(reader.before_play, load_design("van_huyck"))
    assert "practice" not in real[1] and cells(real[1])["7", "7"] == [1.3]
    assert [question.answer for question in real["quiz"]] == pytest.approx([0.6, 1.0])
    dealt = read(reader.before_play, load_design("min_effort"))
    assert "for practice only" in dealt[1] and cells(dealt[1])["7", "7"] == [4 * 7 - 2 * 7 + 11]


def test_each_side_of_a_rectangular_matrix_has_its_own_actions(read):
    design = load_design(EXAMPLES / "rectangular_matrix.toml", beliefs=True, messages="intent")
    assert "Up, Down in role 1; Left, Middle, Right in role 2" in plain(
        read(reader.before_play, design)[1]
    )
    round, questions = reader.played(design.rules, random.Random(), lambda game: game.highest)
    own = [game for game in questions if game.seat == 2]
    pages = read(reader.a_round, design, own, [Played(round.seen_by(2))])
    assert re.findall(r'data-key="(\w+)"', pages["belief"]) == ["Up", "Down"]
    assert re.findall(r'data-key="(\w+)"', pages["action"]) == ["Left", "Middle", "Right"]
    assert cells(pages["belief"]) == cells(pages["action"])
    assert cells(pages["action"])["Middle", "Down"] == [90, 60]
    assert [shown for _, shown in rows(pages["action"], "result")] == ["Right", "Down"]
    assert rows(pages["result"], "result")[1] == ["Choice", "Right", "Down"]


def test_strangers_and_blocks_in_random_order_are_told_as_such(read):
    told = read(reader.before_play, load_design(EXAMPLES / "perfect_strangers.toml"))
    assert "never have the same partner twice" in told[1] and "more than once" not in told[1]
    told = read(reader.before_play, load_design(EXAMPLES / "matching_by_block.toml"))
    assert "stay the same within it" in told[1] and "for every round" in told[2]
    design = load_design(EXAMPLES / "random_order.toml")
    text = plain(read(reader.before_play, design)[1])
    assert "Block 1 has 2 rounds" in text and "Block 2" not in text and "drawn at random" in text
    game = design.each_block[3].game.at_position(2)
    round, (question, _) = reader.played(game, random.Random())
    pages = read(reader.a_round, design, [question], [Played(round.seen_by(1))])
    assert all("Block 2 of 4" in page for page in pages.values())
