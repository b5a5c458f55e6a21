import pytest

from coordlab.texts import instructions


@pytest.mark.parametrize(
    ("source", "lines", "answer"),
    [
        # Van Huyck et al. pay 0.6 + 0.2 * minimum - 0.1 * own.
        ("van_huyck", 'given = {own = 5, others = 3}\nanswer = "payoff"', 0.7),
        ("van_huyck", 'given = {own = 2, others = 3}\nanswer = "min(group) + size"', 17),
        ("van_huyck", 'answer = "rounds * (group_size - 1)"', 140),
        ("van_huyck", 'answer = "0,5"', 0.5),
        ("stag_hunt", 'given = {own = "A", other = "B"}\nanswer = "other_payoff - payoff"', 35),
        (
            "manager",
            'given = {role = "Manager", bonus = 6, Worker = [20, 10]}\nanswer = "payoff"',
            100 + 36 * 10,
        ),
        (
            "manager",
            'given = {seat = 3, bonus = 8, own = 20, others = 10}\nanswer = "payoff - base"',
            -100 + 80,
        ),
    ],
)
def test_an_answer_is_worked_out_from_the_game(author, source, lines, answer):
    author.save("quiz.toml", f'[q]\ntext = "?"\n{lines}')
    (question,) = author.quiz(author.design(source))
    assert question.answer == pytest.approx(answer)


def test_a_form_posts_a_choice_and_a_model_gives_its_number(author):
    author.save(
        "quiz.toml",
        '[[question]]\ntext = "Who?"\nchoices = ["2", "R&D", "Nobody"]\nanswer = "r&d"\n'
        '[[question]]\ntext = "Size?"\nchoices = [2, "{{ group_size }}"]\nanswer = "size"',
    )
    words, numbers = author.quiz(author.design())
    assert [words.accepts(typed) for typed in ("R&D", "2", "Nobody", "", 2.0)] == [1, 0, 0, 0, 1]
    assert words.asked == "Who? (1 = 2; 2 = R&amp;D; 3 = Nobody)"
    assert [numbers.accepts(typed) for typed in ("15", "2", 15, 2)] == [1, 0, 1, 0]


def test_a_worked_out_answer_finds_the_choice_that_states_it(author):
    author.save(
        "quiz.toml", '[q]\ntext = "?"\nchoices = ["1 round", "10 rounds"]\nanswer = "rounds"'
    )
    assert author.quiz(author.design())[0].right_answer == "10 rounds"


def test_a_wrong_answer_gets_its_note_and_later_the_right_answer(author):
    author.save("quiz.toml", '[q]\ntext = "?"\nanswer = 4\nnote = "Count *again*."')
    questions = author.quiz(author.design())
    notes = [
        instructions.shown_questions(questions, {"quiz_1": typed}, attempts)["quiz"][0]["note"]
        for typed, attempts in (("4", 2), ("5", 1), ("5", 2))
    ]
    assert notes == ["", "Count <em>again</em>.", "Count <em>again</em>. The answer is 4."]


def test_a_roles_question_waits_until_the_role_is_known(author):
    author.save(
        "quiz.toml",
        '[all]\ntext = "For all"\nanswer = 1\n'
        '[own]\ntext = "As {{ role }}"\nanswer = 1\n'
        '[worker]\nrole = "Worker"\ntext = "At {{ bonus }}"\nanswer = "payoff"\n'
        "given = {bonus = 6, own = 10, others = 20}",
    )
    design = author.design("manager")
    assert [question.text for question in author.quiz(design)] == ["For all"]
    with author.reading(design) as texts:
        manager, worker = (
            instructions.role_quiz(texts(design, design.rules.for_seat(seat))) for seat in (1, 2)
        )
    assert [question.text for question in manager] == ["As Manager"]
    assert [(each.text, each.answer) for each in worker] == [("As Worker", 1), ("At 6", 210)]
