"""Researchers have no compiler, so each platform needs a wheel of every compiled package."""

import re
from pathlib import Path

import pytest

from tests.support.commands import run

ROOT = Path(__file__).parents[2]
# oTree and the old versions that it pins install from source without a compiler.
FROM_SOURCE = ["otree", "markupsafe", "python-multipart", "sqlalchemy", "websockets"]
PLATFORMS = [
    ("x86_64-pc-windows-msvc", ["3.11", "3.14"], []),
    ("aarch64-apple-darwin", ["3.14"], []),
    ("x86_64-apple-darwin", ["3.13"], []),  # numba left Intel Macs before Python 3.14
    ("aarch64-pc-windows-msvc", ["3.14"], ["pyarrow"]),  # so the manual says to use x64
]


@pytest.mark.release
@pytest.mark.parametrize(("platform", "pythons", "lacking"), PLATFORMS, ids=str)
def test_the_pins_are_complete_and_have_wheels(tmp_path, platform, pythons, lacking):
    pins = (ROOT / "requirements.txt").read_text().replace("\n-e .\n", "\n")
    (tmp_path / "pins.txt").write_text(pins)
    exempt = [f"--no-binary={name}" for name in FROM_SOURCE + lacking]
    for python in pythons:
        resolved = run(
            tmp_path, "uv", "pip", "compile", "pins.txt", ROOT / "pyproject.toml",
            f"--python-platform={platform}", f"--python-version={python}",
            "--only-binary=:all:", *exempt, "--no-header", "--no-annotate",
        ).stdout.split()  # fmt: skip
        assert any(line.startswith("numba==") for line in resolved)
        assert set(resolved) <= set(re.findall(r"(?m)^\S+==\S+", pins))
