from pathlib import Path

from coordlab.errors import InputError


def check() -> None:
    """Check the database, secrets, designs, wording and language of the study in this folder."""
    if not Path("settings.py").exists():
        raise InputError("There is no settings.py here. Run this in a study's folder.")
    from coordlab.lab.admin.preflight import findings

    problems = 0
    for is_problem, text in findings():
        problems += is_problem
        print("PROBLEM" if is_problem else "ok     ", text)
    if problems:
        raise InputError(f"The study is not ready. Problems: {problems}.")
