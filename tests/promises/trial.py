"""Serves the designs of some seeds, plays them, and checks every promise on each."""

from contextlib import contextmanager

from tests.promises import formula_twin, twin
from tests.promises.checks import PROMISES
from tests.promises.designs import draw_design
from tests.promises.session import play
from tests.support.design_text import as_toml
from tests.support.formula_games import write_wording
from tests.support.stepped_server import OWN_PROGRAMS, SteppedServer


def has_twin(seed):
    """A twin takes as long again. Formula games, of the odd seeds, have the most to hide."""
    return seed % 6 in (0, 1, 3)


@contextmanager
def serving(folder, seeds, programs=OWN_PROGRAMS, without=()):
    """Yields the server, and a function that plays a seed's session on it.

    `without` names the settings to leave out, for a release that lacks them.
    """
    designs, files = {}, {}
    for seed in seeds:
        designs[seed] = {k: v for k, v in draw_design(seed).items() if k not in without}
        files[f"design_{seed}"] = as_toml(designs[seed])
        if has_twin(seed):
            files[f"twin_{seed}"] = as_toml(_twin_of(designs[seed]).twin_design(designs[seed]))

    def play_seed(seed):
        record = play(server, f"design_{seed}", seed, designs[seed])
        if f"twin_{seed}" in files:
            answers = _twin_of(designs[seed]).other_answers(record)
            record.twin = play(server, f"twin_{seed}", seed, designs[seed], answers)
        return record

    with SteppedServer(folder, files, programs) as server:
        write_wording(server.folder)
        try:
            yield server, play_seed
        finally:
            server.let_pass(1)  # a request's error is logged after it has been answered
            assert "Traceback" not in server.log, server.log


def _twin_of(design):
    return formula_twin if "rules" in design else twin


def verdicts(record):
    """For each promise, how many cases were checked, and those in which it was broken."""
    found = {}
    for name, promise in PROMISES.items():
        cases = list(promise(record))
        found[name] = len(cases), [case for kept, case in cases if not kept]
    return found
