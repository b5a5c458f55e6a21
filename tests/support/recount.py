"""Checks a finished session against what its people saw, with arithmetic of its own."""

import math
import re
from collections import defaultdict
from fractions import Fraction

from agents import Agent, learner_for
from agents.games import feedback, placed
from coordlab import load_design

FEE = 5


def points(row, group):
    """By the two papers' formulas."""
    own, actions = int(row["action"]), [int(member["action"]) for member in group]
    if "cost" in row:
        return 1000 * min(actions) - Fraction(row["cost"]) * own + 5950
    return 0 if actions[0] != actions[1] else 1 + (own != int(row["seat"]))


def otree_payments(session):
    """The totals on oTree's own Payments page, by participant code."""
    found = {}
    for row in session.get("/SessionPayments/{code}").split("<tr"):
        sums = re.findall(r"\$([\d.,]+)", row)
        for link in session.links:
            if sums and link.split("/")[-1] in row:
                found[link] = Fraction(sums[-1])
    return found


def audit(session, settings, diaries):
    """Returns the decisions table, if all is well."""
    table, groups, own_rows = session.export("decisions"), defaultdict(list), defaultdict(list)
    for row in table:
        groups[row["block"], row["round"], row["group"]].append(row)
        row["members"] = groups[row["block"], row["round"], row["group"]]
        own_rows[int(row["participant"])].append(row)
    assert len(table) == settings["participants"] * settings["blocks"] * settings["rounds"]
    assert all(Fraction(row["payoff"]) == points(row, row["members"]) for row in table)

    payments = {int(row["participant"]): row for row in session.export("payments")}
    shown_by_otree = otree_payments(session)
    for number, diary in enumerate(diaries, 1):
        rows = own_rows[number]
        _check_decisions(rows, diary)
        earned = sum(points(row, row["members"]) for row in rows if row["source"] == "human")
        unit = Fraction(str(settings["cash_unit"]))
        owed = math.ceil(earned / unit / settings["points_per_unit"]) * unit + FEE * diary.came
        assert Fraction(payments[number]["amount"]) == owed, (payments[number], diary)
        assert shown_by_otree.get(session.links[number - 1], 0) == owed
        assert diary.earnings is None or Fraction(diary.earnings.strip("$")) == owed
    assert all(Fraction(row["amount"]) == 0 for n, row in payments.items() if n > len(diaries))

    design = load_design(
        settings["preset"], **{k: settings[k] for k in settings.keys() - {"preset"}}
    )
    for number, rows in own_rows.items():
        _check_agent(design, number, rows)
    return table


def _check_decisions(rows, diary):
    for round, row in enumerate(rows, 1):
        if row["source"] == "human":
            assert float(row["action"]) in diary.sent.get(round, ()), (row, diary)
        else:
            assert round not in diary.acknowledged, (row, diary)
            assert row["source"] == ("takeover" if diary.came else "agent"), (row, diary)


def _check_agent(design, number, rows):
    """An agent that never met a crash makes the same moves."""
    agent = Agent(learner_for(design.agent, design.rules), design.seed, number)
    for row in rows:
        place = [int(row[column]) for column in ("seat", "block", "round")]
        game = placed(design.rules, float(row.get("cost", design.rules.cost)), *place)
        if row["source"] != "human":
            assert agent.choose(game) == float(row["action"]), row
        actions = [float(member["action"]) for member in row["members"]]
        agent.learn(game, float(row["action"]), feedback(game, actions))
