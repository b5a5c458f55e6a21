"""What participants read of formula games, against rounds that are played."""

import random
import re
import tomllib
from collections import Counter
from html import unescape
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from agents.rounds import Round
from coordlab import load_design
from coordlab.texts import calculator, instructions, rendering, screens, wording_answers
from coordlab.texts.game_texts import Played
from tests.support import reader
from tests.support.formula_reader import Reader, numbers_in
from tests.support.reader import numbers, plain

EXAMPLES = {
    path.stem: path
    for path in sorted((Path(__file__).parents[2] / "examples").glob("*.toml"))
    if 'game = "formula"' in path.read_text("utf-8")
}
OTHERS = tomllib.loads(Path(__file__).with_name("designs.toml").read_text("utf-8"))
WITHOUT_TABLE = {"beauty_contest", "global_game", "group_competition", "normal_state"}
ENGLISH = {"the", "you", "your", "and", "of", "points", "round", "is", "member", "choice", "among"}


def formula(**settings):
    size = settings.setdefault("participants", 2)
    return load_design("formula", group_size=size, **settings)


def design_of(name):
    if name in EXAMPLES:
        return load_design(EXAMPLES[name], wording="").arm()
    return formula(**OTHERS[name])


def rules_of(read, design, language="en"):
    return read(reader.before_play, design, language=language)[1]


def pages_of(design, round, questions, seat):
    own = [game for game in questions if game.seat == seat]
    return reader.a_round(design, own, [Played(round.seen_by(seat))])


def calculated(texts, query):
    return numbers(calculator.reply(texts, query)["text"].rstrip("."))


@pytest.mark.parametrize("name", [*EXAMPLES, *OTHERS])
def test_tables_and_calculators_give_what_is_paid(read, name):
    design, chance = design_of(name), random.Random(name)
    kind, rules = read(reader.texts_of, design), rules_of(read, design)
    assert bool(read(kind.unstated, design)) == (name in WITHOUT_TABLE)
    everyone = kind.example(design, design.each_block[0])
    for _ in range(3):
        game = design.rules._replace(round=chance.randint(1, design.rules.rounds))
        round, questions = reader.played(game, chance)
        for seat in {1, chance.randint(1, game.players)}:
            person, paid = Reader(round, game.round, seat), round.get("payoff", seat)
            *asking, result = read(pages_of, design, round, questions, seat).values()
            assert numbers(reader.rows(result, "result")[-1][1]) == [pytest.approx(paid, abs=1e-4)]
            own = kind(design, round.seen_by(seat))
            for html, texts in [(rules, everyone), *((page, own) for page in asking)]:
                looked_up, query = person.points_in(html), person.calculator_query(html)
                stated = read(calculated, texts, query) if query else []
                stated += [] if looked_up is None else [looked_up]
                assert stated and stated == pytest.approx([paid] * len(stated), abs=1e-4)


@pytest.mark.parametrize(
    "name",
    ["manager", "global_game", "growing_groups", "star", "noisy_signal", "opting_in", "pledges"],
)
def test_every_language_is_whole_and_no_page_holds_a_formula(read, name):
    design = design_of(name)
    round, questions = reader.played(design.rules, random.Random(1))
    sources = [each.text for each in design.rules.payoffs.formulas.values()]
    for language in ("en", "de", "es"):
        told = read(reader.before_play, design, language=language)
        pages = read(pages_of, design, round, questions, 1, language=language)
        quiz = (question.text + question.hint for question in told["quiz"])
        html = " ".join([told[1], *pages.values(), *quiz])
        assert not [source for source in sources if source in unescape(html)]
        assert "<i>" not in html and "&amp;amp;" not in html
        text = plain(html)
        assert not re.search(r"[{}|]|None|\bnan\b", text)
        own_words = set(re.findall(r"[a-z]+", str(design.rules.structure.definition).lower()))
        assert language == "en" or not (ENGLISH - own_words) & set(text.lower().split())


def test_the_quiz_follows_from_the_managers_game(read):
    quiz = read(reader.before_play, design_of("manager"))["quiz"]
    roles = Counter(re.search(r"role (\w+)", question.text)[1] for question in quiz)
    assert roles == {"Manager": 2, "Worker": 2}
    for question in quiz:
        bonus, *efforts = numbers(plain(question.text))
        if "role Manager" in question.text:
            assert question.answer == 100 + (60 - 4 * bonus) * efforts[0]
        else:
            assert question.answer == 200 - 5 * efforts[0] + bonus * min(efforts)


@pytest.mark.parametrize("name", ["changing_capacity", "manager", "outside_option", "star", "ring"])
def test_a_researchers_quiz_can_work_out_our_answers_again(read, name):
    design = design_of(name)
    texts = read(reader.texts_of, design).example(design, design.each_block[0])
    for question in (each for each in read(texts.quiz) if "How many points" in each.text):
        formula, given = question.recipe["answer"], question.recipe["given"]
        assert read(wording_answers.answer, texts, formula, given, {}.get) == question.answer


def test_stated_chances_are_those_of_the_draws(read):
    design = design_of("noisy_signal")
    text, drawn = plain(rules_of(read, design)), Counter()
    for seed in range(400):
        round = Round(design.rules)
        round.make_draws(seed, 1, 1, 1, [1, 2, 3])
        drawn.update((round.get("state", 1), round.get("signal", seat)) for seat in (1, 2, 3))
    state, *given = re.findall(r"is 1 \(chance (\d+) in 100\) or 2", text)
    assert (state, given) == ("70", ["75", "25"])
    assert drawn[1, 1] / 1200 == pytest.approx(0.7 * 0.75, abs=0.06)
    assert drawn[2, 1] / 1200 == pytest.approx(0.3 * 0.25, abs=0.03)


@pytest.mark.parametrize(
    ("draw", "words"),
    [
        ({"value": "pick(1, 1, 2)"}, "1 (chance 2 in 3) or 2 (chance 1 in 3)"),
        ({"value": "pick(plan)"}, "It is 2, 4 or 7, each with the same chance"),
        ({"value": "plan[round]"}, "fixed in advance for each round, and is 2, 4 or 7"),
        ({"value": "uniform(0, 50) + 5"}, "5 plus a random value between 0 and 50"),
        ({"value": "normal(3, 2)", "shown": "never"}, "deviation 2. It is rounded to 2 decimals"),
        ({"value": "pick(1, 2)", "every": "block"}, "drawn only once, for all rounds"),
        ({"value": "pick(1, 2)", "to": 2}, "this is shown to: member 2"),
        (
            {"value": "exp(normal(0, 1))", "about": "Mostly near 1."},
            "Luck. Mostly near 1. It is the",
        ),
    ],
)
def test_a_draw_is_put_into_words(read, draw, words):
    design = formula(
        actions=[0, 1], payoff="own", rounds=3, parameters={"plan": [7, 2, 4]}, draws={"luck": draw}
    )
    assert words in plain(rules_of(read, design))
    assert not read(read(reader.texts_of, design).unstated, design)


@pytest.mark.parametrize(
    ("stage", "words"),
    [
        ({"when": "offer == 2"}, "only if this holds: “Offer” (member 1) is High."),
        ({"when": "not offer == 2"}, "“Offer” (member 1) is Low."),
        (
            {"when": "0.5 < luck or offer > 1"},
            "“Luck” is more than 0.5 or “Offer” (member 1) is High",
        ),
        (
            {"when": "not (luck >= 0.5 and seat < 3)"},
            "less than 0.5 or the member's number is at least 3",
        ),
        ({"when": "seat <= round"}, "in round 2: members 1 and 2. Who chooses in rounds 3–10: all"),
        ({"in_turn": True, "shown": "after"}, "B. After the round, all members see"),
        ({"in_turn": True}, "Before the next step, those whose turn comes later see"),
        ({"to": [2]}, "After the round, what was chosen is shown to: member 2."),
        ({"shown": "never"}, "B. What a member chooses here is shown to nobody else"),
    ],
)
def test_a_stage_is_put_into_words(read, stage, words):
    offer = {"name": "offer", "who": 1, "actions": ["Low", "High"]}
    design = formula(
        participants=3,
        actions=["A", "B"],
        payoff="own if plays else 0",
        draws={"luck": {"value": "uniform(0, 1)"}},
        stages=[offer, {"name": "action", **stage}],
    )
    assert words in plain(rules_of(read, design))


def test_what_has_no_words_is_named_until_the_researcher_gives_some(read):
    def unstated(**about):
        design = formula(
            actions=[0, 1],
            payoff="own if plays else 0",
            draws={"luck": {"value": "uniform(0, 1) * uniform(0, 9)", **about}},
            stages=[{"name": "action", "when": "floor(luck) % 2", **about}],
        )
        return read(read(reader.texts_of, design).unstated, design)

    draw, stage = unstated()
    assert "draws.luck.about" in draw and "`when` of stage 1" in stage
    assert not unstated(about="It is explained aloud.")


def test_a_formula_that_uses_the_block_announces_each_block(read):
    told = read(reader.before_play, formula(actions=[0, 1], payoff="own * block + other", blocks=2))
    assert "The rules may change" in told[1] and "with new rules" in told[2]
    assert [reader.cells(told[block])["1", "0"] for block in (1, 2)] == [[1], [2]]


def test_a_hidden_draw_changes_no_page_and_no_reply_of_the_calculator(read):
    design = design_of("global_game")
    kind = read(reader.texts_of, design)

    def shown(state):
        round = Round(design.rules)
        for seat in range(1, 7):
            round.put("state", seat, state)
            round.put("signal", seat, 50 if seat == 1 else state)
        texts = kind(design, round.question(1))
        reply = calculator.reply(texts, {"seat": "1", "0": "", "1": "1", "2": "5"})
        return screens.question(texts, []), texts.sample_points(), reply

    assert read(shown, 41.25) == read(shown, 58.5)


@pytest.mark.parametrize(
    ("typed", "reply"),
    [
        ("62,5", "Your points would be 62.5."),
        (" ６２.５ ", "Your points would be 62.5."),
        ("", "Fill in every box"),
        ("91", "Prize: Please type one of the possible numbers from 10 to 90."),
        *(
            (text, "Prize: Please type")
            for text in ("nan", "inf", "1e999", "none", "own", "9" * 99)
        ),
    ],
)
def test_the_calculator_reads_numbers_as_people_type_them(read, typed, reply):
    design = design_of("global_game")
    texts = read(reader.texts_of, design)(design, design.rules)
    assert (
        reply
        in read(calculator.reply, texts, {"seat": "1", "0": typed, "1": "1", "2": "5"})["text"]
    )


def test_in_a_round_the_calculator_gives_only_ones_own_roles_points(read):
    design = design_of("manager")
    kind, query = read(reader.texts_of, design), {"seat": "1", "0": "6", "1": "40", "2": "40"}
    assert read(calculated, kind.example(design, design.each_block[0]), query) == [1540]
    assert read(calculated, kind(design, design.rules.for_seat(2)), query) == []
    assert read(calculated, kind(design, design.rules.for_seat(2)), query | {"seat": "2"}) == [240]


@pytest.mark.parametrize("network", ["ring", "star", "lattice"])
@pytest.mark.parametrize("size", [9, 100])
def test_the_picture_marks_and_numbers_the_reader_and_their_neighbours(read, network, size):
    design = formula(participants=size, network=network, actions=[0, 1], payoff="min(neighbours)")
    game = design.rules.for_seat(size)
    figure = BeautifulSoup(read(read(reader.texts_of, design)(design, game).network), "html.parser")
    numbered = {
        kind: {int(t.text) for t in figure.select(f"g.{kind} text")} for kind in ("own", "near")
    }
    assert numbered == {"own": {size}, "near": set(game.neighbours)}
    assert set(numbers_in(figure.figcaption.text)) == {size, *game.neighbours}
    assert figure.svg["role"] == "img" and figure.svg["aria-label"]


def test_the_history_has_a_dash_for_a_round_in_which_one_only_watched(read):
    design = load_design(EXAMPLES["growing_groups"], history=True)
    rounds = [reader.played(design.rules._replace(round=n), random.Random(n)) for n in (3, 4, 5)]
    asked = [game for game in rounds[-1][1] if game.seat == 3]
    pages = read(reader.a_round, design, asked, [Played(round.seen_by(3)) for round, _ in rounds])
    headings, fourth, third = reader.rows(pages["action"], "history")
    assert headings == ["Round", "Your choice", "Lowest", "Your points"]
    assert (third[1], third[3]) == ("–", "70") and float(fourth[1]) == rounds[1][0].get("action", 3)


def test_a_waiting_member_sees_the_earlier_moves_that_are_shown_and_no_others(read):
    def waiting(shown):
        stages = [{"name": "action", "in_turn": True, "shown": shown}]
        design = formula(participants=3, actions=["Up", "Down"], payoff="own", stages=stages)
        round = Round(design.rules)
        round.put("action", 1, 2)
        screen = screens.waiting(reader.texts_of(design)(design, round.seen_by(3)), [])
        return plain(
            rendering.page_alone(screen.template, instructions.facts(design) | screen.variables)
        )

    assert "You are member 3" in read(waiting, "before") and "No. 1: Down" in read(
        waiting, "before"
    )
    assert "Down" not in read(waiting, "after")
