"""Checks a finished session against what its people saw, with arithmetic of its own."""

import math
import re
from collections import defaultdict
from fractions import Fraction

from agents import rounds
from coordlab import load_design
from coordlab.loading.learners import new_agent
from coordlab.play.schedule import Schedule

FEE = 5


def points(row, preset):
    """By the papers' formulas."""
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
    found = {}
    for row in session.get("/SessionPayments/{code}").split("<tr"):
        cells = [re.sub("<[^>]*>", "", cell) for cell in re.findall(r"<td>(.*?)</td>", row)]
        if len(cells) == 5:
            found[cells[1] or cells[0]] = Fraction(cells[-1].strip("$").replace(",", ""))
    return found


def audit(session, settings, diaries):
    """Returns the decisions table, if all is well."""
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
        assert len({row["period"] for row in table if row["paid"] == "1"}) <= 1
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
        # A kill can swallow the answer to a consent or a refusal that was recorded.
        acted = (
            diary.consented
            or diary.declined
            or (diary.habit != "previews" and "fee" in paid and float(paid["fee"]))
        )
        owed += FEE if acted else 0
        assert Fraction(paid["amount"]) == shown_by_otree.get(diary.label, 0) == owed, (paid, diary)
        if diary.earnings:
            shown = Fraction(diary.earnings.strip("$"))
            # Someone who stops may have a last choice that is yet to be paid.
            assert shown <= owed if paid["attendance"] == "withdrew" else shown == owed
    said = [row["text"] for row in session.export("chat")]
    assert len(said) == len(set(said)) and {line for d in diaries for line in d.said} <= set(said)
    if design.absent == "agent":
        for number, rows in own_rows.items():
            _check_agent(design, int(number), rows)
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


def _check_agent(design, number, rows):
    """An agent that never met a crash makes the same moves."""
    agent = new_agent(design.agent, design, design.seed, number)
    for row, period in zip(rows, Schedule(design, design.seed).periods, strict=False):
        place = {key: int(row[key]) for key in ("seat", "block", "round")}
        game = period.block.game._replace(cost=float(row.get("cost", 0)), **place)
        messages = [float(r["message"]) if r.get("message") else None for r in row["members"]]
        heard = rounds.heard(game, messages)
        if row["source"] != "human":
            assert agent.choose(game, heard) == float(row["action"]), (number, row["period"])
        actions = [float(member["action"]) for member in row["members"]]
        agent.learn(game, float(row["action"]), rounds.feedback(game, actions), heard)
