"""A fit as a page, tables and parameter files."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from agents.custom import Custom
from coordlab.design_files import signature
from coordlab.fitting.courses import MOST_DESIGNS, OBSERVED, Courses, courses
from coordlab.fitting.fit import FOLDS, Fit
from coordlab.fitting.observed import INDEPENDENT
from coordlab.learner_files import file_text
from coordlab.output.figures import COLOURS, new_figure, rendered, styled
from coordlab.output.files import Outputs
from coordlab.output.page import Page, number
from coordlab.output.tables import as_csv
from coordlab.reading import Reading

PAGE, BEST_FILE = "fit.html", "agent.toml"
FILES = (PAGE, BEST_FILE, "comparison.csv", "parameters.csv", "play.csv", "play_errors.csv")


@styled()
def write_fit(fit: Fit, reading: Reading, outputs: Outputs) -> list[str]:
    """Returns the gist, in lines for a terminal."""
    played = courses(fit)
    warnings, findings = list(_warnings(fit, reading, played)), list(_findings(fit, played))
    page = Page("Learners fitted to your data")
    for warning in warnings:
        page.notice(warning)
    page.bullets(findings)
    _add_prediction(page, fit)
    files = _add_play(page, played) | _tables(fit, played) | _parameter_files(fit)
    _add_parameters(page, fit)

    outputs.write({PAGE: page.html(), **files})
    return [*warnings, *findings]


def _warnings(fit: Fit, reading: Reading, played: list[Courses]) -> Iterator[str]:
    observed = fit.observed
    yield from reading.notes
    for reason, rows in reading.left_out.groupby("reason")["rows"].sum().items():
        yield f"Rows left out: {rows:,}. {reason}."
    if observed.simulated:
        yield "No person decided anything in these data, so the agents' moves were fitted."
    elif others := int((~observed.moves["counts"]).sum()):
        yield f"Moves by agents and takeovers: {others:,}. They count only as what people saw."
    if (available := int(observed.moves["counts"].sum())) > len(observed.units):
        yield (
            f"A random sample of {len(observed.units):,} of the {available:,} moves was fitted. "
            f"To use more, raise --moves."
        )
    if observed.unit_name != INDEPENDENT:
        yield (
            f"There are too few independent groups, so {observed.unit_name} were held out instead. "
            "They influence each other, and so the intervals may be too narrow."
        )
    if any(each.among_agents for each in played):
        yield "Every observed group held an agent, which the simulated groups do not copy."
    if len(observed.parts) > MOST_DESIGNS:
        yield f"Play is drawn for the largest {MOST_DESIGNS} of {len(observed.parts)} designs."
    for name, estimate in fit.estimates.items():
        if not estimate.converged:
            yield f"The search for {name}'s parameters was still improving when it stopped."


def _findings(fit: Fit, played: list[Courses]) -> Iterator[str]:
    observed = fit.observed
    learners = fit.comparison[fit.comparison["learner"].isin(list(fit.estimates))]
    best, *rest = learners.to_dict("records")
    yield f"Fitted {len(observed.units):,} moves of {observed.unit_count:,} {observed.unit_name}."
    yield (
        f"{best['learner']} predicts the next move best: a log loss of {best['log_loss']:.3f}, "
        f"and {best['hits']:.0%} of moves right."
    )
    if close := [row["learner"] for row in rest if row["low"] <= 0]:
        yield f"Not clearly worse: {', '.join(close)}."
    if (yardstick := fit.comparison["learner"].iloc[0]) != best["learner"]:
        yield f"No learner predicts as well as the yardstick {yardstick}."
    errors = pd.concat(each.summary for each in played).groupby("learner")["error"].mean()
    closest = str(errors.idxmin())
    text = (
        f"Playing on its own, {closest} comes closest to the observed course of play: a mean "
        f"error of {number(errors[closest])}"
    )
    clear = errors[best["learner"]] > 1.5 * errors[closest]
    if clear and not any(each.among_agents for each in played):
        text += (
            f", where {best['learner']} has {number(errors[best['learner']])}. "
            f"For a pilot, prefer {closest}"
        )
    yield text + "."


def _add_prediction(page: Page, fit: Fit) -> None:
    observed = fit.observed
    page.heading("Predicting the next move")
    rows = [
        (name, f"{loss:.3f}", f"{gap:z.3f} ({low:z.3f} to {high:z.3f})" * (gap != 0), f"{hits:.0%}")
        for name, loss, gap, low, high, hits in fit.comparison.itertuples(index=False)
    ]
    columns = ["learner", "log loss", "gap to the best learner (95%)", "moves right"]
    page.table(
        pd.DataFrame(rows, columns=columns),
        f"The {observed.unit_name} were dealt into {min(FOLDS, observed.unit_count)} folds, and "
        "each fold was predicted by a fit to the others. Log loss is minus the mean log chance "
        "given to the move that was made, so lower is better. (comparison.csv)",
        right=columns[1:],
    )


def _add_play(page: Page, played: list[Courses]) -> dict[str, bytes]:
    page.heading("Simulated beside observed play")
    files: dict[str, bytes] = {}
    for place, each in enumerate(played, 1):
        stem, figure = "play" + f"_{place}" * (place > 1), _play_figure(each)
        files |= {f"{stem}.{kind}": rendered(figure, kind) for kind in ("png", "pdf")}
        page.heading(signature(each.design), level=3)
        page.table(
            each.summary,
            "Error is the mean absolute gap between the lines below. Spread is the standard "
            "deviation between groups over the later half of the rounds. (play_errors.csv)",
            right=["error", "spread"],
        )
        page.image(
            files[f"{stem}.png"],
            "Black: observed. Blue: the learner in every seat, with the band that 95% of its "
            f"studies of this size would keep to in any one round. ({stem}.pdf)",
        )
    return files


def _play_figure(played: Courses) -> Figure:
    lines = dict(iter(played.by_round.groupby(["learner", "series"], sort=False)))
    _, *learners = played.by_round["learner"].unique()
    titles, game = played.by_round["series"].unique(), played.design.rules
    low, high = (game.lowest, game.highest) if played.design.game == "min_effort" else (0, 1)
    grid = {"nrows": len(learners), "ncols": len(titles), "sharex": True, "sharey": True}
    figure = new_figure(max(6, 1.9 * len(titles)), 0.7 + 1.3 * len(learners), **grid)
    for place, axes in enumerate(figure.axes):
        row, column = divmod(place, len(titles))
        ours, theirs = (lines[name, titles[column]] for name in (learners[row], OBSERVED))
        axes.fill_between(ours["round"], ours["low"], ours["high"], color=COLOURS[0], alpha=0.2)
        axes.plot(ours["round"], ours["mean"], color=COLOURS[0])
        axes.plot(theirs["round"], theirs["mean"], ".-", color="black", lw=1, markersize=2)
        axes.set(xlabel="round", ylim=(low - (high - low) / 30, high + (high - low) / 30))
        axes.set_ylabel(learners[row].replace("_", " "), fontsize=8)
        axes.set_title(titles[column] * (row == 0), fontsize=9)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.label_outer()
    return figure


def _add_parameters(page: Page, fit: Fit) -> None:
    page.heading("Parameters")
    page.text(
        f"{BEST_FILE} holds the best predictor, and the folder learners has a file for each. Give "
        "one to --agent, or as a session config's agent. A parameter that the data say little "
        "about stays near its default."
    )
    for name, estimate in fit.estimates.items():
        page.heading(name, level=3)
        rows = fit.parameters[fit.parameters["learner"] == name].drop(columns="learner")
        if rows.empty:
            page.text(f"No parameter of {estimate.learner.label} was fitted.")
        else:
            numbers = ["estimate", "low", "high", "default"]
            page.table(rows, "Low and high bound a 95% interval. (parameters.csv)", right=numbers)


def _tables(fit: Fit, played: list[Courses]) -> dict[str, bytes]:
    designs = [signature(each.design) for each in played]

    def by_design(tables: list[pd.DataFrame]) -> pd.DataFrame:
        return pd.concat(tables, keys=designs, names=["design"]).reset_index("design")

    tables = {
        "comparison": fit.comparison,
        "parameters": fit.parameters,
        "play": by_design([each.by_round for each in played]),
        "play_errors": by_design([each.summary for each in played]),
    }
    return {f"{name}.csv": as_csv(table).encode() for name, table in tables.items()}


def _parameter_files(fit: Fit) -> dict[str, bytes]:
    """A researcher's own class is named by its module, and has no file."""
    game = fit.observed.parts[0].design.game
    files = {
        f"learners/{name}.toml": file_text(estimate.learner, game).encode()
        for name, estimate in fit.estimates.items()
        if not isinstance(estimate.learner, Custom)
    }
    return files | {BEST_FILE: next(iter(files.values()))} if files else {}
