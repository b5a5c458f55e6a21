"""The section on theory: each game's equilibria, and its logit equilibrium beside the choices."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import pandas as pd

from coordlab.analysis.scope import blocks_in_words
from coordlab.analysis.seats import seats_in_words
from coordlab.output.page import number
from coordlab.report.document import Document
from coordlab.report.predictions import Prediction
from coordlab.report.words import listed
from coordlab.theory import Equilibrium, Solution
from coordlab.theory.solutions import Strategy
from coordlab.theory.strategic_form import Side

_MOST_ORDERS = 1000  # beyond so many equilibria, theory.csv has each in one order of seats only
_MOST_NAMED = 4  # equilibria in a sentence
_LONG = ["treatment", "block", "concept", "seat", "action", "probability"]
_EQUILIBRIA = ["treatment", "blocks", "concept", "play", "orders", "payoff", "basin", "potential"]
_FITS = ["treatment", "blocks", "precision", "log_likelihood", "n"]
_SHARES = ["treatment", "blocks", "role", "answer", "observed", "logit"]
_MEANINGS = {
    "concept": "nash_1, nash_2 and so on for equilibria; risk_dominant; qre for the logit one",
    "action": "The action's number, as in the decisions table",
    "probability": "The chance that the seat takes the action",
    "play": "What each seat chooses",
    "orders": "The equilibria that the row stands for, as like seats can trade their strategies",
    "payoff": "The mean payoff of the seats that choose",
    "basin": "The largest chance that each other player changes to a rival strict equilibrium, at "
    "which nobody would follow",
    "potential": "The game's exact potential, counted from its lowest value in a pure equilibrium",
    "precision": "Fitted, for each point of payoff; infinite if the fit improves without end",
    "log_likelihood": "Of the choices, each taken as independent",
    "n": "The number of choices",
    "answer": "The action",
    "observed": "The share of choices that were this action",
    "logit": "Its probability in the fitted logit equilibrium",
}
_NOTE = (
    "Theory for one round of each game, played for points by risk-neutral players. A dash means "
    "that no one equilibrium qualifies. The basin is the largest chance that each other player "
    "changes to a rival strict equilibrium, at which nobody would leave the payoff-dominant one. "
    "The logit precision, for each point of payoff, is fitted to the choices of all rounds by "
    "maximum likelihood on the principal branch; 0 means that nothing on it fits better than even "
    "chances."
)


def opening_sentences(predictions: list[Prediction]) -> Iterator[str]:
    """On the measured blocks of some arms, if theory says the same about all of them."""
    measured = [each for each in predictions if each.arm.block in each.blocks]
    said = {_gist(each.solution) if each.solution else "" for each in measured}
    if len(said) == 1 and (gist := said.pop()):
        numbers = {each.arm.block.number for each in measured}
        if all(len(each.blocks) == len(each.arm.design.each_block) for each in measured):
            yield f"In theory, the game has {gist}"
        elif len(numbers) == 1:
            yield f"In theory, the game of block {numbers.pop()} has {gist}"


def add_theory(document: Document, predictions: list[Prediction]) -> None:
    page, solved = document.page, [(p, p.solution) for p in predictions if p.solution]
    page.heading("Theory")
    reasons: dict[str, list[Prediction]] = defaultdict(list)
    for each in predictions:
        reasons[each.reason].append(each)
    for reason, own in reasons.items():
        if reason:
            which = f" for {_places(own)}" if len(reasons) > 1 else ""
            page.text(f"No equilibria are given{which}, because {reason}.")
    rows = [row for prediction, solution in solved for row in _long_rows(prediction, solution)]
    caption = "Each seat's probability of each action, in each equilibrium of each block's game."
    if any(not _has_all_orders(solution) for _, solution in solved):
        caption += (
            f" A game with over {_MOST_ORDERS:,} equilibria has just one of those that differ only "
            "in which of the like seats has which strategy."
        )
    # Where there is a summary, it is theory.tex.
    document.save("theory", pd.DataFrame(rows, columns=_LONG), caption, _MEANINGS, not solved)
    if not solved:
        return
    summary = pd.DataFrame([_summary(*each) for each in solved])
    unneeded = [name for name in ("Treatment", "Blocks") if summary[name].nunique() == 1]
    gaps = _gaps(solved)
    document.paper_table("theory", summary.drop(columns=unneeded), " ".join([_NOTE, *gaps]))
    with page.folded("Each equilibrium"):
        table = pd.DataFrame(
            [row for each in solved for row in _equilibrium_rows(*each)], columns=_EQUILIBRIA
        )
        document.table("theory_equilibria", table, " ".join(["The equilibria.", *gaps]), _MEANINGS)
    with page.folded("The logit equilibrium beside the choices"):
        _add_logit(document, solved)


def _add_logit(document: Document, solved: list[tuple[Prediction, Solution]]) -> None:
    fits, shares = [], []
    for prediction, solution in solved:
        if not (fit := prediction.logit):
            continue
        form, place, choices = solution.form, _place(prediction), prediction.choices
        fits.append((*place, fit.precision, fit.log_likelihood, int(choices.sum())))
        for side, part in zip(form.sides, form.in_mix, strict=True):
            role = seats_in_words(side.seats, form.game) if len(form.sides) > 1 else ""
            observed = choices[part] / (choices[part].sum() or np.nan)
            cells = zip(_labels(side), observed, fit.mix[part].round(10), strict=True)
            shares += [(*place, role, *each) for each in cells]
    caption = "The fitted precision. Choices within a group are not independent, so it has no test."
    document.table("theory_logit", pd.DataFrame(fits, columns=_FITS), caption, _MEANINGS)
    caption = "Each action's share of the choices in all rounds, and in the logit equilibrium."
    document.table("theory_shares", pd.DataFrame(shares, columns=_SHARES), caption, _MEANINGS)


def _gist(solution: Solution) -> str:
    """It follows "the game has"."""
    pure = [each for each in solution.equilibria if each.is_pure]
    if not solution.has_all_pure:
        return ""
    if not pure:
        return "no pure equilibrium."
    total, best, safest = (
        sum(e.orders for e in pure),
        solution.payoff_dominant,
        solution.risk_dominant,
    )
    said = "one pure equilibrium" if total == 1 else f"{total:,} pure equilibria"
    if total == 1 or (solution.form.game.players == 2 and total <= _MOST_NAMED):
        orders = (order for each in pure for order in each.in_each_order())
        said += f", {listed(_name(solution, order) for order in orders)}"
    chosen = {"payoff- and risk": best} if best is safest else {"payoff": best, "risk": safest}
    clauses = ", and ".join(
        f"{_name(solution, each.strategies)} is {name}-dominant"
        for name, each in chosen.items()
        if each and each.is_pure and total > 1
    )
    return f"{said}. {clauses[0].upper()}{clauses[1:]}." if clauses else f"{said}."


def _summary(prediction: Prediction, solution: Solution) -> dict[str, str]:
    def cell(equilibria: list[Equilibrium | None]) -> str:
        named = [_short(solution, each.strategies) for each in equilibria if each]
        return f"{len(named)} tie" if len(named) > _MOST_NAMED else " or ".join(named) or "–"

    kinds = [sum(e.orders for e in solution.equilibria if e.is_pure == pure) for pure in (1, 0)]
    best, fit = solution.payoff_dominant, prediction.logit
    return dict(zip(("Treatment", "Blocks"), _place(prediction), strict=True)) | {
        "Pure": f"{kinds[0]:,}{'' if solution.has_all_pure else '+'}",
        "Mixed": f"{kinds[1]:,}{'+' if solution.gaps else ''}",
        "Payoff-dominant": cell([best]),
        "Its basin": f"{best.basin:.3f}" if best and not np.isnan(best.basin) else "–",
        "Risk-dominant": cell([solution.risk_dominant]),
        "Highest potential": cell([*solution.potential_maxima]),
        "Logit precision": number(fit.precision).replace("inf", "∞") if fit else "–",
    }


def _gaps(solved: list[tuple[Prediction, Solution]]) -> Iterable[str]:
    """What the lists leave out. A sentence names its games unless it is about all."""
    whose: dict[str, list[Prediction]] = defaultdict(list)
    for prediction, solution in solved:
        for gap in solution.gaps:
            whose[gap].append(prediction)
    said = [
        gap if len(own) == len(solved) else f"For {_places(own)}: {gap[0].lower()}{gap[1:]}"
        for gap, own in whose.items()
    ]
    if any(len(block.stages) > 1 for each, _ in solved for block in each.blocks):
        said.append("The theory leaves out messages, guesses and other answers beside the action.")
    return said


def _long_rows(prediction: Prediction, solution: Solution) -> Iterator[tuple[object, ...]]:
    form, most = solution.form, None if _has_all_orders(solution) else 1
    each = (order for one in solution.equilibria for order in islice(one.in_each_order(), most))
    concepts = {f"nash_{place}": strategies for place, strategies in enumerate(each, 1)}
    if solution.risk_dominant:
        concepts["risk_dominant"] = solution.risk_dominant.strategies
    if prediction.logit:
        concepts["qre"] = [tuple(mix) for mix in form.by_player(prediction.logit.mix.round(10))]
    players = sorted(range(form.players), key=form.seats.__getitem__)
    rows = [
        (concept, form.seats[player], *pair)
        for concept, strategies in concepts.items()
        for player in players
        for pair in zip(
            form.sides[form.side_of[player]].actions.values, strategies[player], strict=True
        )
    ]
    treatment = prediction.treatment
    return ((treatment, block.number, *row) for block in prediction.blocks for row in rows)


def _equilibrium_rows(prediction: Prediction, solution: Solution) -> Iterator[tuple[object, ...]]:
    last, has_all_orders = 0, _has_all_orders(solution)
    lowest = np.fmin.reduce([np.nan, *(each.potential for each in solution.equilibria)])
    for each in solution.equilibria:
        first, last = last + 1, last + (each.orders if has_all_orders else 1)
        concept = f"nash_{first}" + f" to nash_{last}" * (last > first)
        figures = each.payoffs.mean(), each.basin, round(each.potential - lowest, 9)
        play = _short(solution, each.strategies)
        yield *_place(prediction), concept, play, float(each.orders), *figures


def _has_all_orders(solution: Solution) -> bool:
    return sum(each.orders for each in solution.equilibria) <= _MOST_ORDERS


def _place(prediction: Prediction) -> tuple[str, str]:
    return prediction.treatment, blocks_in_words(prediction.blocks).partition(" ")[2]


def _places(predictions: list[Prediction]) -> str:
    def place(each: Prediction) -> str:
        is_whole = len(each.blocks) == len(each.arm.design.each_block)
        return each.treatment if is_whole else f"{blocks_in_words(each.blocks)} of {each.treatment}"

    return listed(map(place, predictions))


def _short(solution: Solution, strategies: list[Strategy]) -> str:
    """For a table, such as "All: 7" or "Seat 1: A; Seat 2: B"."""
    return "; ".join(f"{who}: {what}" for who, what in _parts(solution, strategies))


def _name(solution: Solution, strategies: list[Strategy]) -> str:
    """Of a pure equilibrium, for a sentence."""
    form, ((who, what), *_) = solution.form, _parts(solution, strategies)
    if form.players == form.game.players == 2:
        sides = [form.sides[side] for side in form.side_of]
        return f"({', '.join(map(_strategy, sides, strategies))})"
    if who == "All":
        return f"the one in which all choose {what}"
    return f"the one with these choices ({_short(solution, strategies)})"


def _parts(solution: Solution, strategies: list[Strategy]) -> list[tuple[str, str]]:
    """Who chooses what."""
    form = solution.form
    seats: dict[str, list[int]] = defaultdict(list)
    for seat, side, strategy in zip(form.seats, form.side_of, strategies, strict=True):
        seats[_strategy(form.sides[side], strategy)].append(seat)
    if len(seats) == 1 and form.players == form.game.players:
        return [("Both" if form.players == 2 else "All", next(iter(seats)))]
    return [(seats_in_words(sorted(own), form.game), what) for what, own in seats.items()]


def _strategy(side: Side, strategy: Strategy) -> str:
    used = [(word, share) for word, share in zip(_labels(side), strategy, strict=True) if share]
    if len(used) == 1:
        return used[0][0]
    return " or ".join(f"{word} ({100 * share:.3g}%)" for word, share in used)


def _labels(side: Side) -> list[str]:
    return list(side.actions.labels) or [f"{value:g}" for value in side.actions.values]
