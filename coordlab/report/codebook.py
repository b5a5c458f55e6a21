"""What each column of the report's tables means."""

from collections.abc import Iterable

from coordlab.analysis.seats import questions
from coordlab.analysis.series import PATTERNS
from coordlab.design import Design
from coordlab.play.columns import MEANINGS

# Headings for the page and LaTeX, where a column's name would be unclear.
HEADINGS = {
    "se": "SE",
    "se_paper": "naive SE",
    "low": "95% from",
    "high": "95% to",
    "p_holm": "Holm p",
    "p_sessions": "p by session",
    "se_sessions": "SE by session",
    "p_units": "p by unit",
    "se_units": "SE by unit",
    "action_1": "one's action",
    "action_2": "other's action",
    "t_paper": "naive t",
    "p_paper": "naive p",
    "mean_published": "published mean",
    "se_published": "published SE",
    "t_published": "published t",
    "p_published": "published p",
    "mean_converged": "mean if converged",
    "efficiency_se": "SE of efficiency",
    "fairness_se": "SE of fairness",
    "payoff_person": "person's payoff",
    "payoff_agent": "agent's payoff",
}

OVER_UNITS = {"mean": "The mean of the units' means", "se": "Its standard error over units"}

COLUMNS = MEANINGS | {
    "session": "The session's number or code, with its seed or a count if it is not unique",
    "group": MEANINGS["group"] + "; 0 stands for all of a block's redrawn groups",
    "outcome": "The outcome's name, as plan --outcome takes it",
    "treatment": "The treatment; if the data name none, the design or the cost",
    "units": "Independent units: sets of players who could be matched only with each other",
    "treatments": "The treatments whose units played with both values of the setting",
    "first": "The treatment or setting whose mean is subtracted",
    "second": "The treatment or setting from whose mean it is subtracted",
    "difference": "The second mean less the first, within any shared sessions; or a block's change",
    "note": "A reason to read the test with care, such as scales that differ",
    "test": "rank-sum between units, aligned-rank within sessions, or signed-rank within units",
    "se_units": "The regression's standard error, clustered by unit",
    "p_units": "The regression's two-sided p, clustered by unit",
    "se_sessions": "The regression's standard error, clustered by session",
    "next_block": "The later block",
    "decider": "people, or an agent's learner",
    "share": "The share of the round's moves, or of its pairs",
    "action_1": "Seat 1's action; in a symmetric game, the lower of the two",
    "action_2": "The other seat's action",
    "blocks": "The blocks that the row pools, which all have the same rules",
    "stage": "The name of the stage, which is a column of the decisions table",
    "role": "The seats that the row is about; blank or all where they are not told apart",
    "answer": "The answer whose share is given; blank where the value is the mean answer",
    "value": "The mean answer, or the share of one answer, over decisions",
    "shown": "The draw, earlier stage or parameter that the seat knew when it answered",
    "label": "The word for the value that was shown, if it has one",
    "from": "The value that was shown, or the lower end of its interval",
    "to": "The upper end of that interval, which is not part of it; the same as from if none",
    "file": "A file that was read",
    "rows": "Rows of one seat in one round; a row of oTree's wide export holds many",
    "used": "Rows that the report rests on",
    "reason": "Why the rows were left out",
    "sessions": "The sessions that they belong to",
    "people": "Participants who made at least one move themselves",
    "agents": "Seats that an agent held as its own",
    "taken_over": "Participants for whom an agent moved at least once",
    "human_moves": "Moves made by people",
    "agent_moves": "Moves made by agents in their own seats",
    "takeover_moves": "Moves made by agents for absent people",
    "moves": "The number of moves",
    "hypothesis": "Myung and Romero's hypothesis",
    "verdict": "supported, contradicted, mixed, inconclusive or not testable",
    "evidence": "The results of the preferred test that the verdict rests on",
    "rounds": "The mean covers this many rounds from the start of each block",
    "mean": "The mean over decisions; for convergence, over groups, a censored one counting as "
    "the block's last round",
    "se": "Standard error of the mean, clustered by group; blank with one group",
    "se_paper": "Standard error with every decision taken as independent, as in the paper",
    "groups": "The number of groups",
    "n": "The number of decisions, or of pairs",
    "next_cost": "The next higher cost",
    "measure": "The outcome, taken for each group",
    "change": "The estimated change from a cost to the next higher one",
    "low": "Lower end of the 95% confidence interval",
    "high": "Upper end of the 95% confidence interval",
    "t": "The preferred test's t",
    "df": "The preferred test's degrees of freedom",
    "p": "The preferred test's two-sided p",
    "p_holm": "p after Holm's adjustment for the comparisons of one outcome",
    "p_sessions": "Two-sided p with each session as one cluster; blank with one session",
    "basis": "Which groups the preferred test compared",
    "t_paper": "The paper's test on these data: every decision is taken as independent",
    "p_paper": "One-sided p of t_paper, on the observed side, as the paper gives it",
    "mean_published": "Myung and Romero's mean",
    "se_published": "Myung and Romero's standard error",
    "t_published": "Myung and Romero's t, signed as a change towards the higher cost",
    "p_published": "Myung and Romero's one-sided p",
    "censored": "Groups that had not converged by the last round but one; 1 or 0 for one group",
    "median": "The round by which half the groups had converged; blank if they never had",
    "mean_converged": "The mean round of convergence among the groups that converged",
    "all_same": "Share of groups in which everyone chose the same effort",
    "all_but_one": "Share of groups in which all but one, and at least two, did",
    "some_same": "Share of groups in which fewer than that, but at least two, did",
    "all_different": "Share of groups in which no two did",
    "efforts": "Mean number of different efforts in a group",
    "modal_share": "Mean share of a group's members who chose its commonest effort",
    "late_effort": "The group's mean effort over the last 5 rounds, or the analysis plan's window",
    "convergence_round": "The round from which the group's variance stayed at most 0.5",
    "agreement": "Share of rounds in which all, or all but one, chose the same effort",
    "early_payoff": "The group's mean payoff over the first 4 rounds",
    "block_payoff": "The group's mean payoff over the block",
    "kind": "person-person, person-agent, agent-agent, or interrupted (a seat's decider changed)",
    "learners": "The agents' learners",
    "person_seat": "The person's seat in a person-agent pair",
    "payoff_1": "Seat 1's payoff; for a pair, its mean over the last rounds",
    "payoff_2": "The same for seat 2",
    "coordination": "Share of rounds, or of pairs in a round, that met",
    "efficiency": "The pair's joint payoff, from 0 at the least possible to 1 at the most",
    "fairness": "The wins of the seat that won less, divided by the other's; blank with no wins",
    "efficiency_se": "Standard error of efficiency, with pairs as units",
    "fairness_se": "Standard error of fairness, with pairs as units",
    "pattern": "alternating, settled, other_pattern or uncoordinated, by the report's rule",
    "exact": "1 if the pair alternated or settled without any exception",
    "pairs": "The number of pairs",
    **{name: f"Pairs classed as {name.replace('_', ' ')}" for name in PATTERNS},
    "exactly_alternating": "Alternating pairs that never broke their pattern",
    "exactly_settled": "Settled pairs that never broke their pattern",
    "payoff_person": "People's mean payoff over the last rounds",
    "payoff_agent": "Agents' mean payoff over the last rounds",
}


def decision_columns(designs: Iterable[Design]) -> dict[str, str]:
    """The meaning of each column of the decisions table, with these designs' draws and stages."""
    own: dict[str, str] = {}
    for game in {block.game: None for design in designs for block in design.each_block}:
        for draw in game.structure.draws:
            whose = f"for each {draw.each.replace('_', ' ')} in each {draw.every}"
            own.setdefault(draw.name, f"A draw, made {whose}: {draw.value}")
        for question in questions(game, by_role=False):
            pairs = zip(question.actions.values, question.actions.labels, strict=False)
            words = ", ".join(f"{value:g} is {word}" for value, word in pairs)
            answer = f"The seat's answer in this stage{f' ({words})' if words else ''}"
            own.setdefault(question.name, f"{answer}; empty if the seat was not asked")
    return MEANINGS | {name: meaning for name, meaning in own.items() if name not in MEANINGS}
