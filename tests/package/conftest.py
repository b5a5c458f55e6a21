import io
import os
import shutil
import subprocess

import pandas as pd
import pytest

from coordlab.texts.study import Study, reading


@pytest.fixture(autouse=True)
def quick(monkeypatch, tmp_path):
    """In an empty folder. Drawing figures and packing the wheel would take most of the time."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("coordlab.report.document.rendered", lambda figure, kind: b"")
    monkeypatch.setattr("coordlab.package.writing.environment_files", dict)
    with reading(Study()):
        yield


@pytest.fixture
def run_r():
    """Runs a package's check.R, and returns the tables that it prints."""
    if not shutil.which("Rscript"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("R is not installed.")

    def tables(folder):
        done = subprocess.run(["Rscript", "check.R"], cwd=folder, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return [pd.read_csv(io.StringIO(text)) for text in done.stdout.split("\n\n")]

    return tables
