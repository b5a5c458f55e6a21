"""z-Tree's text is not CSV: it quotes nothing, and its lines may be broken."""

import csv
import io

import pytest

from coordlab import read_decisions

EFFORTS = {1: [4, 6, 2, 2], 2: [5, 5, 1, 3], 3: [7, 5, 1, 1]}
OPTIONS = {"design": "van_huyck", "columns": {"action": "Effort"}}


def ztree(chat="hi", timer="TimeOK", remark="fine", periods=(1, 2, 3), end="\t\r\n"):
    rows = []
    for period in periods:
        rows += [["globals", "Period", "NumPeriods"], ["globals", period, 3]]
        rows.append(["subjects", "Period", "Subject", "Group", timer, "Remark", "Effort"])
        for subject, effort in enumerate(EFFORTS[period], 1):
            rows.append(["subjects", period, subject, (subject + 1) // 2, 9, f'"{remark}"', effort])
        rows += [["contracts", "Period", "Text"], ["contracts", period, f'"{chat}"']]
    return "".join("\t".join(map(str, ["260105_0930", 1, *row])) + end for row in rows)


def saved_by_excel(text):
    """Every line is a row of the sheet, and all rows are padded to one width."""
    rows = [line.split("\t") for line in text.splitlines()]
    width = max(map(len, rows))
    csv.writer(file := io.StringIO()).writerows(row + [""] * (width - len(row)) for row in rows)
    return file.getvalue()


TEXTS = {
    "clean": {},
    "chat ends in a quote": {"chat": 'take 7\\"'},
    "chat opens a quote": {"chat": '"so'},
    "chat has a line break": {"chat": "one\r\ntwo\tthree"},
    "a subject's text ends in a quote": {"remark": 'a 5" disk\\"'},
    "a subject's text has line breaks": {"remark": "one\r\n\r\ntwo, three"},
    "a subject's text has other breaks": {"remark": "one\x0btwo\u2028three"},
    "a name ends in a line break": {"timer": "TimeOK\r\r\n"},
    "a name holds line breaks": {"timer": "TimeI\r\r\nam\r\r\nreadyOK"},
    "no tab ends a line": {"timer": "TimeOK\r\r\n", "end": "\r\n"},
}


@pytest.mark.parametrize("save", [str, saved_by_excel])
@pytest.mark.parametrize("case", TEXTS)
def test_every_period_is_read(case, save, saved):
    reading = read_decisions(saved(save(ztree(**TEXTS[case])).encode()), **OPTIONS)
    assert reading.decisions.groupby("round")["action"].agg(list).to_dict() == EFFORTS
    assert reading.left_out.empty


def test_a_tab_in_a_subjects_text_cannot_shift_the_effort(refusal):
    assert "row 4: there are more cells" in refusal(ztree(remark="1\t2").encode(), **OPTIONS)


def test_a_second_session_under_the_first_ones_header_is_read(saved):
    lines = ztree(periods=[1]).splitlines(keepends=True)
    second = [line.replace("0930", "1400") for line in lines[3:7]]
    reading = read_decisions(saved("".join(lines[:7] + second).encode()), **OPTIONS)
    assert reading.decisions["session"].value_counts().tolist() == [4, 4]


@pytest.mark.parametrize("missing", EFFORTS)
def test_a_missing_period_is_listed(missing, saved):
    text = ztree(periods=[period for period in EFFORTS if period != missing])
    reading = read_decisions(saved(text.encode()), **OPTIONS)
    assert reading.left_out[["reason", "session"]].to_numpy().tolist() == [
        [f"Missing: no moves in round {missing}", "260105_0930"]
    ]
    assert f"missing in session 260105_0930 (round {missing})" in reading.notes[-1]
