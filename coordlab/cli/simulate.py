import sys
from pathlib import Path

from coordlab.cli.options import Flag, Force, Several
from coordlab.loading.changes import plain_keys
from coordlab.loading.designs import load_design, parse_settings
from coordlab.policies.model_calls import CALLS_FILE, MAX_CALLS


def simulate(
    design: str,
    /,
    *,
    agent: Several = None,
    runs: int = 1,
    seed: int | None = None,
    set: Several = None,
    workers: int | None = None,
    inner_state: Flag = False,
    out: Path | None = None,
    calls: Path = Path(CALLS_FILE),
    max_calls: int = MAX_CALLS,
    force: Force = False,
) -> None:
    """Play a design with agents in every seat, and write the decisions table.

    Parameters
    ----------
    design
        A preset's name or a design file.
    agent
        A learner, as name or name:key=value. Several are dealt to the participants in turn. If the
        design has people and agent_seats, they play the people.
    runs
        How many sessions to play.
    seed
        The seed of all random draws. If it is left out, one is drawn and recorded in the table.
    set
        Change a setting, as key=value.
    workers
        Cores to use; all by default.
    inner_state
        Add the state behind each choice, such as the prediction.
    out
        A .csv or .parquet file; standard output by default.
    calls
        The file that keeps every call to a language model, so that none is made twice.
    max_calls
        The most new calls to a language model.
    """
    from coordlab.simulation import simulate_to_file
    from coordlab.simulation.unused import notes_on_simulation

    settings = parse_settings(set or [])
    changed = load_design(design, **settings)
    simulate_to_file(
        out or sys.stdout.buffer, changed, agent,
        runs=runs, seed=seed, workers=workers, inner_state=inner_state, force=force,
        calls=calls, max_calls=max_calls,
    )  # fmt: skip
    for note in notes_on_simulation(changed, plain_keys(settings), agent or [], runs):
        print(f"Note: {note}", file=sys.stderr)
