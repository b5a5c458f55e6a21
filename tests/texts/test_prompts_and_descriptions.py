"""What a language model reads of a formula game, and what the experimenter is told of one."""

from pathlib import Path

from agents.rounds import Round
from coordlab import load_design
from coordlab.play.board import Seen
from coordlab.policies.policy import Question
from coordlab.texts.description import describe
from coordlab.texts.prompts import prompt
from tests.support import reader

EXAMPLES = Path(__file__).parents[2] / "examples"


def example(name):
    return load_design(EXAMPLES / f"{name}.toml", wording="").arm()


def asked(read, design, game, past=()):
    earlier = tuple(Seen(each, 1, "", ()) for each in past)
    question = Question(design, 1, 1, 1, game.stage, earlier, Seen(game, 1, "", ()))
    return read(prompt, read(reader.texts_of, design), question)


def test_a_model_is_asked_for_each_stage_with_what_its_seat_was_shown(read):
    design = example("manager")
    round = Round(design.rules)
    assert asked(read, design, round.question(1)).fields == {
        "bonus": {"type": "integer", "enum": [6, 8, 10, 14]}
    }
    round.put("bonus", 1, 14)
    for seat in range(2, 6):
        round.put("action", seat, 30)
    round.settle()
    second = Round(design.rules._replace(round=2))
    second.put("bonus", 1, 8)
    _, pages, *_ = asked(read, design, second.question(2), [round.seen_by(2)])
    before, _, now = pages.partition("# Round 2 of 10")
    assert "| Bonus (Manager) | 14 |" in before and "| Your points | 470 |" in before
    assert "| Bonus (Manager) | 8 |" in now and "| 40 | 0 | 80 | 160 | 240 | 320 |" in now


def test_a_model_gets_the_calculators_results_and_no_hidden_draw(read):
    design = example("global_game")
    round = Round(design.rules)
    for seat in range(1, 7):
        round.put("state", seat, 43.21)
        round.put("signal", seat, 37.77 + seat)
    opening, pages, fields, *_ = asked(read, design, round.question(1))
    assert fields == {"action": {"type": "string", "enum": ["Safe", "Risky"]}}
    assert "38.77" in pages and not {"43.21", "39.77"} & set((opening + pages).split())
    assert {"| 90 | Risky | 3 | 90 |", "| 90 | Risky | 2 | 0 |"} <= set(pages.splitlines())


def test_the_experimenter_reads_the_roles_stages_draws_and_formulas(read):
    manager = read(describe, example("manager"))
    assert "The role Worker has seats 2–5." in manager
    assert "A round's points for Worker are: 200 - 5 * own + bonus * min(Worker)" in manager
    assert "Stage 1: seat 1 (Manager) is asked for bonus." in " ".join(manager)
    text = " ".join(read(describe, example("global_game")))
    assert "state = uniform(10, 90) is drawn for each group in each round" in text
    assert "The parameter needed is 4." in text
    assert "no two people meet twice" in " ".join(read(describe, example("perfect_strangers")))
