"""The regressions of single decisions, and the balance of the covariates."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from agents.definitions import ACTION, Actions
from agents.kernels import Floats
from coordlab.analysis import regressions, series
from coordlab.analysis.least_squares import DRAWS
from coordlab.analysis.measure import Measure
from coordlab.analysis.measures import ACTION as MEAN_ACTION
from coordlab.analysis.measures import MOST_SHARES
from coordlab.analysis.regressions import BOOTSTRAP, LOGIT, ORDERED_PROBIT, Regressions, Sample
from coordlab.analysis.rounds import Rounds
from coordlab.analysis.units import unit_in_words
from coordlab.report.arms import Arm
from coordlab.report.cells import means_with_errors, p_value
from coordlab.report.comparison import Comparison
from coordlab.report.document import Document
from coordlab.report.words import count, listed

_REGRESSION_COLUMNS = {
    "outcome": "What is explained: a decision's action or payoff, or another outcome of the plan",
    "model": "ols has the treatments and covariates; ols_round, logit and ordered_probit add the "
    "round; with _bootstrap, p is the wild cluster bootstrap's",
    "term": "A treatment, against the first; a covariate, or one of its answers; round; intercept",
    "estimate": "The term's coefficient",
    "se": "Its standard error, clustered by unit",
    "p": "Two-sided p, from the t distribution with clusters less 1 degrees of freedom, or from "
    "the bootstrap",
    "clusters": "The independent units in the regression",
    "rows": "The decisions in the regression",
}
_BALANCE_COLUMNS = {
    "covariate": "A covariate, or one of its answers",
    "people": "The people who answered",
    "mean": "Their mean, or the share of them who gave that answer",
    "p": "p of the F test that the units' means are the same in all treatments",
}
_HEADINGS = {"ols": "OLS", "ols_round": "OLS", LOGIT: "logit", ORDERED_PROBIT: "ord. probit"}

# An outcome's series in each arm that has it.
ByArm = dict[Arm, series.SeatMean]


def add_regressions(
    document: Document, comparison: Comparison, people: pd.DataFrame, suffix: str
) -> list[str]:
    """Add one comparison's section. Returns what missing answers drop, as lines for a terminal."""
    decisions, page = _Decisions(comparison, people), document.page
    has_covariates = bool(len(decisions.covariates.columns))
    compares_costs = comparison.factor == "cost" and comparison.scope.choices.is_planned
    found = {}
    if len(comparison.arms) > 1 or compares_costs or has_covariates:
        found = dict(decisions.regressions())
    tables = [each.table for each in found.values()]
    table = pd.concat(tables) if tables else pd.DataFrame(columns=regressions.COLUMNS)
    caption = "Regressions of single decisions, with errors clustered by unit."
    if found or not suffix:
        document.save(f"regressions{suffix}", table, caption, _REGRESSION_COLUMNS, latex=not found)
    dropped = list(decisions.dropped()) if has_covariates else []
    if not (found or dropped):
        return []
    whose = f": {listed(arm.name for arm in comparison.arms)}" if suffix else ""
    page.heading(f"Regressions{whose}")
    if found:
        note = " ".join([*_note(decisions, found), *dropped])
        document.paper_table(f"regressions{suffix}", _side_by_side(table), note)
    if found and not comparison.scope.choices.is_planned:
        page.text("With an analysis plan, --outcome or --window, a logit or probit is added.")
    if has_covariates:
        _add_balance(document, decisions, suffix, dropped)
    return dropped


class _Decisions:
    """The decisions that count in the primary outcome's window, with who made them."""

    def __init__(self, comparison: Comparison, people: pd.DataFrame) -> None:
        self.comparison, self._people = comparison, people
        self._pieces = [(arm, rounds) for arm in comparison.arms for rounds in arm.rounds]
        primary, window = (
            comparison.measures[comparison.leading[0]],
            comparison.scope.analysis.window,
        )
        self.window: Measure = primary
        if window and primary.window != window:  # an outcome of round 1, or of the whole block
            self.window = MEAN_ACTION.over(window)
        self.window = comparison.scope.fitted(self.window)

    def regressions(self) -> Iterator[tuple[str, Regressions]]:
        if not self._pieces:
            return
        rows, person = self.rows, self.rows["person"].to_numpy()
        complete = self.covariates.notna().all(axis=1).to_numpy()[person]
        for name, by_arm, link in _outcomes(self.comparison):
            values = np.concatenate(list(self._values(by_arm)))
            if (used := complete & ~np.isnan(values)).any():
                present = self.covariates.loc[np.unique(person[used])]
                sample = Sample(
                    values[used],
                    rows["treatment"].array[used],
                    regressions.as_numbers(present).loc[person[used]],
                    *(rows[key].to_numpy()[used] for key in ("round", "unit", "session")),
                )
                is_planned = self.comparison.scope.choices.is_planned
                yield name, Regressions(name, sample, link if is_planned else "")

    @cached_property
    def rows(self) -> pd.DataFrame:
        """A row for each decision. `person` is its maker's row in `covariates`."""
        tables = []
        for (arm, rounds), chosen in zip(self._pieces, self._chosen, strict=True):
            entry = np.arange(len(rounds)).repeat(rounds.sizes)[chosen]
            who = rounds.moves.decisions[["session", "participant"]].iloc[rounds.table_rows[chosen]]
            treatment = self.comparison.arms.index(arm)
            if self.comparison.factor == "cost":
                treatment = np.searchsorted(arm.costs, rounds.cost[entry])
            tables.append(
                who.assign(treatment=treatment, round=rounds.round[entry], unit=rounds.unit[entry])
            )
        rows = pd.concat(tables, ignore_index=True)
        keys, person = ["session", "participant"], np.zeros(len(rows), np.intp)
        if len(self._people):
            known = pd.MultiIndex.from_frame(self._people[keys])
            person = known.get_indexer(pd.MultiIndex.from_frame(rows[keys]))
        return rows.drop(columns="participant").assign(
            person=person,
            session=pd.factorize(rows["session"])[0],
            treatment=pd.Categorical.from_codes(
                rows["treatment"], pd.Index(self.comparison.columns)
            ),
        )

    @cached_property
    def covariates(self) -> pd.DataFrame:
        """By person: the plan's covariates for which anyone in this comparison has an answer."""
        names = [name for name in self.comparison.scope.analysis.covariates if name in self._people]
        if not (names and self._pieces):
            return pd.DataFrame(index=range(max(len(self._people), 1)))
        present = self._people.loc[self.rows["person"].unique()]
        return self._people[[name for name in names if present[name].notna().any()]]

    def dropped(self) -> Iterator[str]:
        missing = self.covariates.isna().loc[self.rows["person"]]
        lacking = missing[missing.any(axis=1)]
        if lacking.empty:
            yield "No decision is dropped for a missing answer."
            return
        each = [f"{name} in {rows:,}" for name, rows in lacking.sum().items() if rows]
        yield (
            f"Missing answers drop {len(lacking):,} of the {count(len(missing), 'row')} from the "
            f"regressions, which belong to {count(lacking.index.nunique(), 'person', 'people')}"
        ) + (f": {listed(each)}." if len(missing.columns) > 1 else ".")

    @cached_property
    def _chosen(self) -> list[np.ndarray]:
        return [self._in_window(rounds) & rounds.counts for _, rounds in self._pieces]

    def _in_window(self, rounds: Rounds) -> np.ndarray:
        return self.window.within(rounds).repeat(rounds.sizes)

    def _values(self, by_arm: ByArm) -> Iterator[Floats]:
        for (arm, rounds), chosen in zip(self._pieces, self._chosen, strict=True):
            if arm in by_arm:
                yield by_arm[arm].of_seats(rounds)[chosen]
            else:
                yield np.full(chosen.sum(), np.nan)


def _outcomes(comparison: Comparison) -> Iterator[tuple[str, ByArm, str]]:
    """Each outcome that a single decision has, with the model that suits it besides OLS."""
    arms, main = comparison.arms, comparison.measures
    lists = _lists_of_actions(comparison)
    values = {value for actions in lists for value in actions.values}
    is_listed = all(actions.values for actions in lists)
    shares = []
    if all(actions.ordered for actions in lists) or (len(lists) == 1 and len(values) == 2):
        link = LOGIT if len(values) == 2 else ORDERED_PROBIT
        link = link if is_listed and len(values) <= MOST_SHARES else ""
        yield ACTION, dict.fromkeys(arms, series.action), link
    else:  # the number of a label that has no order explains nothing, but each label's share does
        shares = [name for name in main if name.startswith("share_")]
    yield "payoff", dict.fromkeys(arms, series.payoff), ""
    for name in dict.fromkeys([*shares, *comparison.named]):
        own = {arm: arm.measures[name] for arm in arms if name in arm.measures}
        by_arm = {arm: m.series for arm, m in own.items() if isinstance(m.series, series.SeatMean)}
        meanings = {measure.depends_on(arm.block) for arm, measure in own.items()}
        if (
            by_arm
            and len(meanings) == 1
            and main[name].series not in (series.action, series.payoff)
        ):
            is_share = all(m.limits(arm.block) == (0, 1) for arm, m in own.items())
            yield name, by_arm, LOGIT if is_share else ""


def _lists_of_actions(comparison: Comparison) -> set[Actions]:
    stages = (stage for arm in comparison.arms for stage in arm.block.game.structure.stages)
    return {stage.actions for stage in stages if stage.name == ACTION}


def _side_by_side(table: pd.DataFrame) -> pd.DataFrame:
    """A column for each model. Each term has rows for its estimate, its error and its p."""
    columns: list[dict[tuple[int, str], str]] = []
    # A covariate's term comes before the round, even if only a later model has it.
    last = (regressions.ROUND, regressions.INTERCEPT)
    terms = sorted(
        table["term"].unique(), key=lambda term: last.index(term) if term in last else -1
    )
    for (outcome, model), own in table.groupby(["outcome", "model"], sort=False):
        is_bootstrap = str(model).endswith(BOOTSTRAP)
        if not is_bootstrap:
            cells = {(-1, "Outcome"): str(outcome), (-1, "Model"): _HEADINGS[str(model)]}
            cells[len(terms), "Units"] = f"{own['clusters'].iloc[0]:,}"
            cells[len(terms), "Decisions"] = f"{own['rows'].iloc[0]:,}"
            columns.append(cells)
        for term, estimate, se, p in own[["term", "estimate", "se", "p"]].itertuples(index=False):
            (both,), place = (
                means_with_errors(np.array([estimate]), np.array([se])),
                terms.index(term),
            )
            cells[place, term], _, cells[place, ""] = both.partition(" ")
            cells[place, "bootstrap p" if is_bootstrap else "p"] = p_value(p)
    filled = dict.fromkeys(key for cells in columns for key in cells if cells[key])
    rows = sorted(filled, key=lambda key: key[0])
    body = {f"({n})": [cells.get(key, "") for key in rows] for n, cells in enumerate(columns, 1)}
    return pd.DataFrame({"": [label for _, label in rows]} | body)


def _note(decisions: _Decisions, found: dict[str, Regressions]) -> Iterator[str]:
    comparison, first = decisions.comparison, next(iter(found.values()))
    yield f"Regressions of single decisions ({comparison.scope.when(decisions.window)})."
    if len(comparison.columns) > 1:
        yield f"Each {comparison.factor} is compared with {first.base}."
    if any(each.has_session_effects for each in found.values()):
        yield f"Each session has an effect of its own, since {comparison.factor}s share sessions."
    first_list, *other_lists = _lists_of_actions(comparison)
    if len(first_list.labels) == 2 and not other_lists:
        numbers = zip(first_list.values, first_list.labels, strict=True)
        yield f"The action is {listed(f'{value:g} for {label}' for value, label in numbers)}."
    unit = unit_in_words(arm.design for arm in comparison.arms)
    yield f"Standard errors, in brackets, are clustered by unit, which is {unit}."
    yield "p is two-sided, with one degree of freedom fewer than there are units."
    if any(each.table["model"].str.endswith(BOOTSTRAP).any() for each in found.values()):
        yield (
            "With few units, the wild cluster bootstrap's p is the more reliable one "
            f"({DRAWS:,} draws of Webb's weights, with the null imposed)."
        )
    if any(each.table["se"].isna().any() for each in found.values()):
        yield "A standard error needs two units in each treatment."
    yield from filter(None, map(comparison.scope.scale_note, found))
    yield from dict.fromkeys(note for each in found.values() for note in each.notes)


def _add_balance(
    document: Document, decisions: _Decisions, suffix: str, dropped: list[str]
) -> None:
    people = decisions.rows.drop_duplicates(["person", "treatment"], ignore_index=True)
    answers = decisions.covariates.loc[people["person"]].reset_index(drop=True)
    table = regressions.balance(people, answers)
    caption = "Each covariate by treatment."
    document.save(f"balance{suffix}", table, caption, _BALANCE_COLUMNS, latex=False)
    rows = []
    for name, own in table.groupby("covariate", sort=False):
        means = means_with_errors(own["mean"].to_numpy(), np.full(len(own), np.nan))
        counts = " / ".join(map("{:,}".format, own["people"]))
        rows.append([name, *means, p_value(own["p"].iloc[0]), counts])
    cells = pd.DataFrame(rows, columns=["", *table["treatment"].unique(), "p", "People"])
    note = "Balance of the covariates: means, or shares of an answer, over the people who answered."
    if table["p"].notna().any():
        note += " p: F test that the units' means are the same in all treatments."
    else:
        cells = cells.drop(columns="p")
    document.paper_table(f"balance{suffix}", cells, " ".join([note, *dropped]))
