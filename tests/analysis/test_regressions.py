"""The regressions of decisions, against statsmodels, R, and a bootstrap done the long way."""

import io
import os
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from coordlab.analysis import least_squares
from coordlab.analysis.regressions import Regressions, Sample, as_numbers, balance

TERMS = {"b": "treatmentb", "c": "treatmentc", "age": "age", "sex=m": "sexm", "round": "round"}


def decisions(seed=0, units=12, shared=False):
    """Units differ in size. With `shared`, each session has a unit of each treatment."""
    generator = np.random.default_rng(seed)
    unit = np.arange(units).repeat(generator.integers(2, 6, units))
    people = pd.DataFrame({"unit": unit, "treatment": np.array(["a", "b", "c"])[unit % 3]})
    people = people.assign(
        session=unit // 3 if shared else unit,
        age=generator.integers(18, 40, len(unit)),
        sex=generator.choice(["f", "m"], len(unit)),
        level=generator.normal(0.4 * (unit % 3) + generator.normal(0, 0.5, units)[unit]),
    )
    table = people.merge(pd.DataFrame({"round": range(1, 6)}), how="cross")
    wish = generator.normal(table["level"] - 0.1 * table["round"])
    return table.assign(action=np.digitize(wish, [-1, 0, 1]) + 1.0, enters=(wish > 0) * 1.0)


def ours(table, outcome="action", link="", covariates=("age", "sex")):
    columns = (table[name].to_numpy() for name in ("round", "unit", "session"))
    treatment, numbers = pd.Categorical(table["treatment"]), as_numbers(table[list(covariates)])
    return Regressions(
        outcome, Sample(table[outcome].to_numpy(), treatment, numbers, *columns), link
    )


def model(found, name):
    return found.table[found.table["model"] == name].set_index("term")


def by_statsmodels(table, formula):
    groups = {"groups": table["unit"]}
    return smf.ols(formula, table).fit(cov_type="cluster", cov_kwds=groups, use_t=True)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shared", [False, True])
def test_least_squares_equals_statsmodels(seed, shared):
    table = decisions(seed, shared=shared)
    names = {"b": "treatment[T.b]", "sex=m": "sex[T.m]", "intercept": "Intercept"}
    for name, more in {"ols": "", "ols_round": " + round"}.items():
        theirs = by_statsmodels(
            table, f"action ~ treatment + age + sex{more}" + " + C(session)" * shared
        )
        found = model(ours(table), name).drop("c").rename(names)
        assert ("Intercept" in found.index) != shared
        for column, values in {
            "estimate": theirs.params,
            "se": theirs.bse,
            "p": theirs.pvalues,
        }.items():
            assert found[column].tolist() == pytest.approx(values[found.index].tolist())
        assert set(zip(found["clusters"], found["rows"], strict=True)) == {(12, len(table))}


@pytest.mark.parametrize("shared", [False, True])
def test_the_bootstrap_equals_a_regression_for_each_draw(shared, monkeypatch):
    monkeypatch.setattr(least_squares, "DRAWS", 60)
    table, rest = decisions(4, 9, shared), "c + age + sex" + " + C(session)" * shared
    table = table.assign(b=(table["treatment"] == "b") * 1, c=(table["treatment"] == "c") * 1)
    null = smf.ols(f"action ~ {rest}", table).fit()
    webb = np.outer([-1, 1], np.sqrt([0.5, 1, 1.5])).ravel()
    draws = np.random.default_rng(1).choice(webb, (9, 60)).T
    worlds = (null.fittedvalues + null.resid * draw[table["unit"]] for draw in [np.ones(9), *draws])
    t = np.abs([by_statsmodels(table.assign(y=y), f"y ~ b + {rest}").tvalues["b"] for y in worlds])
    assert model(ours(table), "ols_bootstrap")["p"]["b"] == pytest.approx(np.mean(t >= t[0]))


def test_the_score_bootstrap_of_a_logit_equals_one_from_statsmodels_logit():
    table = decisions(6)
    null = smf.logit("enters ~ I(treatment == 'c') + round", table).fit(disp=False)
    full = smf.logit("enters ~ I(treatment == 'c') + round + I(treatment == 'b')", table)
    at_null = pd.Series(null.params, full.exog_names).fillna(0).to_numpy()
    place = full.exog_names.index("I(treatment == 'b')[T.True]")
    by_row = full.score_obs(at_null) @ np.linalg.inv(full.hessian(at_null))[place]
    scores = np.bincount(table["unit"], by_row)[:, None] * least_squares.wild_weights(12)
    t = np.abs(scores.sum(axis=0)) / np.linalg.norm(scores, axis=0)
    found = model(ours(table, "enters", "logit", covariates=()), "logit_bootstrap")
    assert found["p"]["b"] == pytest.approx(np.mean(t >= t[0]), abs=2e-4)


R_SCRIPT = """
d <- read.csv(file("stdin"))
terms <- ~ treatment + age + sex + round
if (commandArgs(TRUE) == "True") terms <- update(terms, ~ . + factor(session))
models <- list(
  ols_round = lm(update(terms, action ~ .), d),
  logit = glm(update(terms, enters ~ .), binomial, d, control = list(epsilon = 1e-12)),
  ordered_probit = MASS::polr(update(terms, factor(action) ~ .), d, method = "probit",
                              Hess = TRUE, control = list(reltol = 1e-14)))
for (name in names(models)) {
  b <- coef(models[[name]])
  se <- sqrt(diag(sandwich::vcovCL(models[[name]], cluster = d$unit)))[names(b)]
  write.table(data.frame(name, names(b), b, se), sep = ",", row.names = FALSE, col.names = FALSE)
}
"""


@pytest.mark.skipif(
    not shutil.which("Rscript") and not os.environ.get("CI"),
    reason="needs R, with sandwich and MASS",
)
@pytest.mark.parametrize("shared", [False, True])
def test_all_three_models_equal_r(shared, tmp_path):
    table = decisions(5, shared=shared)
    (script := tmp_path / "models.R").write_text(R_SCRIPT)
    printed = subprocess.check_output(
        ["Rscript", script, str(shared)], input=table.to_csv(), text=True
    )
    theirs = pd.read_csv(io.StringIO(printed), names=["model", "term", "estimate", "se"])
    found = pd.concat(
        [
            ours(table, "action", "ordered_probit").table,
            ours(table, "enters", "logit").table.query("model == 'logit'"),
        ]
    )
    both = found.assign(term=found["term"].map(TERMS)).merge(theirs, on=["model", "term"])
    assert len(both) == 15
    assert both["estimate_x"].tolist() == pytest.approx(both["estimate_y"].tolist(), abs=1e-5)
    assert both["se_x"].tolist() == pytest.approx(both["se_y"].tolist(), rel=1e-3)


def test_a_logit_without_a_maximum_is_left_out():
    table = decisions()
    found = ours(
        table.assign(enters=table["enters"].mask(table["treatment"] == "b", 1)), "enters", "logit"
    )
    assert model(found, "logit").empty and "has no maximum" in found.notes[0]


def test_a_covariate_that_repeats_a_treatment_is_left_out():
    table = decisions()
    found = ours(
        table.assign(room=(table["treatment"] == "b") * 3 + 0.1), covariates=["room", "age"]
    )
    assert list(model(found, "ols").index) == ["b", "c", "age", "intercept"]
    assert "cannot tell room apart" in found.notes[0]


def test_one_unit_has_no_standard_error_and_no_variation_has_no_effect():
    found = model(ours(decisions(units=5)), "ols")
    assert found["se"].isna().tolist() == [False, True, False, False, False]
    flat = ours(decisions().assign(action=0.1)).table.query("term != 'intercept'")
    assert (flat["estimate"] == 0).all() and (flat["p"] == 1).all()


def test_balance_tests_the_units_means():
    people = decisions().query("round == 1").reset_index()
    people.loc[0, "sex"] = None
    table = balance(people, people[["age", "sex"]]).set_index(["covariate", "treatment"])
    own = people[people["treatment"] == "a"]
    assert table.loc["age", "a"]["mean"] == pytest.approx(own["age"].mean())
    assert table.loc["sex=m", "a"]["people"] == len(own) - 1
    assert table.loc["sex=m", "a"]["mean"] == pytest.approx(
        (own["sex"] == "m").sum() / (len(own) - 1)
    )
    units = people.groupby(["treatment", "unit"])["age"].mean()
    assert table.loc["age", "c"]["p"] == pytest.approx(
        stats.f_oneway(*(units[t] for t in "abc")).pvalue
    )
