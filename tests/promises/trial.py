"""Serves the designs of some seeds, plays them, and checks every promise on each."""

from contextlib import contextmanager

from tests.promises import twin
from tests.promises.checks import PROMISES
from tests.promises.designs import as_toml, draw_design
from tests.promises.session import play
from tests.support.stepped_server import OWN_PROGRAMS, SteppedServer

_TWIN_EVERY = 3  # seeds, since a twin takes as long again


@contextmanager
def serving(folder, seeds, programs=OWN_PROGRAMS, without=()):
    """Yields the server, and a function that plays a seed's session on it.

    `without` names the settings to leave out, for a release that lacks them.
    """
    designs, files = {}, {}
    for seed in seeds:
        designs[seed] = {k: v for k, v in draw_design(seed).items() if k not in without}
        files[f"design_{seed}"] = as_toml(designs[seed])
        if seed % _TWIN_EVERY == 0:
            files[f"twin_{seed}"] = as_toml(twin.twin_design(designs[seed]))

    def play_seed(seed):
        record = play(server, f"design_{seed}", seed, designs[seed])
        if f"twin_{seed}" in files:
            answers = twin.other_answers(record)
            record.twin = play(server, f"twin_{seed}", seed, designs[seed], answers)
        return record

    with SteppedServer(folder, files, programs) as server:
        try:
            yield server, play_seed
        finally:
            server.let_pass(1)  # a request's error is logged after it has been answered
            assert "Traceback" not in server.log, server.log


def verdicts(record):
    """For each promise, how many cases were checked, and those in which it was broken."""
    found = {}
    for name, promise in PROMISES.items():
        cases = list(promise(record))
        found[name] = len(cases), [case for kept, case in cases if not kept]
    return found
