"""Checks a finished session against what its people saw, with arithmetic of its own."""

import math
from collections import defaultdict
from fractions import Fraction

from agents import rounds
from coordlab import load_design
from coordlab.loading.learners import new_agent
from coordlab.play.schedule import Schedule
from tests.support.page_text import number, table_rows

FEE = 5


def points(row, preset):
    """The points of one decision, by the formula in the game's paper."""
    own, others = int(row["action"]), [int(other["action"]) for other in row["others"]]
    if preset == "min_effort":
        return 1000 * min(own, *others) - Fraction(row["cost"]) * own + 5950
    if preset == "chicken":
        return [[100, 600], [200, 500]][own - 1][others[0] - 1]
    return 0 if own != others[0] else 1 + (own != int(row["seat"]))


def guess_points(row, settings):
    right = row.get("belief") == str(min(int(other["action"]) for other in row["others"]))
    return settings["belief_prize"] if right else 0


def otree_payments(session):
    """The totals on oTree's own Payments page, by label or else by participant's code."""
    rows = table_rows(session.get("/SessionPayments/{code}"))
    _headings, *people = (cells for cells in rows if len(cells) == 5)
    return {cells[1] or cells[0]: number(cells[-1]) for cells in people}


def audit(session, settings, diaries):
    """Check every payoff, answer and payment of a session, and return its decisions."""
    preset = settings["preset"]
    design = load_design(preset, **{key: settings[key] for key in settings.keys() - {"preset"}})
    table, groups, own_rows = session.export("decisions"), defaultdict(list), defaultdict(list)
    for row in table:
        groups[row["block"], row["round"], row["group"]].append(row)
        row["period"] = (int(row["block"]) - 1) * design.rounds + int(row["round"])
        own_rows[row["participant"]].append(row)
    for members in groups.values():
        assert len(members) == design.group_size
        for row in members:
            row["members"], row["others"] = members, [r for r in members if r is not row]
            assert Fraction(row["payoff"]) == points(row, preset)
    if design.pay == "random_round":
        # Whoever did not play to the end has a draw of their own.
        for rows in own_rows.values():
            assert sum(row["paid"] == "1" for row in rows) <= 1, rows
    if not design.agents_can_move:
        assert {row["source"] for row in table} <= {"human"}

    payments = {row["id"]: row for row in session.export("payments")}
    shown_by_otree, absences = otree_payments(session), session.export("absences")
    assert float(payments.get("", {"amount": 0})["amount"]) == 0
    for diary in diaries:
        paid = payments.get(diary.label, {"participant": "", "amount": "0"})
        rows = own_rows.get(paid["participant"], [])
        lost = [row for row in absences if row["participant"] == paid["participant"]]
        _check_answers(rows, lost, diary)
        if paid.get("attendance") in ("complete", "partial") and diary.earnings:
            assert len(rows) + len(lost) == design.periods
        earned = sum(
            points(row, preset) + guess_points(row, settings)
            for row in rows
            if row["source"] == "human" and row.get("paid", "1") == "1"
        )
        earned += 11 * sum(row["reason"] == "lost" and row["paid"] == "1" for row in lost)
        unit = Fraction(str(settings["cash_unit"]))
        owed = math.ceil(earned / unit / settings["points_per_unit"]) * unit
        # The server may have recorded a consent or a refusal, and been killed before it answered.
        acted = (
            diary.consented
            or diary.declined
            or (diary.habit != "previews" and "fee" in paid and float(paid["fee"]))
        )
        owed += FEE if acted else 0
        assert Fraction(paid["amount"]) == shown_by_otree.get(diary.label, 0) == owed, (paid, diary)
        if diary.earnings:
            shown = number(diary.earnings)
            # Someone who stops may have a last choice that is yet to be paid.
            assert shown <= owed if paid["attendance"] == "withdrew" else shown == owed
    said = [row["text"] for row in session.export("chat")]
    assert len(said) == len(set(said)) and {line for d in diaries for line in d.said} <= set(said)
    if design.absent == "agent":
        for participant, rows in own_rows.items():
            _check_agent(design, int(participant), rows)
    return table


def _check_answers(rows, lost, diary):
    """No answer is invented, and none that the server took is dropped or changed."""
    assert rows or lost or len({round for round, _ in diary.acknowledged}) <= 1, diary
    for row in rows:
        for stage in ("message", "belief", "action"):
            question = row["period"], stage
            if question in diary.acknowledged or (row["source"] == "human" and row.get(stage)):
                assert float(row[stage]) in diary.sent.get(question, ()), (row["period"], diary)
        if row["source"] != "human":
            assert row["source"] == "takeover" and question not in diary.acknowledged, diary


def _check_agent(design, participant, rows):
    """A new agent, replayed without any crash, makes the moves that were recorded."""
    agent = new_agent(design.agent, design, design.seed, participant)
    for row, period in zip(rows, Schedule(design, design.seed).periods, strict=False):
        place = {key: int(row[key]) for key in ("seat", "block", "round")}
        game = period.block.game._replace(cost=float(row.get("cost", 0)), **place)
        messages = [float(r["message"]) if r.get("message") else None for r in row["members"]]
        heard = rounds.heard(game, messages)
        if row["source"] != "human":
            assert agent.choose(game, heard) == float(row["action"]), (participant, row["period"])
        actions = [float(member["action"]) for member in row["members"]]
        agent.learn(game, float(row["action"]), rounds.feedback(game, actions), heard)
