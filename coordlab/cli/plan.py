from functools import partial
from pathlib import Path

from coordlab.cli.options import Force, Several
from coordlab.loading.designs import load_design, parse_settings


def plan(
    design: str,
    /,
    *,
    out: Path,
    outcome: str | None = None,
    window: int | None = None,
    block: int | None = None,
    costs: str | None = None,
    versus: Several = None,
    effect: float | None = None,
    sessions: int | None = None,
    agent: Several = None,
    no_shows: float = 0.0,
    dropouts: float = 0.0,
    arrivals: float | None = None,
    set: Several = None,
    runs: int | None = None,
    seed: int | None = None,
    currency: str | None = None,
    force: Force = False,
) -> None:
    """Simulate a study many times, for what it can detect, its cost and its analysis plan.

    Parameters
    ----------
    design
        A preset's name or a design file.
    out
        The folder for report.html, preregistration.html and the tables.
    outcome
        One of the report's outcomes, such as late_effort, action, payoff or the name of a
        stage; by default the primary outcome of the design's analysis plan, or the game's first.
    window
        How many of a block's last rounds the outcome covers. In a design without an analysis plan,
        the window of payoff is the first rounds.
    block
        The block that the outcome covers; by default the same as in the report.
    costs
        Two of the design's costs to compare, as in 950,990; by default the two lowest.
    versus
        Compare with sessions of a second treatment, in which a setting differs, as key=value.
    effect
        Size the study for this true difference of each later treatment from the first.
    sessions
        The number of sessions to budget for; by default what 80% power needs, or else about 10.
    agent
        The learner or parameter file that plays the people; by default humanlike. Give more, and
        the report shows how each changes the answer.
    no_shows
        The share of people who do not come.
    dropouts
        The share of those who came who leave before the end.
    arrivals
        How many people come in an hour. The plan then gives their waits, the share that gets no
        group, and what both cost.
    set
        Change a setting, as key=value.
    runs
        How many sessions of each treatment to simulate. Studies are drawn from these.
    seed
        The seed of all random draws; by default the design's, or 1.
    currency
        The code to print beside money; by default that of the study's settings.py.
    """
    from rich.console import Console
    from rich.progress import track

    from coordlab.output.files import Outputs
    from coordlab.planning import planner, report
    from coordlab.planning.currency import currency_in
    from coordlab.planning.wording import Wording

    changed = load_design(design, **parse_settings(set or []))
    outputs = Outputs("plan", out, report.FILES, inputs=[design, *(agent or [])], force=force)
    result = planner.plan(
        changed,
        agent,
        outcome=outcome,
        window=window,
        block=block,
        costs=costs,
        versus=parse_settings(versus or []),
        effect=effect,
        sessions=sessions,
        no_shows=no_shows,
        dropouts=dropouts,
        arrivals=arrivals,
        runs=runs,
        seed=seed,
        progress=partial(track, description="Simulating", console=Console(stderr=True)),
    )
    folder = Path(design).resolve().parent  # a design lies in its study's folder, or in designs/
    words = Wording(result, currency or currency_in([folder, folder.parent, Path.cwd()]))
    report.write(words, outputs)
    print(words.for_terminal())
    print(f"See {out / report.PAGE}, and {out / report.PREREGISTRATION} for the analysis plan.")
