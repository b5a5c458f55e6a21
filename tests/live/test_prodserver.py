import socket

import psutil
import requests

from tests.support.commands import run
from tests.support.server import Server, until


def processes_in(folder):
    return [
        process for process in psutil.process_iter(["cwd"]) if process.info["cwd"] == str(folder)
    ]


def test_the_log_has_no_label_and_the_worker_ends_with_the_server(own_study):
    with Server(own_study, "prodserver") as server:
        link = server.create("min_effort", 4).shared_link
        for query in ("participant_label=secret-id", "PROLIFIC_PID=secret-id"):
            assert requests.get(f"{link}?{query}", timeout=60).ok
        until(lambda: server.log.count("GET /join/") == 2)
        assert "secret-id" not in server.log
        assert len(processes_in(own_study)) == 2
        server.process.terminate()
        server.process.wait(60)
        assert processes_in(own_study) == []


def test_a_start_that_fails_leaves_no_process(own_study):
    server = Server(own_study, "prodserver")
    with socket.create_server(("127.0.0.1", server.port)):
        server.launch()
        assert server.process.wait(120) != 0
    assert "address already in use" in server.log
    assert processes_in(own_study) == []


def test_a_socket_that_breaks_as_it_closes_is_an_ordinary_goodbye(own_study):
    script = """
import asyncio, errno
from otree.main import setup
setup()
from coordlab.lab.web.front import Front

async def broken():
    raise OSError(errno.ENOTCONN, "Transport endpoint is not connected")

async def app(scope, receive, send):
    print((await receive())["type"])

asyncio.run(Front(app, False)({"type": "websocket"}, broken, None))
"""
    assert run(own_study, "python", "-c", script).stdout.split()[-1] == "websocket.disconnect"
