"""A table gives the same decisions however it was saved."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coordlab import InputError, read_decisions, simulate
from coordlab.reading import numbers, read_table
from tests.report.tables import mixed, plain, random_efforts

TABLE = mixed(random_efforts(costs=(50.5, 900)))


def csv(table=TABLE, encoding="utf-8", above="", **options):
    return (above + table.to_csv(index=False, **options)).encode(encoding)


def assert_is_the_table(path):
    shared = TABLE.columns.drop("design")
    found = plain(read_decisions(path).decisions)[shared]
    pd.testing.assert_frame_equal(found, TABLE[shared], check_dtype=False)


FORMS = {
    "clean": csv(),
    "German Excel": csv(encoding="utf-8-sig", sep=";", decimal=",", lineterminator="\r\n"),
    "decimal commas in quotes": csv(decimal=","),
    "Unicode text": csv(encoding="utf-16", sep="\t", decimal=",", lineterminator="\r\n"),
    "Windows title": csv(encoding="cp1252", above="Données, été;;;\n;;;\n", sep=";"),
    "separator line": csv(above="sep=;\n", sep=";"),
    "old Mac": csv(lineterminator="\r"),
    "capitals": csv().upper().replace(b"PATTERN", b"pattern"),
    "empty rows": csv().replace(b"\n1,2,", b"\n\n,,,,\n1,2,"),
    "spaces": csv().replace(b",", b" , "),
    "no-break space": csv().replace(b"min_effort ", "min_effort\u00a0".encode(), 1),
    "thousands": csv(TABLE.assign(payoff=TABLE["payoff"].map("{:,.2f}".format))),
    "every number with decimals": csv(
        TABLE.astype(dict.fromkeys(TABLE.select_dtypes("number"), float)), float_format="%.2f"
    ),
    "shuffled": csv(TABLE.sample(frac=1, random_state=0).iloc[:, ::-1]),
    "joined end to end": csv(TABLE[:96]) + csv(TABLE[96:], "utf-8-sig"),
    "no design column": csv(TABLE.drop(columns="design")),
}


@pytest.mark.parametrize("form", FORMS)
def test_text(form, saved):
    assert_is_the_table(saved(FORMS[form]))


def test_a_row_of_data_that_holds_column_names_is_not_the_header(saved):
    """As in oTree's wide export, whose settings read "block", "minimum" and "agent"."""
    path = saved(b'id,a,b,c,d\n1,block,minimum,"50, 500",2\n')
    assert list(read_table(path, ["id"], ["block", "minimum"])) == ["id", "a", "b", "c", "d"]


def test_parquet(tmp_path):
    TABLE.astype({"source": "category"}).to_parquet(tmp_path / "a.parquet")
    assert_is_the_table(tmp_path / "a.parquet")


def test_workbook_with_a_title_and_a_sheet_of_notes(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"Notes": ["pilot"]}).to_excel(book, sheet_name="Notes")
        pd.DataFrame(["Spring sessions"]).to_excel(book, sheet_name="Data", header=False)
        TABLE.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
    assert_is_the_table(tmp_path / "a.xlsx")


@pytest.mark.parametrize("preset", ["goeree_holt", "battle_of_sexes_continuous"])
def test_continuous_moves_survive_a_spreadsheets_nine_digits(preset, saved):
    table = simulate(preset, "random", seed=1)
    reading = read_decisions(saved(csv(table, sep=";", decimal=",", float_format="%.9g")))
    assert reading.decisions["payoff"].to_numpy() == pytest.approx(table["payoff"], abs=1e-6)


@settings(max_examples=25)
@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=4),
    st.sampled_from([(".", ""), (".", ","), (",", ""), (",", "."), (",", "\u00a0"), (".", "'")]),
)
def test_numbers_in_any_locale(cents, marks):
    locale = str.maketrans(dict(zip(".,", marks, strict=True)))
    table = pd.DataFrame({"pay": [f"{n / 100:,.2f}".translate(locale) for n in cents]})
    assert numbers(table, "pay").tolist() == [n / 100 for n in cents]


def test_a_number_that_could_be_read_two_ways_is_refused(saved):
    table = read_table(saved(b"id\tpay\n1\t5,350\n"), ["pay"])
    with pytest.raises(InputError, match="row 2: pay is '5,350', which may be thousands"):
        numbers(table, "pay")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (csv(TABLE[:0]), "There are no rows"),
        (csv(TABLE[:0].drop(columns="design")), "There are no rows"),
        (bytes(range(256)), "not a table"),
        (b"PK\x03\x04 cut off", "cannot be read as a table"),
        (b"PAR1 cut off", "cannot be read as a table"),
        (csv() + b"1," * 30, "cannot be read as a table"),
    ],
    ids=range(7),
)
def test_what_is_no_table(content, cause, refusal):
    assert cause in refusal(content)
