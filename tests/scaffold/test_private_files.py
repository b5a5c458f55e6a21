import sys
import tarfile

import pytest

from coordlab.scaffold import private, sources
from tests.support.commands import run

PRIVATE = (
    "min_effort-2026-12-31.csv", "all_apps_wide_2026-12-31 (1).csv", "tuesday/renamed.CSV",
    "risk/payments.xlsx", "risk/risk-2026-12-31.csv", "cash/cash_sheet.html", "cash/receipts.html",
    "prolific_bonus_1_ab12.csv", "_static/payments-ab12.csv", "old/db.sqlite3.old", "copy.sqlite",
    "backup-2026-12-31-120000.db.sqlite3", "latest.dump", "server.log", ".secrets.env",
    "risk/ies.csv",
)  # fmt: skip


@pytest.fixture
def shared(own_study):
    """Fills the study with private files, and gives the names of the others."""
    own = {
        "risk/__init__.py": "LOTTERIES = 'risk/lotteries.csv'",
        "risk/Payments.html": "",
        "risk/lotteries.csv": "",
        "_static/information.pdf": "",
    }
    names = {*sources.files_in(own_study, "."), *own}
    for name, text in (dict.fromkeys(PRIVATE, "an ID") | own).items():
        (own_study / name).parent.mkdir(exist_ok=True)
        (own_study / name).write_text(text)
    return names


def git_add(folder, *names):
    run(folder, "git", "init")
    run(folder, "git", "add", *names)
    return set(run(folder, "git", "ls-files").stdout.splitlines())


def test_git_takes_no_private_file_and_check_names_one_that_an_app_needs(own_study, shared):
    assert git_add(own_study, ".") == shared - {"risk/lotteries.csv"}
    ((is_problem, advice),) = private.findings(own_study)
    assert is_problem
    assert "add the line !/risk/lotteries.csv" in advice
    with (own_study / ".gitignore").open("a") as file:
        file.write("!/risk/lotteries.csv\n")
    assert git_add(own_study, ".") == shared
    assert list(private.findings(own_study)) == []


def test_check_names_a_private_file_that_git_already_tracks(own_study, shared):
    git_add(own_study, "--force", "risk/lotteries.csv", "cash/receipts.html")
    ((is_problem, advice),) = private.findings(own_study)
    assert is_problem
    assert "tracks cash/receipts.html, which" in advice


def test_otree_zip_packs_no_private_file_and_keeps_the_python_version(own_study, shared):
    # As an installed coordlab.pth is run, so that the test needs no fresh installation.
    start = (
        f"import site, sys; sys.argv = ['otree', 'zip']; site.addsitedir({str(sources.ROOT)!r}); "
        "import otree.main; otree.main.execute_from_command_line()"
    )
    run(own_study, "python", "-c", start)
    with tarfile.open(own_study / "study.otreezip") as archive:
        assert {member.name for member in archive if member.isfile()} == shared
        packed = archive.extractfile(".python-version").read().decode()
    running = f"{sys.version_info.major}.{sys.version_info.minor}\n"
    assert packed == (own_study / ".python-version").read_text() == running
