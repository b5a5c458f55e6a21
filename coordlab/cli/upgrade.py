from pathlib import Path


def upgrade() -> None:
    """Bring the study in this folder up to the installed coordlab, and keep what is yours."""
    from coordlab.scaffold.upgrade import upgrade_study

    print(*upgrade_study(Path()), "Next, run: coordlab check", sep="\n")
