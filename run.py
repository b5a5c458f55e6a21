"""Installs coordlab into .venv, and starts oTree or the tests.

python3 run.py [PORT]             start otree devserver
python3 run.py test [OPTIONS]     run the tests, with pytest's options
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")


def install(extras: str) -> None:
    """Do nothing if the same files were installed before, so that a lab needs no network."""
    wanted = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    receipt = VENV / f"installed{extras}"
    if receipt.exists() and receipt.read_bytes() == wanted:
        return
    print("Installing into .venv. This takes a minute or two, once.", flush=True)
    if not any(PROGRAMS.glob("pip*")):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    options = ["--quiet", "--disable-pip-version-check", "-r", "requirements.txt"]
    run("python", "-m", "pip", "install", *options, *(["-e", f".{extras}"] if extras else []))
    receipt.write_bytes(wanted)


def run(program: str, *arguments: str) -> None:
    # oTree starts itself again through PATH.
    variables = os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
    with subprocess.Popen([PROGRAMS / program, *arguments], cwd=ROOT, env=variables) as process:
        try:
            process.wait()
        except KeyboardInterrupt:
            process.wait()  # it got the same Ctrl-C
    if process.returncode:
        sys.exit(process.returncode)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("coordlab needs Python 3.11 or later.")
    if sys.argv[1:2] == ["test"]:
        install("[test]")
        run("pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal", *sys.argv[2:])
    else:
        install("")
        run("otree", "devserver", *sys.argv[1:])
