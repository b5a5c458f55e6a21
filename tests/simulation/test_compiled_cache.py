"""Compiled code is reused while it is current, and never after."""

import os
import subprocess
import sys

import pytest

from agents import engines
from agents.fingerprints import fingerprint
from coordlab.simulation import prepare
from coordlab.sweeps.jobs import code_behind

SCRIPT = """
from numba.core.event import install_recorder
from agents.compiler import compiled
from outer import outer
with install_recorder("numba:compile") as compilations:
    print(compiled(outer, 1.0)(1.0), bool(compilations.buffer))
"""
# A closure, as the simulator's loops are. Its pickle differs from one process to the next.
OUTER = """
import os
from agents.kernels import kernel
from inner import inner
def closure():
    step = kernel(lambda x: inner(x))
    step.process = os.getpid()
    def outer(x):
        return step(x)
    return outer
outer = closure()
"""
INNER = (
    "from agents.kernels import kernel\nfrom constants import STEP\n"
    "@kernel\ndef inner(x):\n    return x + STEP"
)


@pytest.fixture
def run(tmp_path):
    for name, source in {"outer": OUTER, "inner": INNER, "constants": "STEP = 1"}.items():
        (tmp_path / f"{name}.py").write_text(source)

    def run(**variables):
        ours = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
        command = [sys.executable, "-B", "-c", SCRIPT]
        return subprocess.check_output(
            command, cwd=tmp_path, env=ours | variables, text=True
        ).split()

    return run


def test_an_edit_two_files_away_is_noticed(run, tmp_path):
    assert run() == ["2.0", "True"]
    assert run() == ["2.0", "False"]
    (tmp_path / "constants.py").write_text("STEP = 2")
    assert run() == ["3.0", "True"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems keep a user's cache elsewhere")
def test_an_install_that_cannot_be_written_to(run, tmp_path):
    blocked = tmp_path / "__pycache__"
    blocked.write_text("")  # a file in the folder's place stops even root
    assert run(XDG_CACHE_HOME=str(blocked)) == ["2.0", "True"]
    assert run(XDG_CACHE_HOME=str(tmp_path / "home")) == ["2.0", "True"]
    assert list((tmp_path / "home").rglob("outer*.nbc"))


SOURCE = """
from typing import NamedTuple
import numpy as np
TABLE = np.array([1, 2])
class Pair(NamedTuple):
    first: int
    second: int
def inner(x, step=1):
    return [x + step * 0.5 + TABLE[0] for _ in range(1)]
def outer(x):
    return Pair(inner(x), x)
"""


def of(source):
    module = {"__name__": "example"}
    exec(source, module)
    return fingerprint(module["outer"])


@pytest.mark.parametrize(
    "edit", [("0.5", "0.6"), ("x +", "x -"), ("step=1", "step=2"), ("1, 2", "1, 3"), ("first", "z")]
)
def test_a_fingerprint_follows_code_constants_defaults_and_fields(edit):
    assert of(SOURCE.replace(*edit)) != of(SOURCE) == of("# a comment\n" + SOURCE)


def test_a_sweeps_fingerprint_does_not_depend_on_the_work_done_before(monkeypatch):
    """Otherwise a cluster would refuse its jobs, and a stopped sweep would start again."""
    simulation = prepare("min_effort", "random", 1, False)
    before = code_behind(simulation)
    engines.is_worth_compiling("other work", 1.0)
    monkeypatch.setattr(engines, "PLAIN_SECONDS", 1234.0)
    assert code_behind(simulation) == before
