import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from coordlab.cli.options import Flag, Force, Several
from coordlab.loading.designs import load_design, parse_settings
from coordlab.policies.model_calls import CALLS_FILE, MAX_CALLS

_SHOWN_CELLS = 40


def sweep(
    design: str,
    /,
    *,
    out: Path,
    vary: Several = None,
    agent: Several = None,
    runs: int = 100,
    seed: int | None = None,
    set: Several = None,
    per: str = "cell",
    window: int | None = None,
    inner_state: Flag = False,
    plot: Path | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    calls: Path = Path(CALLS_FILE),
    max_calls: int = MAX_CALLS,
    force: Force = False,
) -> None:
    """Play every combination of some settings and learner parameters, for one table and a plot.

    Parameters
    ----------
    design
        A preset's name or a design file.
    out
        A .csv or .parquet file. After an interruption, the same command resumes.
    vary
        A setting, a learner's parameter or agent, as key=2,3,4 or key=first:last:step.
    agent
        A learner, as name or name:key=value. Several are dealt to the participants in turn.
    runs
        How many sessions to play in each cell.
    seed
        Shared by all cells. Drawn, and recorded in the table, unless given.
    set
        Change a setting in every cell, as key=value.
    per
        What a row of the table stands for: cell, run or decision.
    window
        The number of late rounds that are measured; by default as in the report.
    inner_state
        Add the state behind each choice, such as the prediction.
    plot
        A .png or .pdf file; by default a .png beside the table.
    workers
        Cores to use; all by default.
    cluster
        An ipyparallel profile or connection file, whose engines do the work.
    calls
        The file that stores every call to a language model. No stored question is asked again.
    max_calls
        The most new calls to a language model.
    """
    from rich.console import Console
    from rich.progress import Progress

    from coordlab.simulation.table_files import check_file
    from coordlab.simulation.unused import UNUSED
    from coordlab.sweeps import sweep

    settings: dict[str, Any] = parse_settings(set or [])
    varied = parse_settings(vary or [])
    load_design(design, **settings)  # only settings may follow as keywords
    settings |= {} if seed is None else {"seed": seed}
    plot = plot or check_file(out).with_suffix(".png")
    console = Console(stderr=True)
    bar = Progress(console=console, transient=True, disable=not console.is_terminal)
    with _resumable(), bar:
        task = bar.add_task("Sweeping", total=None)
        summary = sweep(
            design, agent, vary=varied, runs=runs,
            per=per.lower(), window=window, inner_state=inner_state, out=out, plot=plot,
            workers=workers, cluster=cluster, force=force, calls=calls, max_calls=max_calls,
            progress=lambda done, total: bar.update(task, completed=done, total=total),
            **settings,
        )  # fmt: skip
    means = [name for name in summary if not str(name).endswith("_margin")]
    brief = summary[means].drop(columns=["cell", "runs", *({"seed"} - varied.keys())])
    print(brief.to_string(index=False, max_rows=_SHOWN_CELLS, float_format="{:.5g}".format))
    for key in sorted(varied.keys() & UNUSED.keys()):
        print(f"Only a language model can respond to {key}: {UNUSED[key]}.", file=sys.stderr)
    print(f"Wrote {out} and {plot}.", file=sys.stderr)


@contextmanager
def _resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        print("Stopped. Run the same command again to go on from here.", file=sys.stderr)
        raise
