"""The tables that release 0.2.0 wrote are read whole."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import coordlab
from tests.support.commands import rows, run
from tests.support.released import FURTHER_COLUMNS, RELEASED, frozen_sessions

EXPORTS = frozen_sessions("sqlite")["stored"]
APPS = ("min_effort", "battle_of_sexes", "matrix")
PLACE = ["session", "block", "round", "group", "seat"]


def saved(folder, name):
    path = folder / f"{name}.csv"
    path.write_bytes(EXPORTS[name].encode())
    return path


def assert_read_whole(read, written):
    """Reading may fill a cell that the export left empty, such as `paid` where all rounds are."""
    optional = [name for name in FURTHER_COLUMNS["0.2.0"] if name in written]
    read, written = (
        table.astype({"session": str})
        .set_index(PLACE)
        .sort_index()[["participant", "action", "payoff", *optional]]
        .astype(float)
        for table in (read, written)
    )
    assert read.index.tolist() == written.index.tolist()
    np.testing.assert_allclose(read.where(written.notna()), written)


@pytest.mark.parametrize("app", APPS)
@pytest.mark.parametrize("export", ["{}-decisions", "{}", "all_apps_wide"])
def test_each_export_of_decisions_gives_the_stored_moves(tmp_path, app, export):
    options = {"app": app} if export == "all_apps_wide" else {}
    read = coordlab.read_decisions(saved(tmp_path, export.format(app)), **options).decisions
    assert_read_whole(read, pd.read_csv(saved(tmp_path, f"{app}-decisions")))


@pytest.mark.parametrize(
    ("name", "open_table"), [("treatments.csv", pd.read_csv), ("entry.parquet", pd.read_parquet)]
)
def test_a_simulated_table_is_read_whole(name, open_table):
    path = RELEASED / "0.2.0/simulated" / name
    assert_read_whole(coordlab.read_decisions(path).decisions, open_table(path))


def test_the_decisions_of_all_games_make_a_report(tmp_path):
    files = [saved(tmp_path, f"{app}-decisions") for app in APPS]
    run(tmp_path, "coordlab", "report", *files, "--out", "report")
    assert (tmp_path / "report/report.html").exists()


def test_the_payments_give_the_amounts_that_were_owed(tmp_path):
    finished = frozen_sessions("sqlite")["played_on"]["matrix-payments"]
    (tmp_path / "payments.csv").write_bytes(finished.encode())
    run(tmp_path, "coordlab", "pay", "payments.csv", "--out", "pay")
    sheet = rows((tmp_path / "pay/cash_sheet.csv").read_text("utf-8"))
    owed, paid = (
        sorted(Decimal(row["amount"]) for row in table) for table in (rows(finished), sheet)
    )
    assert paid == owed
