"""Regressions of single decisions on the treatments, the covariates and the round."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from agents.kernels import Floats, Ints
from coordlab.analysis.effects import Effect
from coordlab.analysis.least_squares import LeastSquares

COLUMNS = ["outcome", "model", "term", "estimate", "se", "p", "clusters", "rows"]
OLS, OLS_ROUND, LOGIT, ORDERED_PROBIT = "ols", "ols_round", "logit", "ordered_probit"
BOOTSTRAP = "_bootstrap"  # ends the name of a model whose p is the bootstrap's
ROUND, INTERCEPT = "round", "intercept"
FEW_CLUSTERS = 60  # with up to this many, the bootstrap is run
# With fewer, an ordered probit's bootstrap finds twice as many false differences as it should.
_FEWEST_CLUSTERS = {LOGIT: 3, ORDERED_PROBIT: 12}
MOST_PARAMETERS = 60  # of a logit or probit, whose search slows with the square of their number


class Sample(NamedTuple):
    """The decisions that one outcome's regressions rest on, with an entry for each."""

    outcome: Floats
    treatment: "pd.Categorical[str]"  # the first category that occurs is the base
    covariates: pd.DataFrame  # from `as_numbers`
    round: Ints
    unit: Ints
    session: Ints


class Regressions:
    """`table` has all the models of one outcome, and `notes` says what had to be left out."""

    def __init__(self, name: str, sample: Sample, link: str = "") -> None:
        """`link` is LOGIT or ORDERED_PROBIT, if that model is wanted beside the linear ones."""
        self._name, self._outcome = name, sample.outcome
        self._rows: list[tuple[object, ...]] = []
        self.notes: list[str] = []
        treatment = sample.treatment.remove_unused_categories()
        self.base, *self._treatments = treatment.categories
        # Units are numbered as they occur, so the bootstrap does not depend on their labels.
        self._clusters = pd.factorize(sample.unit)[0]
        self._has_few_clusters = 2 < self._clusters.max() + 1 <= FEW_CLUSTERS
        self.has_session_effects = _spread_over(sample.session, treatment.codes).max() > 1
        self._strata = pd.factorize(sample.session * self.has_session_effects)[0]
        self._untested = self._terms_of_one_unit(treatment.codes)

        terms = [*self._treatments, *map(self._unlike_treatments, [*sample.covariates, ROUND])]
        is_treated = treatment.codes[:, None] == np.arange(1, len(treatment.categories))
        x = np.column_stack([is_treated, sample.covariates, sample.round]).astype(float, copy=False)
        kept = self._add_linear(OLS, x[:, :-1], terms[:-1])
        self._note_collinear([term for place, term in enumerate(terms[:-1]) if place not in kept])
        if np.ptp(sample.round):
            kept = self._add_linear(OLS_ROUND, x, terms)
        if link and kept and (link != LOGIT or len(np.unique(self._outcome)) <= 2):
            self._add_discrete(link, x[:, kept], [terms[place] for place in kept])
        self.table = pd.DataFrame(self._rows, columns=COLUMNS)

    def _terms_of_one_unit(self, treatments: Ints) -> list[str]:
        """One unit shows nothing of how units vary, so its treatment has no standard error."""
        base, *others = _spread_over(treatments, self._clusters)
        if base < 2:
            return [*self._treatments, self._unlike_treatments(INTERCEPT)]
        return [name for name, units in zip(self._treatments, others, strict=True) if units < 2]

    def _note_collinear(self, terms: list[str]) -> None:
        others = "the other terms" + " and the sessions" * bool(self.has_session_effects)
        for term in terms:
            self.notes.append(
                f"The data cannot tell {term} apart from {others}, so it is left out."
            )

    def _unlike_treatments(self, term: str) -> str:
        """A treatment's term is its name, and one may well be named round."""
        return f"({term})" if term in self._treatments else term

    def _add_linear(self, model: str, x: Floats, terms: list[str]) -> list[int]:
        """Returns the places of the terms that could be estimated."""
        least_squares = LeastSquares(x, self._clusters, self._strata)
        effect, terms = least_squares.fit(self._outcome), [terms[n] for n in least_squares.kept]
        intercept = [] if self.has_session_effects else [self._unlike_treatments(INTERCEPT)]
        self._add(model, terms + intercept, effect, effect.p)
        if self._has_few_clusters:
            self._add(model + BOOTSTRAP, terms, effect, least_squares.bootstrap(self._outcome))
        return least_squares.kept

    def _add_discrete(self, model: str, x: Floats, terms: list[str]) -> None:
        from coordlab.analysis.discrete_choice import NoMaximumError, OrderedChoice

        lacking = f"There is no {model.replace('_', ' ')} of {self._name}"
        if x.shape[1] + self._strata.max() + len(np.unique(self._outcome)) - 1 > MOST_PARAMETERS:
            self.notes.append(f"{lacking}: it would have over {MOST_PARAMETERS} parameters.")
            return
        x = np.hstack([x, self._strata[:, None] == np.arange(1, self._strata.max() + 1)])
        link = "logit" if model == LOGIT else "probit"
        try:
            fitted = OrderedChoice(self._outcome, x, self._clusters, link)
            effect = fitted.fit()
            self._add(model, terms, effect, effect.p)
            if self._has_few_clusters and self._clusters.max() + 1 >= _FEWEST_CLUSTERS[model]:
                # Each p needs a fit of its own, so only the treatments, which come first, get one.
                tested = [term for term in terms if term in self._treatments]
                p = np.array([fitted.bootstrap(place) for place in range(len(tested))])
                self._add(model + BOOTSTRAP, tested, effect, p)
        except NoMaximumError:
            self.notes.append(
                f"{lacking}: its likelihood has no maximum, as when everyone in one treatment "
                "makes the same choice."
            )

    def _add(self, model: str, terms: list[str], effect: Effect, p: Floats) -> None:
        size = int(self._clusters.max()) + 1, len(self._outcome)
        for term, estimate, *test in zip(terms, effect.estimate, effect.se, p, strict=False):
            test = [np.nan, np.nan] if term in self._untested else test
            self._rows.append((self._name, model, term, estimate, *test, *size))


def as_numbers(covariates: pd.DataFrame, omit_first: bool = True) -> pd.DataFrame:
    """A column of words becomes one of 0 and 1 for each word, such as `gender=female`.

    The words are in alphabetical order. A missing answer stays missing.
    """

    def columns() -> Iterator[tuple[str, pd.Series]]:
        for name, answers in covariates.items():
            if pd.api.types.is_numeric_dtype(answers):
                yield str(name), answers
                continue
            for word in sorted(answers.dropna().unique(), key=str.casefold)[int(omit_first) :]:
                yield f"{name}={word}", (answers == word).astype(float).where(answers.notna())

    return pd.DataFrame(dict(columns()), covariates.index, dtype=float)


def balance(people: pd.DataFrame, covariates: pd.DataFrame) -> pd.DataFrame:
    """Each covariate's mean by treatment. `people` has each one's `treatment` and `unit`.

    `p` is that of the F test that the units' means are the same in all treatments.
    """
    tables, treatment = [], people["treatment"]
    independent = treatment.groupby(people["unit"]).nunique().max() == 1
    for name, values in as_numbers(covariates, omit_first=False).items():
        table = values.groupby(treatment, observed=True).agg(people="count", mean="mean")
        units = values.groupby([treatment, people["unit"]], observed=True).mean().dropna()
        samples = [own.to_numpy() for _, own in units.groupby("treatment", observed=True)]
        p = _equal_means(samples) if independent else np.nan
        tables.append(table.reset_index().assign(covariate=str(name), p=p))
    return pd.concat(tables, ignore_index=True)[["covariate", "treatment", "people", "mean", "p"]]


def _equal_means(samples: Sequence[Floats]) -> float:
    from scipy.stats import f_oneway

    if not 1 < len(samples) < sum(map(len, samples)):
        return np.nan
    rounded = [sample.round(9) for sample in samples]
    if not any(map(np.ptp, rounded)):  # F would divide by zero
        return float(not np.ptp(np.concatenate(rounded)))
    return float(f_oneway(*rounded).pvalue)


def _spread_over(outer: Ints, inner: Ints) -> Ints:
    """For each value of `outer`, the number of values of `inner` that occur with it."""
    width = int(inner.max()) + 1
    return np.bincount(pd.unique(outer.astype(np.int64) * width + inner) // width)
