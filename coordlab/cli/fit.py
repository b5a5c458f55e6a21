from functools import partial
from pathlib import Path

from coordlab.cli.options import Force, Several
from coordlab.cli.table_options import NO_OPTIONS, TableOptions


def fit(
    *files: Path,
    out: Path,
    agent: Several = None,
    moves: int | None = None,
    seed: int = 1,
    force: Force = False,
    table: TableOptions = NO_OPTIONS,
) -> None:
    """Fit learners to decisions, compare them, and write parameter files for --agent.

    Parameters
    ----------
    files
        Decisions tables, oTree's exports, z-Tree's files or other labs' tables, all of one game.
    out
        The folder for fit.html, the tables and the parameter files.
    agent
        The learners to fit; by default all that can play the game.
        Parameters given as name:key=value stay fixed.
    moves
        About how many moves to fit at most. Larger data are sampled. By default 10,000, or fewer
        in a game that is slow to fit.
    seed
        The random seed for the folds, the sample and the simulations.
    """
    reading = table.read(list(files))

    from rich.console import Console
    from rich.progress import track

    from coordlab.fitting.fit import fit
    from coordlab.fitting.report import FILES, PAGE, write_fit
    from coordlab.output.files import Outputs

    outputs = Outputs("fit", out, FILES, inputs=[*files, *(agent or [])], force=force)
    progress = partial(track, description="Fitting", console=Console(stderr=True))
    fitted = fit(reading.decisions, agent or (), seed=seed, moves=moves, progress=progress)
    print(*write_fit(fitted, reading, outputs), sep="\n")
    print(f"See {out / PAGE}. The parameter files are in {out / 'learners'}.")
