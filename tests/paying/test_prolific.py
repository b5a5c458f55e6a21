"""Prolific refuses a whole batch of bonuses for one bad line, so none may be written."""

import pytest

from coordlab.cli import main

HEADER = "session,participant,id,attendance,points,bonus,fee,amount,currency,demo,reward\n"
ANN, BEN = "5f0c1a" * 4, "60b7d2" * 4


def person(number, typed, attendance="complete", currency="GBP", reward="3.00"):
    return f'k3x9,{number},"{typed}",{attendance},12,1.20,3.00,4.20,{currency},0,{reward}\n'


@pytest.fixture
def pay(tmp_path, capsys):
    """The bonus files by name, and the messages."""

    def run(*people):
        (tmp_path / "payments.csv").write_text(HEADER + "".join(people), "utf-8")
        main(["pay", str(tmp_path / "payments.csv"), "--out", str(tmp_path)])
        files = {path.name: path.read_text() for path in sorted(tmp_path.glob("prolific*"))}
        return files, capsys.readouterr().err

    return run


@pytest.mark.parametrize(
    "typed",
    [f"{BEN}@email.prolific.com", f"{BEN}@email.prolific.co", BEN.upper(), f"\u200b{BEN}. "],
)
def test_an_id_as_people_type_it(pay, typed):
    expected = {"prolific_bonus.csv": f"{ANN},1.20\n{BEN},1.20\n"}
    assert pay(person(1, ANN), person(2, typed)) == (expected, "")


@pytest.mark.parametrize("typed", ["ben@example.org", BEN[:-1], BEN + "0", "Ben", "", BEN + ANN])
def test_anything_else_stays_out_of_the_batch_and_is_named(pay, typed):
    files, messages = pay(person(1, ANN), person(2, typed))
    assert files == {"prolific_bonus.csv": f"{ANN},1.20\n"}
    assert f"not in the Prolific lines: participant 2 ({typed!r})" in messages


def test_an_online_session_with_no_prolific_id_is_pointed_out(pay):
    files, messages = pay(person(1, "A3XK9"), person(2, "ben@example.org"))
    assert files == {"prolific_bonus.csv": "A3XK9,1.20\n"}
    assert "no ID is a Prolific ID" in messages


def test_a_lab_session_hears_nothing_of_prolific(pay):
    desks = (person(n, f"desk{n}", "partial", "EUR", reward="") for n in (1, 2))
    assert pay(*desks)[1] == ""


def test_one_person_under_two_spellings_is_pointed_out(pay):
    messages = pay(person(1, ANN), person(2, f"{ANN}@email.prolific.com"))[1]
    assert f"Paid more than once, for different seats or sessions: {ANN}." in messages


def test_amounts_in_another_currency_are_not_paid_as_pounds(pay):
    files, messages = pay(person(1, ANN, currency="JPY"))
    assert files == {"prolific_bonus.csv": ""}
    assert "are in JPY, but Prolific pays in GBP or USD" in messages


def test_a_long_list_is_split_into_batches(pay):
    files, messages = pay(*(person(n, f"a{n:023x}") for n in range(1, 202)))
    assert {name: text.count("\n") for name, text in files.items()} == {
        "prolific_bonus_1_of_2.csv": 200,
        "prolific_bonus_2_of_2.csv": 1,
    }
    assert "Pay each of them" in messages


def test_someone_who_returned_the_study_is_paid_by_bonus_alone(pay):
    assert (
        f"look up these people on Prolific: participant 1 ('{ANN}')"
        in pay(person(1, ANN, "left"))[1]
    )
    assert pay(person(1, ANN, "left", reward="0")) == ({"prolific_bonus.csv": f"{ANN},4.20\n"}, "")
