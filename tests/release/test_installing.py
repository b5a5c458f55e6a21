"""From a wheel on the oldest Python and from a git URL on the newest, outside the checkout."""

import asyncio
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.commands import run
from tests.support.person import Person
from tests.support.server import SECRETS, Server
from tests.support.visitor import http_client

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.release


@pytest.fixture
def repository(tmp_path):
    """The working tree as a repository of its own, less what git ignores."""
    copy, clone = tmp_path / "copy", tmp_path / "repository"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache"))
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for step in (["init"], ["add", "."], [*author, "commit", "-m", "All"], ["clone", ".", clone]):
        subprocess.run(["git", *step], cwd=copy, check=True, capture_output=True)
    return clone


def install(folder, python, *what, cwd):
    run(cwd, "uv", "venv", "--python", python, folder)
    run(cwd, "uv", "pip", "install", "--python", folder, *what)
    return f"{folder / 'bin'}{os.pathsep}{os.defpath}"


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_a_new_study_works_and_installs_on_a_server(way, repository, tmp_path):
    if way == "wheel":
        run(repository, "uv", "build", "--wheel", "--out-dir", tmp_path / "dist")
        python, source = sys.executable, next(tmp_path.glob("dist/*.whl"))
    else:
        python, source = os.environ.get("NEWEST_PYTHON", "3.14"), f"git+{repository.as_uri()}"
    desk = install(tmp_path / "desk", python, source, cwd=tmp_path)
    shutil.rmtree(repository)

    study = tmp_path / "study"
    run(tmp_path, "coordlab", "new", study, PATH=desk)
    assert not any(path.is_symlink() for path in study.rglob("*"))
    for command in (
        "coordlab check",
        "otree test min_effort_solo --export bots",
        "coordlab package bots/min_effort_custom.csv --design my_design.toml --out ../package",
        "coordlab simulate my_design.toml --agent random --out pilot.csv",
    ):
        run(study, *command.split(), PATH=desk)
    package = tmp_path / "package"
    assert (package / "results/report.html").stat().st_size > 10_000
    if way == "wheel":  # a data editor has the package and nothing else
        editor = install(tmp_path / "editor", python, "-r", "requirements.txt", cwd=package)
        shutil.rmtree(package / "results")
        assert "same to the byte" in run(package, "python", "run.py", PATH=editor).stdout
    assert "Left out, as .gitignore says: pilot.csv" in run(study, "otree", "zip", PATH=desk).stdout

    # Heroku has the study's files and nothing else.
    dyno = install(tmp_path / "dyno", python, "-r", "requirements.txt", cwd=study)
    assert "up to date" in run(study, "coordlab", "upgrade", PATH=dyno).stdout
    for command, path in (("devserver", desk), ("prodserver1of2", dyno)):
        with Server(study, command, SECRETS | {"PATH": path}) as server:
            session = server.create("my_design", 4, agent_seats=3, blocks=1, rounds=2)
            assert Person(session.links[0]).go_to("Earnings").element("amount").startswith("$")
            asyncio.run(stop_with_a_page_open(server, session.links[0]))
            assert "Traceback" not in server.log


async def stop_with_a_page_open(server, link):
    address = link.replace("InitializeParticipant", "seat")
    async with http_client() as client, client.ws_connect(address) as socket:
        assert (await socket.receive_json(timeout=60))["step"] > 0
        inner = server.command[1] == "devserver"
        processes = server.processes()
        processes[inner].send_signal(signal.SIGINT)
        await asyncio.to_thread(server.process.wait, 30)
    assert not any(process.is_running() for process in processes)


def test_the_readmes_first_command_starts_both_games(repository):
    if not (ROOT / ".venv").is_dir():
        pytest.skip("Run this through run.py.")
    (repository / ".venv").symlink_to(ROOT / ".venv")
    (repository / ".venv/installed").write_bytes((ROOT / ".venv/installed[test]").read_bytes())
    server = Server(repository, variables={})
    server.command = [sys.executable, "run.py", str(server.port)]
    with server:
        links = re.findall(r"http://localhost(\S+/try/\S+)", server.log)
        shown = [Person(f"http://127.0.0.1{link}").go_to("Decision").text for link in links]
    assert ["Choose a colour" in text for text in shown] == [False, True]
