"""Writes a fit as a page, tables and parameter files."""

from textwrap import fill

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from agents.custom import Custom
from coordlab.fitting.courses import OBSERVED, Courses, courses
from coordlab.fitting.findings import cautions, findings, marked
from coordlab.fitting.fit import FOLDS, Fit
from coordlab.fitting.histories import own_stages
from coordlab.loading.designs import short_name, signature
from coordlab.loading.parameter_files import file_text
from coordlab.output.figures import COLOURS, new_figure, rendered, styled
from coordlab.output.files import Outputs
from coordlab.output.page import Page
from coordlab.output.tables import as_csv
from coordlab.reading import Reading

PAGE, BEST_FILE = "fit.html", "agent.toml"
FILES = (PAGE, BEST_FILE, "comparison.csv", "parameters.csv", "play.csv", "play_errors.csv")
_NUMBERS = ("estimate", "difference", "low", "high", "default", "p", "p_holm")


@styled()
def write_fit(fit: Fit, reading: Reading, outputs: Outputs) -> list[str]:
    """Write the files, and return the cautions and findings as lines for a terminal."""
    played = courses(fit)
    warnings, gist = list(cautions(fit, reading, played)), list(findings(fit, played))
    page = Page("Learners fitted to your data")
    for warning in warnings:
        page.notice(warning)
    page.bullets(gist)
    _add_prediction(page, fit)
    files = _add_play(page, fit, played) | _tables(fit, played) | _parameter_files(fit)
    _add_parameters(page, fit)
    _add_treatments(page, fit)

    outputs.write({PAGE: page.html(), **files})
    return [*warnings, *gist]


def _add_prediction(page: Page, fit: Fit) -> None:
    observed = fit.observed
    page.heading("Predicting the next move")
    rows = [
        (
            marked(fit, name),
            f"{loss:.3f}",
            f"{gap:z.3f} ({low:z.3f} to {high:z.3f})" if gap else "",
            f"{hits:.0%}",
            *(("", "", "") if pd.isna(count) else (f"{fitted:,.1f}", count, f"{bic:,.1f}")),
        )
        for name, loss, gap, low, high, hits, _, fitted, count, bic in fit.comparison.to_numpy()
    ]
    columns = ["learner", "log loss", "gap to the best learner (95%)", "moves right"]
    columns += ["log-likelihood", "parameters", "BIC"]
    page.table(
        pd.DataFrame(rows, columns=columns),
        f"The {observed.unit_name} were divided into {min(FOLDS, observed.unit_count)} folds, and "
        "each fold was predicted by a fit to the others. Log loss is minus the mean log "
        "probability given to the move that was made, so lower is better. The log-likelihood and "
        f"the BIC are from the fit to all {len(observed.units):,} moves, and a lower BIC is "
        "better. (comparison.csv)",
        right=columns[1:],
    )


def _add_play(page: Page, fit: Fit, played: list[Courses]) -> dict[str, bytes]:
    page.heading("Simulated beside observed play")
    page.text("Each learner plays with the parameters that were fitted to all the data.")
    files: dict[str, bytes] = {}
    for place, each in enumerate(played, 1):
        stem, figure = f"play_{place}" if place > 1 else "play", _play_figure(each)
        files |= {f"{stem}.{kind}": rendered(figure, kind) for kind in ("png", "pdf")}
        page.heading(each.treatment or short_name(each.design), level=3)
        page.table(
            each.summary.assign(learner=[marked(fit, name) for name in each.summary["learner"]]),
            "Error is the mean absolute gap between the lines below. Spread is the standard "
            "deviation between groups over the later half of the rounds. (play_errors.csv)",
            right=["error", "spread"],
        )
        page.image(
            files[f"{stem}.png"],
            "Black: observed. Blue: the learner in every seat. In any one round, 95% of simulated "
            f"studies of this size would lie in the shaded band. ({stem}.pdf)",
        )
    return files


def _play_figure(played: Courses) -> Figure:
    lines = dict(iter(played.by_round.groupby(["learner", "series"], sort=False)))
    _, *learners = played.by_round["learner"].unique()
    titles = played.by_round["series"].unique()
    size = max(6, 1.9 * len(titles)), 0.7 + 1.3 * len(learners)
    has_one_scale = len(own_stages(played.design.rules)) == 1
    rows, columns, sharey = len(learners), len(titles), has_one_scale or "col"
    figure = new_figure(*size, nrows=rows, ncols=columns, sharex=True, sharey=sharey)
    for place, axes in enumerate(figure.axes):
        row, column = divmod(place, len(titles))
        ours, theirs = (lines[name, titles[column]] for name in (learners[row], OBSERVED))
        axes.fill_between(ours["round"], ours["low"], ours["high"], color=COLOURS[0], alpha=0.2)
        axes.plot(ours["round"], ours["mean"], color=COLOURS[0])
        axes.plot(theirs["round"], theirs["mean"], ".-", color="black", lw=1, markersize=2)
        axes.set(xlabel="round")
        axes.set_ylabel(learners[row].replace("_", " "), fontsize=8)
        axes.set_title(fill(titles[column], 24) if row == 0 else "", fontsize=9)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.label_outer()
        axes.tick_params(labelleft=column == 0 or not has_one_scale)
    return figure


def _add_parameters(page: Page, fit: Fit) -> None:
    page.heading("Parameters")
    page.text(
        f"{BEST_FILE} holds the best predictor, and the folder learners has a file for each. Give "
        "one to --agent, or as a session config's agent. A parameter that the data say little "
        "about stays near its default."
    )
    for name, estimate in fit.fitted.items():
        page.heading(marked(fit, name), level=3)
        if isinstance(estimate.learner, Custom):
            page.text(f"Your own class has no file. Name it as {estimate.learner.label}")
        rows = fit.parameters[fit.parameters["learner"] == name].drop(columns="learner")
        if rows.empty:
            page.text(f"No parameter of {estimate.learner.label} was fitted.")
        else:
            page.table(rows, "Low and high bound a 95% interval. (parameters.csv)", right=_NUMBERS)


def _add_treatments(page: Page, fit: Fit) -> None:
    if fit.treatment_parameters.empty:
        return
    page.heading("Parameters by treatment")
    page.text(
        "Each learner was fitted again to each treatment alone. A difference is the second minus "
        "the first, with a 95% interval, and Holm's adjustment covers all of a learner's rows. "
        "If a treatment changes something that a learner does not model, the learner's other "
        "parameters shift instead. So read a difference as a change in behaviour only if the "
        "learner fits well. "
        "(treatment_parameters.csv, treatment_differences.csv)"
    )
    differences = fit.treatment_differences.groupby("learner")
    for name, rows in fit.treatment_parameters.groupby("learner", sort=False):
        page.heading(marked(fit, str(name)), level=3)
        page.table(differences.get_group(name).drop(columns="learner"), right=_NUMBERS)
        with page.folded("The estimates"):
            page.table(rows.drop(columns="learner"), right=_NUMBERS)


def _tables(fit: Fit, played: list[Courses]) -> dict[str, bytes]:
    keys = [(signature(each.design, session_settings=False), each.treatment) for each in played]

    def by_design(tables: list[pd.DataFrame]) -> pd.DataFrame:
        joined = pd.concat(tables, keys=keys, names=["design", "treatment"]).reset_index("design")
        return joined.assign(treatment=joined.index.get_level_values("treatment"))

    tables = {
        "comparison": fit.comparison,
        "parameters": fit.parameters,
        "play": by_design([each.by_round for each in played]),
        "play_errors": by_design([each.summary for each in played]),
    }
    if not fit.treatment_parameters.empty:
        tables["treatment_parameters"] = fit.treatment_parameters
        tables["treatment_differences"] = fit.treatment_differences
    return {f"{name}.csv": as_csv(table).encode() for name, table in tables.items()}


def _parameter_files(fit: Fit) -> dict[str, bytes]:
    """A researcher's own class is named by its module, and has no file."""
    game = fit.observed.conditions[0].design.game
    files = {
        f"learners/{name}.toml": file_text(estimate.learner, game).encode()
        for name, estimate in fit.fitted.items()
        if not isinstance(estimate.learner, Custom)
    }
    return files | {BEST_FILE: next(iter(files.values()))} if files else {}
