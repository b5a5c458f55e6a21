import re
from pathlib import Path

import pandas as pd
import pytest

from coordlab import simulate
from coordlab.cli import main
from coordlab.replication import readings

DOCS = Path(__file__).parents[2] / "docs" / "replication.md"


def run(*arguments):
    try:
        main(["replicate", *map(str, arguments)])
    except SystemExit as stop:
        return stop.code
    return 0


@pytest.mark.thorough
def test_the_whole_replication_agrees_with_the_docs(tmp_path, monkeypatch):
    """On a failure, refresh the docs as they describe, and read their prose again."""
    for name in ("PATTERN", "EM"):  # no claim rests on the other readings
        monkeypatch.setattr(readings, name, {"ours": ""})
    another_labs = simulate("battle_of_sexes", "alternate", runs=8, seed=1)
    another_labs = another_labs.loc[:, :"payoff"].rename(columns={"participant": "subject"})
    another_labs.to_csv(tmp_path / "pairs.csv", index=False)
    assert not run("--out", tmp_path, "--recorded", tmp_path / "pairs.csv")

    claims = pd.read_csv(tmp_path / "claims.csv")
    assert list(claims) == ["claim", "paper", "ours", "low", "high", "verdict"]
    assert claims["claim"].is_unique
    tested = claims.dropna()
    assert tested["ours"].between(tested["low"], tested["high"]).all()

    row = r"(?m)^\| (.+?) \|.*\| (replicated|partly|not replicated|not tested) \|$"
    documented = dict(re.findall(row, DOCS.read_text("utf-8")))
    computed = dict(zip(claims["claim"].str.partition(", ")[2], claims["verdict"], strict=True))
    assert list(documented) == list(computed)
    # The docs' verdicts on recorded play come from data that the project does not ship.
    on_recordings = [computed.pop(claim) for claim in documented if claim.startswith("Fig. 3b")]
    assert on_recordings == ["replicated", "replicated", "not tested"]
    assert computed == {claim: documented[claim] for claim in computed}

    kinds = pd.read_csv(tmp_path / "claim_kinds.csv").set_index("claim")["kind"]
    assert set(kinds.filter(regex=r"b = 0\.25|past the paper|laboratory design")) == {"probe"}
    assert set(kinds.filter(like="convergence point of pairs")) == {"fit"}

    page = (tmp_path / "report.html").read_text("utf-8")
    assert f"as stated ({(kinds == 'stated').sum()})" in page
    assert re.findall('(?:src|href)="([^#][^,"]*)', page) == ["data:image/png;base64"] * 11
    assert "8 of the 8 recorded games" in page


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--recorded", "absent.csv"], "absent.csv"),
        (["--design", "battle_of_sexes"], "--recorded"),
        (["--seed=-1"], "seed"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(tmp_path, capsys, options, cause):
    assert run("--out", tmp_path, *options) == 2
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
