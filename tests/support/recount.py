"""Checks a finished session against what its people saw, with arithmetic of its own."""

import math
from collections import defaultdict
from fractions import Fraction
from itertools import product

from agents.rounds import Round
from coordlab import load_design
from coordlab.loading.learners import new_agent
from tests.support.design_text import file_settings
from tests.support.formula_games import OTHER_STAGES
from tests.support.formula_rules import Played, Seat, exact
from tests.support.page_text import number, table_rows

FEE = 5


def points(row, preset):
    """The points of one decision, by the game's paper or by a formula game's own `Rules`."""
    if "played" in row:
        return row["played"].payoff(int(row["seat"]))
    own, others = int(row["action"]), [int(other["action"]) for other in row["others"]]
    if preset == "min_effort":
        return 1000 * min(own, *others) - Fraction(row["cost"]) * own + 5950
    if preset == "chicken":
        return [[100, 600], [200, 500]][own - 1][others[0] - 1]
    return 0 if own != others[0] else 1 + (own != int(row["seat"]))


def guess_points(row, settings):
    if not row.get("belief"):
        return 0
    if "played" not in row:
        right = row["belief"] == str(min(int(other["action"]) for other in row["others"]))
        return settings["belief_prize"] if right else 0
    rules = row["played"].rules
    truth = rules.guessed(Seat(row["played"], int(row["seat"])).answers("others"))
    width = rules.guessed([rules.actions.values[-1]] * (rules.size - 1))  # they start at 0
    leeway = Fraction(width, 20) if rules.actions.continuous else 0
    return 3 if abs(exact(row["belief"]) - truth) <= leeway else 0


def otree_payments(session):
    """The totals on oTree's own Payments page, by label or else by participant's code."""
    rows = table_rows(session.get("/SessionPayments/{code}"))
    _headings, *people = (cells for cells in rows if len(cells) == 5)
    return {cells[1] or cells[0]: number(cells[-1]) for cells in people}


def audit(session, settings, diaries):
    """Check every payoff, answer and payment of a session, and return its decisions."""
    preset = settings["preset"]
    design = load_design(
        preset, **file_settings({k: v for k, v in settings.items() if k != "preset"})
    )
    table, groups, own_rows = session.export("decisions"), defaultdict(list), defaultdict(list)
    for row in table:
        groups[row["block"], row["round"], row["group"]].append(row)
        row["period"] = (int(row.get("position", row["block"])) - 1) * design.rounds + int(
            row["round"]
        )
        own_rows[row["participant"]].append(row)
    for members in groups.values():
        assert len(members) == design.group_size
        for row in members:
            row["members"], row["others"] = members, [r for r in members if r is not row]
            if "rules" in settings:
                rules = (settings | settings["blocks"][int(row["block"]) - 1])["rules"]
                row["played"] = Played.from_rows(rules, members)
            assert abs(Fraction(row["payoff"]) - points(row, preset)) < 1e-8, row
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
        owed = math.ceil(max(earned, 0) / unit / settings["points_per_unit"]) * unit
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
            labels = (label for label, row in payments.items() if row["participant"] == participant)
            sent = {q for label in labels for d in diaries if d.label == label for q in d.sent}
            _check_agent(design, int(participant), rows, sent)
    return table


def _check_answers(rows, lost, diary):
    """No answer is invented, and none that the server took is dropped or changed."""
    assert rows or lost or len({round for round, _ in diary.acknowledged}) <= 1, diary
    for row in rows:
        for stage in ("message", "belief", "action", *OTHER_STAGES):
            question = row["period"], stage
            if question in diary.acknowledged or (row["source"] == "human" and row.get(stage)):
                assert float(row[stage]) in diary.sent.get(question, ()), (row["period"], diary)
        if row["source"] != "human":
            asked = row["played"].questions(int(row["seat"])) if "played" in row else ["action"]
            last = {(row["period"], stage) for stage in asked[-1:]}
            assert row["source"] == "takeover" and not last & diary.acknowledged, diary


def _check_agent(design, participant, rows, sent):
    """A new agent, replayed without any crash, makes the moves that were recorded.

    `sent` has the questions that the seat's person may have answered before an agent took over.
    """
    agent = new_agent(design.agent, design, design.seed, participant)
    for row in sorted(rows, key=lambda row: row["period"]):
        game = design.each_block[int(row["block"]) - 1].game
        game = game._replace(cost=float(row.get("cost", 0)), round=int(row["round"]))
        round = Round(game.at_position(int(row.get("position", row["block"]))))
        members = {int(member["seat"]): member for member in row["members"]}
        for draw, (seat, member) in product(round.structure.draws, members.items()):
            round.put(draw.name, seat, float(member[draw.name]))
        while not round.complete:
            for seat, member in members.items():
                if question := round.question(seat):
                    answer, asked = float(member[question.stage]), (row["period"], question.stage)
                    if member is row and row["source"] != "human" and asked not in sent:
                        assert abs(agent.answer(question) - answer) < 1e-9, (participant, asked)
                    round.put(question.stage, seat, answer)
        round.settle()
        agent.learn(round.seen_by(int(row["seat"])))
