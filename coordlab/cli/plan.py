from functools import partial
from pathlib import Path

from coordlab.cli.options import Force, Several
from coordlab.design_files import load_design, parse_settings


def plan(
    design: str,
    /,
    *,
    out: Path,
    outcome: str | None = None,
    window: int | None = None,
    costs: str | None = None,
    versus: Several = None,
    effect: float | None = None,
    sessions: int | None = None,
    agent: Several = None,
    no_shows: float = 0.0,
    dropouts: float = 0.0,
    set: Several = None,
    runs: int | None = None,
    seed: int | None = None,
    force: Force = False,
) -> None:
    """Simulate a study many times, for its expected results, its power and its budget.

    Parameters
    ----------
    design
        A preset's name or a design file.
    out
        The folder for report.html, power.csv and the other tables.
    outcome
        late_effort (the default), payoff, convergence or agreement; in the battle of the sexes,
        coordination (the default), efficiency, alternation or fairness.
    window
        The rounds that the outcome covers: a block's first for payoff, and otherwise its last.
    costs
        Two of the design's costs to compare, as in 950,990; by default the two lowest.
    versus
        Compare with sessions of a second treatment, in which a setting differs, as key=value.
    effect
        Find the power for this true difference, in place of the one that the agents show.
    sessions
        The size of study to budget for; by default what 80% power needs.
    agent
        The learner or parameter file that plays the people; humanlike by default. Give more, and
        the report shows how each changes the answer.
    no_shows
        The share of people who do not come.
    dropouts
        The share of those who came who leave before the end.
    set
        Change a setting, as key=value.
    runs
        How many sessions to simulate, for the studies to be drawn from.
    seed
        The source of all chance; by default the design's, or 1.
    """
    from rich.console import Console
    from rich.progress import track

    from coordlab.output.files import Outputs
    from coordlab.planning import planner, report

    changed = load_design(design, **parse_settings(set or []))
    outputs = Outputs("plan", out, report.FILES, inputs=[design, *(agent or [])], force=force)
    result = planner.plan(
        changed,
        agent,
        outcome=outcome,
        window=window,
        costs=costs,
        versus=parse_settings(versus or []),
        effect=effect,
        sessions=sessions,
        no_shows=no_shows,
        dropouts=dropouts,
        runs=runs,
        seed=seed,
        progress=partial(track, description="Simulating", console=Console(stderr=True)),
    )
    report.write(result, outputs)
    lines = "\n".join([*result.warnings, *report.summary(result)])
    print(lines.replace("±", "+/-"))  # not every terminal has that sign
    print(f"See {out / 'report.html'}.")
