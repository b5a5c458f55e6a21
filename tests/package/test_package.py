"""What the package holds and what it must not hold, and that its results are the report's."""

import runpy
import shutil
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from coordlab import InputError, load_design, read_decisions, simulate, write_report
from coordlab.cli import main
from coordlab.package.anonymous import anonymous
from coordlab.package.data_files import Table, answer_labels, data_files
from coordlab.package.design_file import design_text
from coordlab.package.environment import environment_files
from coordlab.reading import Reading

ROOT = Path(__file__).parents[2]
DESIGN = """
# Ask plantedcomment about the second session.
preset = "van_huyck"
participants = 6
group_size = 3
rounds = 3
completion_url = "https://app.example.org/complete?cc=PLANTEDCODE"
agent = "llm:model=small,persona=/home/plantedname/persona.txt"

[treatments."+0% <b>"]
[treatments.dear]
costs = 0.15

[analysis]
covariates = ["hobby", "age"]
"""


def bytes_in(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def write_planted_study():
    """Another laboratory's table and survey, with an ID wherever one could stand."""
    Path("study.toml").write_text(DESIGN)
    table = simulate(load_design("study.toml", agent=""), "random", runs=6, seed=1)
    table = table[["session", "treatment", "group", "round", "participant", "action"]]
    table = table.assign(
        session="planted" + (7 * table["session"]).astype(str),
        participant="plantedid" + table["participant"].astype(str),
        group=table["group"] + 987654320,
        label="plantedlabel",
    )
    # The last round of one group is incomplete, so the account of the reading names its session.
    table[:-1].to_csv("planted_decisions.csv", index=False)
    survey = table[["session", "participant"]].drop_duplicates()
    survey = survey.assign(
        hobby=["I am plantedperson", *["chess", "tennis"] * 17, "chess"],
        age=np.arange(36) % 7 + 20,
        comments="mail planted@example.org",
    )
    survey.to_csv("planted_survey.csv", index=False)
    return ["planted_decisions.csv", "planted_survey.csv"]


def test_a_package_has_no_planted_id_and_makes_the_reports_tables_again(capsys):
    files = write_planted_study()
    main(["package", *files, "--design", "study.toml", "--out", "package", "--window", "2"])
    assert "1 person gave for hobby" in capsys.readouterr().out
    deposited = bytes_in("package")
    for name, content in deposited.items():
        assert b"planted" not in (name.encode() + content).lower(), name
        assert b"98765432" not in content, name
    for stata in Path("package/data").glob("*.dta"):
        assert "98765432" not in pd.read_stata(stata).to_csv()
    assert set(pd.read_csv("package/data/people.csv")["hobby"]) == {"chess", "tennis", "withheld 1"}

    write_report(read_decisions(files, "study.toml"), "report", window=2)
    report = bytes_in("report")
    for name in ("treatments.tex", "treatments.csv", "treatment_tests.csv"):
        assert deposited[f"results/{name}"] == report[name]
    ours, theirs = (
        pd.read_csv(f"{each}/regressions.csv") for each in ("package/results", "report")
    )
    pd.testing.assert_frame_equal(*(table.query("term == 'dear'") for table in (ours, theirs)))
    readme = deposited["README.md"].decode()
    assert all(f"`{name[:-4]}." in readme for name in report if name.endswith((".tex", ".pdf")))
    assert "| Incomplete: another seat's move in the round is missing | 2 |" in readme

    moved = Path(shutil.move("package", "elsewhere")).resolve()
    shutil.rmtree(moved / "results")
    runpy.run_path(str(moved / "run.py"))
    assert "the same to the byte" in capsys.readouterr().out
    assert bytes_in(moved) == deposited


def test_groups_of_several_sizes_are_kept():
    sizes = np.array([3, 4, 4])
    seats = pd.DataFrame({"group": np.repeat([1, 2, 3], sizes), "subject": np.arange(11)})
    table = seats.merge(pd.DataFrame({"period": [1, 2]}), how="cross")
    table.assign(action=np.arange(22) % 7 + 1).to_csv("theirs.csv", index=False)
    main(["package", "theirs.csv", "--design", "van_huyck", "--out", "package"])
    assert pd.read_csv("package/results/treatments.csv")["units"][0] == 3
    readme = Path("package/README.md").read_text("utf-8")
    assert "differ from design.toml in rounds and group_size" in readme
    assert "do not record which words people read" in readme


def with_people(**covariates):
    people = pd.DataFrame({"session": 1, "participant": range(1, 7), **covariates})
    return replace(Reading.of(people[["session", "participant"]]), people=people)


def test_rare_words_stay_if_they_are_choices_or_have_been_read():
    reading = with_people(home=["Town"] * 3 + ["Flat 3", "flat 4", None])
    kept = anonymous(reading, {"home": ["town", "country"]}, ()).people["home"]
    assert list(kept.dropna()) == ["Town"] * 3 + ["withheld 1", "withheld 2"]
    assert anonymous(reading, {}, ["home"]).people.equals(reading.people)
    with pytest.raises(InputError, match="--checked hom names no covariate"):
        anonymous(reading, {}, ["hom"])


def test_a_long_number_among_the_answers_must_be_checked():
    with pytest.raises(InputError, match="add --checked age") as refusal:
        anonymous(with_people(age=[20, 21, 22, 23, 24, 7700900123]), {}, ())
    assert "7700900123" not in str(refusal.value)


@pytest.mark.parametrize("file", sorted(ROOT.glob("examples/*.toml")), ids=lambda file: file.stem)
def test_a_design_is_written_with_the_values_of_its_file(file):
    assert tomllib.loads(design_text(file, {})) == tomllib.loads(file.read_text("utf-8"))


def test_settings_go_into_the_design():
    source, settings = ROOT / "examples/ring.toml", {"rounds": "7", "Pay": "random_round"}
    Path("design.toml").write_text(design_text(source, settings))
    assert load_design("design.toml") == load_design(source, **settings)


def test_the_stata_file_has_labels_and_the_same_decisions():
    design = load_design(ROOT / "examples/market_entry.toml", rounds=2)
    decisions = simulate(design, "random", runs=2, seed=123456789012345)
    rows = decisions.assign(**{"in": 0.1 + 0.2})
    meanings = {name: f"About {name}; " + "and more " * 9 for name in rows}
    table = Table("decisions", "Rows", rows, meanings, answer_labels(design.arms.values()))
    Path("data").mkdir()
    for name, content in data_files([table]).items():
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with pd.read_stata("data/decisions.dta", iterator=True) as file:
        assert file.variable_labels()["_in"] == "About in"
        stata = file.read()
    assert list(stata["action"]) == list(decisions["action"].map({0: "Out", 1: "Enter"}))
    assert list(stata["treatment"].cat.categories) == ["small", "large"]
    assert set(pd.read_csv("data/decisions.csv", dtype=str)["in"]) == {repr(0.1 + 0.2)}
    from_stata, from_csv = (read_decisions(f"data/decisions.{kind}") for kind in ("dta", "csv"))
    pd.testing.assert_frame_equal(from_stata.decisions, from_csv.decisions)
    assert list(pd.read_csv("data/codebook.csv")["column"]) == list(rows)


def test_the_requirements_pin_what_is_installed_and_name_the_wheel():
    files = environment_files()
    *pins, wheel = files["requirements.txt"].split()
    assert {f"pandas=={pd.__version__}", f"numpy=={np.__version__}"} <= set(pins)
    assert not any(pin.startswith(("pytest", "coordlab")) for pin in pins)
    assert wheel.removeprefix("./") in files
