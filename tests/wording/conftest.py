import shutil
from contextlib import chdir, contextmanager
from pathlib import Path

import pytest

from coordlab import load_design
from coordlab.scaffold import write_study
from coordlab.texts import instructions, rendering, wording_checks
from coordlab.texts.study import Study, reading
from coordlab.texts.wording import read_wording, worded

MANAGER = """
game = "formula"
participants = 3
seats = ["Manager", "Worker", "Worker"]
actions = [0, 10, 20]
payoff.Manager = "100 + (60 - 4 * bonus) * min(Worker)"
payoff.Worker = "base - 5 * own + bonus * min(Worker)"
parameters = {base = 200, sizes = [7, 8]}
stages = [{name = "bonus", who = "Manager", actions = [6, 8]}, {name = "action", who = "Worker"}]
"""


class Author:
    """A researcher who saves files in wording/own/, and reads what participants would."""

    def __init__(self, study):
        self.study, self.folder = study, study.folder / "wording/own"

    def save(self, name, content, encoding="utf-8"):
        path = self.study.folder / name if "/" in name else self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))

    def design(self, source="van_huyck", **changes):
        if source == "manager":
            source = self.study.folder / "manager.toml"
            source.write_text(MANAGER)
        return load_design(source, wording="own", seed=987654, **changes)

    def texts(self, design):
        return self.study.module(f"{design.app}.texts").Texts

    @contextmanager
    def reading(self, design):
        with worded(wording_checks.checked_wording(self.texts(design), design, False)):
            yield self.texts(design)

    def rules(self, design):
        with self.reading(design) as texts:
            variables = instructions.first_rules(texts, design)
            return rendering.render(variables["rules_template"], variables)

    def quiz(self, design):
        with self.reading(design) as texts:
            return instructions.quiz(texts, design)

    def problems(self, design):
        return list(map(str, wording_checks.problems(self.texts(design), design)))

    def fingerprint(self, design):
        return read_wording(design).fingerprint


@pytest.fixture(scope="package")
def shared_study(tmp_path_factory):
    write_study(folder := tmp_path_factory.mktemp("worded"))
    with chdir(folder):
        rendering.prepare(study := Study())
    return study


@pytest.fixture
def author(shared_study):
    """Loading a study is slow, so all tests share one, and their files are removed again."""
    author, rules = Author(shared_study), Path(shared_study.folder, "min_effort/rules.html")
    kept = {path: path.read_bytes() for path in (rules, *author.folder.parent.glob("*.*"))}
    author.folder.mkdir()
    with reading(shared_study):
        yield author
    for folder in ("wording", "_templates"):
        shutil.rmtree(shared_study.folder / folder, ignore_errors=True)
    author.folder.parent.mkdir()
    for path, content in kept.items():
        path.write_bytes(content)
