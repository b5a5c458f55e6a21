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
    assert "not in the Prolific lines: 1." in files["cash_sheet.html"]


def test_each_session_has_its_own_bonus_lines_and_none_linger(pay):
    pay(EXPORT)
    files = pay(EXPORT + "cd34,1,77aa,complete,9,2.00,5.00,7.00,USD,0\n")
    lines = {name: text for name, text in files.items() if name.startswith("prolific")}
    assert sorted(lines.values()) == [BONUSES, "77aa,2.00\n"]
