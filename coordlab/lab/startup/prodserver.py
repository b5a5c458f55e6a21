"""What `otree prodserver` must not leave behind: labels in its log, and its timeout worker."""

import logging
import subprocess
from contextlib import ExitStack
from typing import Any

import otree.cli.prodserver1of2 as command
from otree.database import engine
from uvicorn.main import Server

from coordlab.lab.otree_compat.reach import Original, replace, require, wrap


def install() -> None:
    require(command, "get_addr_port", "run_asgi_server")
    wrap(command.Command, "handle", _serve_with_worker)
    logging.getLogger("uvicorn.access").addFilter(_without_query)
    # A database error would quote the values of its statement.
    replace(engine, "hide_parameters", True)


def _serve_with_worker(original: Original, _: Any, addrport: str | None = None) -> None:
    """oTree starts the worker first and never ends it, so it would outlive a refused start."""
    address, port = command.get_addr_port(addrport)
    with ExitStack() as on_exit:

        async def start_worker_too(startup: Original, server: Server, **options: Any) -> None:
            await startup(server, **options)
            worker = subprocess.Popen(["otree", "timeoutsubprocess", str(port)])
            on_exit.callback(worker.wait)
            on_exit.callback(worker.terminate)

        wrap(Server, "startup", start_worker_too)
        command.run_asgi_server(address, port)


def _without_query(record: logging.LogRecord) -> bool:
    """A link's parameters hold labels, recruitment IDs and the key that logs one in."""
    parts = record.args or ()
    record.args = tuple(part.partition("?")[0] if isinstance(part, str) else part for part in parts)
    return True
