"""oTree's three exports of one real session give one result."""

import pandas as pd
import pytest

from coordlab import InputError, read_decisions, write_report
from tests.report.tables import plain
from tests.support.commands import run

LABEL = "5f3c9a-prolific"


@pytest.fixture(scope="module", params=["min_effort", "battle_of_sexes"])
def exports(request, study, tmp_path_factory):
    """The decisions table, the per-app export and the wide one, with labels as a room gives."""
    app, folder = request.param, tmp_path_factory.mktemp("exports")
    run(study, "otree", "test", f"{app}_solo", "--export", folder)
    paths = [folder / f"{name}.csv" for name in (f"{app}_custom", app, "all_apps_wide")]
    for path in paths[1:]:
        cells = pd.read_csv(path, dtype=str, na_filter=False)
        cells["participant.label"] = LABEL
        cells.to_csv(path, index=False)
    return paths


def test_the_exports_hold_the_same_decisions(exports):
    written = pd.read_csv(exports[0], na_filter=False)
    assert len(written) >= 40
    for path in exports:
        found = plain(read_decisions(path).decisions)
        pd.testing.assert_frame_equal(found, written[found.columns], check_dtype=False)


def test_together_they_count_once_and_no_label_reaches_the_report(exports, tmp_path):
    reading = read_decisions(exports[::-1])
    assert reading.files["used"].tolist() == [len(pd.read_csv(exports[0])), 0, 0]
    write_report(reading, tmp_path)
    assert not any(LABEL.encode() in path.read_bytes() for path in tmp_path.iterdir())


def test_a_wrong_payoff_is_found_without_quoting_the_label(exports, saved):
    cells = pd.read_csv(exports[2], dtype=str, na_filter=False)
    cells.loc[1, next(name for name in cells if name.endswith("player.points"))] = "77"
    with pytest.raises(InputError, match="row 3: payoff 77 contradicts") as refused:
        read_decisions(saved(cells))
    assert LABEL not in str(refused.value)
