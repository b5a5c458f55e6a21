import subprocess
import sys
import tomllib
from dataclasses import MISSING, asdict
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import coordlab
from agents import LEARNERS
from coordlab.lab.admin.creation import live_designs
from coordlab.lab.admin.treatments import EarlierSessions
from coordlab.lab.configs import session_config
from coordlab.loading.learners import is_file_name, resolve_learner
from coordlab.loading.parameter_files import file_text

# Written by the first release. Never edit them: later releases must keep opening them.
FORMAT_1 = Path(__file__).with_name("format_1")
EFFORT, BATTLE, CHICKEN = map(coordlab.load_design, ("min_effort", "battle_of_sexes", "chicken"))
GOOD = (FORMAT_1 / "ewa.toml").read_text()


@pytest.mark.parametrize("name", ["ewa", "effort", "battle"])
def test_files_of_format_1_keep_their_meaning(name):
    path = FORMAT_1 / f"{name}.toml"
    stored = tomllib.loads(path.read_text())
    learner = resolve_learner(str(path), coordlab.load_design(stored["game"]))
    assert learner.name == (name if name == "ewa" else f"humanlike_{name}")
    assert asdict(learner).items() >= stored["parameters"].items()


def test_only_a_file_of_format_1_may_lack_the_parameters_for_messages(tmp_path):
    path = tmp_path / "cut.toml"
    path.write_text((FORMAT_1 / "effort.toml").read_text().replace("format = 1", "format = 2"))
    with pytest.raises(coordlab.InputError, match="boasting, trust are missing"):
        resolve_learner(path, EFFORT)


@st.composite
def learners(draw):
    kind = draw(st.sampled_from([kind for kind in LEARNERS if kind.name != "pattern"]))
    values = {}
    for spec in kind.parameters():
        low, high = (1, 1) if spec.default is MISSING else map(spec.metadata.get, ("low", "high"))
        kinds = {bool: st.booleans(), int: st.integers(int(low // 1), int(high))}
        values[spec.name] = draw(kinds.get(spec.type, st.floats(low, high)))
    return kind(**values)


@given(learners())
def test_a_learner_survives_its_file_and_then_its_label_alone(tmp_path_factory, learner):
    design = next(one for one in (EFFORT, BATTLE, CHICKEN) if not learner.cannot_play(one.rules))
    path = tmp_path_factory.getbasetemp() / "any.toml"
    path.write_text(file_text(learner, design.game))
    label = resolve_learner(path, design).label
    path.unlink()
    assert resolve_learner(label, design) == learner


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (GOOD.replace("format = 1", "format = 4\nnovelty = 1"), "format 4.*Upgrade"),
        (GOOD.replace("format = 1", "format = true"), "not a parameter file"),
        ('preset = "min_effort"', "not a parameter file"),
        ("", "not a parameter file"),
        (GOOD.replace("0.783", "0,783"), "line 7"),
        (GOOD.replace("0.783", '"0.7,phi=1"'), "Write a number"),
        (GOOD.replace("0.783", "nan"), "outside 0 to 1"),
        (GOOD.replace("0.783", "7.83"), "outside 0 to 1"),
        (GOOD.replace("delta", "delt"), "Did you mean delta"),
        (GOOD.replace("[parameters]", ""), r"below \[parameters\]"),
        (GOOD[: GOOD.index("[parameters]")], r"then \[parameters\]"),
        (GOOD[: GOOD.index("rho =")], "rho.*missing"),
        (GOOD.replace('"ewa"', '"os:system"'), 'learner = "ewa"'),
        (GOOD.replace('"ewa"', '"eva"'), "Did you mean ewa"),
        (GOOD.replace("min_effort", "battle_of_sexes"), "is for battle_of_sexes"),
        (GOOD + "#" * 100_000, "limit is"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, content, cause):
    path = tmp_path / "mine.toml"
    path.write_bytes(content.encode())
    with pytest.raises(coordlab.InputError, match=f"mine.toml: .*{cause}"):
        resolve_learner(str(path), EFFORT)


def test_a_file_as_windows_saves_it_means_the_same(tmp_path):
    saved = GOOD.replace("\n", "\r\n").replace("delta", "Delta").replace("[param", "[Param")
    (tmp_path / "saved.txt").write_bytes(saved.encode("utf-8-sig"))
    expected = resolve_learner(FORMAT_1 / "ewa.toml", EFFORT)
    assert resolve_learner(str(tmp_path / "saved.txt"), EFFORT) == expected


def test_a_live_session_outlives_its_file(tmp_path):
    path = tmp_path / "agent.toml"
    path.write_text(GOOD)
    config = session_config("min_effort", participants=8, agent=str(path))
    (designs,) = live_designs(config, {}, {"min_effort": "min_effort"}, EarlierSessions())
    (design,) = designs.by_app.values()
    path.unlink()
    assert resolve_learner(design.agent, design).delta == 0.783


def test_a_missing_file_is_not_taken_for_a_learner():
    with pytest.raises(coordlab.InputError, match="no such parameter file"):
        resolve_learner("fitted/agent.toml", EFFORT)


def test_paths_are_told_from_names():
    paths = ["agent.toml", "fit/agent", r"C:\fit\agent.toml", "C:/a.toml", "fit/10:30/agent.toml"]
    names = ["ewa", "ewa:delta=0.5", "my.module:Mine", "my.module:Mine:table=data/a.toml"]
    assert [spec for spec in paths + names if is_file_name(spec)] == paths


def test_a_server_reads_a_file_without_the_heavy_libraries():
    script = (
        "import sys, coordlab, coordlab.loading.learners as learners;"
        "learners.resolve_learner(sys.argv[1], coordlab.load_design('min_effort'));"
        "print(sorted({'numba', 'pandas', 'scipy', 'matplotlib'} & sys.modules.keys()))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, FORMAT_1 / "ewa.toml"])
    assert printed.strip() == b"[]"
