import re

import pytest

from coordlab.cli import main
from tests.support.commands import rows

EXPORT = """\
session,participant,id,attendance,points,bonus,fee,amount,currency,demo
ab12,1,5f0c1a,complete,31250.5,1.30,5.00,6.30,USD,0
ab12,2,007,partial,100,0.10,5.00,5.10,USD,0
ab12,3,,no-show,0,0.00,0.00,0.00,USD,0
ab12,4,6a9d,declined,0,0.00,5.00,5.00,USD,0
"""
BONUSES = "5f0c1a,1.30\n007,0.10\n"


@pytest.fixture
def pay(tmp_path):
    def run(text, encoding="utf-8"):
        (tmp_path / "payments.csv").write_bytes(text.encode(encoding))
        main(["pay", str(tmp_path / "payments.csv"), "--out", str(tmp_path / "out")])
        return {path.name: path.read_text("utf-8-sig") for path in (tmp_path / "out").iterdir()}

    return run


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (EXPORT, "utf-8"),
        (EXPORT.replace(",", ";").replace(".", ",").replace("\n", "\r\n"), "utf-8-sig"),
        (EXPORT.replace(",", "\t"), "utf-16"),
        ("Payments of Tuesday\n\n" + EXPORT.replace("amount", "Amount") + ",,,\n", "cp1252"),
        (EXPORT + "Total,,,,,1.40,15.00,16.40,,\n", "utf-8"),
        (EXPORT + EXPORT.splitlines()[1], "utf-8"),
        (EXPORT + "try1,1,me,complete,9,0.10,5.00,5.10,USD,1\n", "utf-8"),
    ],
    ids=["clean", "German Excel", "Unicode text", "title", "total", "a row twice", "with a demo"],
)
def test_sheet_receipts_and_bonus_lines(pay, capsys, text, encoding):
    files = pay(text, encoding)
    assert files["prolific_bonus.csv"] == BONUSES
    amounts = [row["amount"] for row in rows(files["cash_sheet.csv"])]
    assert amounts == ["6.30", "5.10", "0.00", "5.00"]
    assert "Total: 16.40 USD" in files["cash_sheet.html"]
    assert files["receipts.html"].count("Signature") == 3
    assert "16.40 to 3 people" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("6.30", "7.30", "bonus plus fee"),
        ("6.30", "six", "six"),
        ("1.30,5.00,6.30", "1.305,5.00,6.305", "not a sum to pay"),
        ("complete", "No show", "did not come"),
        ("complete", "", "attendance is blank"),
        ("ab12,2,", "ab12,1,", "listed above"),
        ("5f0c1a", "5.2E+23", "rounded this ID"),
        ("amount", "total due", "amount"),
    ],
)
def test_a_file_that_could_pay_wrongly_is_refused(pay, capsys, tmp_path, old, new, cause):
    with pytest.raises(SystemExit, match="2"):
        pay(EXPORT.replace(old, new))
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_an_id_stays_text_and_cannot_add_a_bonus(pay):
    files = pay(EXPORT.replace("5f0c1a", '"=<b>me</b>,999\nfriend"'))
    assert files["prolific_bonus.csv"] == "007,0.10\n"
    assert "<b>me" not in files["cash_sheet.html"] + files["receipts.html"]
    assert rows(files["cash_sheet.csv"])[0]["id"].startswith("'=")
    assert "not in the Prolific lines: participant 1" in files["cash_sheet.html"]


def test_each_session_has_its_own_bonus_lines_and_none_linger(pay):
    pay(EXPORT)
    files = pay(EXPORT + "cd34,1,77aa,complete,9,2.00,5.00,7.00,USD,0\n")
    lines = {name: text for name, text in files.items() if name.startswith("prolific")}
    assert sorted(lines.values()) == [BONUSES, "77aa,2.00\n"]


@pytest.mark.parametrize(
    "row",
    [
        ",,,Total,,1.40,15.00,16.40,,",
        "ab12,10,,TOTAL:,31350.5,1.40,15.00,16.40,USD,0",
        ",,Summe,,,,,16.40,,",
        "ab12 Total,,,,,,,16.40,,\nGrand Total,,,,,,,16.40,,",
        ",,,complete Total,,,,6.30,,",
        ",,,Average,,0.35,3.75,4.1003,,",
        ",,,合計,0,1.40,15.00,16.40,,",
        ",,,,,,,16.40,,",
        "Paid by Ann on Tuesday,,,,,,,,,",
    ],
)
def test_sums_and_notes_are_not_paid(pay, capsys, row):
    assert "Total: 16.40 USD" in pay(EXPORT + row)["cash_sheet.html"]
    assert "as sums or notes: row 6" in capsys.readouterr().err


def test_a_row_that_may_be_a_sum_or_a_person_is_refused(pay, capsys):
    with pytest.raises(SystemExit):
        pay(EXPORT + ",,,all,0,1.00,15.00,16.00,,")
    assert "row 6: attendance is 'all'" in capsys.readouterr().err


def test_a_person_whose_label_is_total_is_paid(pay):
    assert pay(EXPORT.replace("007", "total"))["prolific_bonus.csv"].endswith("total,0.10\n")


def test_a_latecomer_who_is_given_the_fee_has_a_line_for_it(pay):
    files = pay(EXPORT + "ab12,5,77aa,late,0,0.00,5.00,5.00,USD,0\n")
    assert files["prolific_bonus.csv"] == BONUSES + "77aa,5.00\n"


WITH_REWARDS = """\
session,participant,id,attendance,points,bonus,fee,amount,currency,demo,reward,from_risk,from_matrix
ef56,1,aa1,complete,10,1.50,3.00,4.50,GBP,0,3.00,-0.50,2.00
ef56,2,aa2,withdrew,0,0.00,3.00,3.00,GBP,0,3.00,0.00,0.00
ef56,,aa3,turned away,0,0.00,3.00,3.00,GBP,0,0.00,,
ef56,,aa4,repeat,0,0.00,0.00,0.00,GBP,0,0.00,,
ef56,,,declined,0,0.00,3.00,3.00,GBP,0,0.00,,
ef56,,,declined,0,0.00,3.00,3.00,GBP,0,0.00,,
"""


def test_a_line_is_the_amount_less_the_reward(pay):
    files = pay(WITH_REWARDS)
    assert files["prolific_bonus.csv"] == "aa1,1.50\naa3,3.00\n"
    assert rows(files["cash_sheet.csv"])[0]["from_risk"] == "-0.50"
    assert "Total: 16.50 GBP" in files["cash_sheet.html"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("-0.50", "0.50", "do not add up"), ("0,3.00,-", "0,5.00,-", "less than reward")],
)
def test_rewards_and_items_must_fit_the_amount(pay, capsys, old, new, cause):
    with pytest.raises(SystemExit):
        pay(WITH_REWARDS.replace(old, new))
    assert cause in capsys.readouterr().err


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number, text in enumerate([EXPORT, WITH_REWARDS, WITH_REWARDS], 1):
        (tmp_path / f"payments-{number}.csv").write_text(text)
    return tmp_path


def test_files_that_overlap_pay_each_person_once(downloads, capsys):
    main(["pay", "payments-*.csv", "payments-1.csv", "--out", "."])
    printed = capsys.readouterr().out
    assert "ab12: 16.40 to 3 people" in printed
    assert "ef56: 16.50 to 5 people" in printed
    assert (downloads / "prolific_bonus_1_ab12.csv").read_text() == BONUSES


def test_two_downloads_that_disagree_are_refused(downloads, capsys):
    (downloads / "payments-4.csv").write_text(EXPORT.replace("0.10,5.00,5.10", "0.20,5.00,5.20"))
    with pytest.raises(SystemExit):
        main(["pay", "payments-*.csv", "--out", "."])
    assert re.search(r"4\.csv, row 3: .*1\.csv, row 3", capsys.readouterr().err)


def test_a_prolific_id_in_two_sessions_is_pointed_out(pay, capsys):
    person = "5f0c1a" * 4
    pay(EXPORT.replace("5f0c1a", person) + f"cd34,1,{person},complete,9,2.00,5.00,7.00,USD,0\n")
    assert f"different seats or sessions: {person}" in capsys.readouterr().err


def test_bonus_files_that_are_not_its_own_stay(downloads, capsys):
    (downloads / "payments-1.csv").rename("prolific_bonus_may.csv")
    main(["pay", "prolific_bonus_may.csv", "--out", "."])
    assert (downloads / "prolific_bonus_may.csv").read_text() == EXPORT
    assert "prolific_bonus_may.csv is not from this run" in capsys.readouterr().err


def test_an_app_that_a_session_lacks_has_blank_cells(pay):
    files = pay(WITH_REWARDS.replace("-0.50,2.00", ",1.50"))
    assert files["prolific_bonus.csv"].startswith("aa1,1.50")
