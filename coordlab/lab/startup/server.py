"""Our subclass of uvicorn's server, which `otree devserver` and `otree prodserver` both start."""

import gc
import logging
import socket
import subprocess
import sys

from uvicorn.server import Server

IS_DEVSERVER = "devserver_inner" in sys.argv


class LabServer(Server):
    worker: subprocess.Popen[bytes] | None = None  # oTree's process that enforces page timeouts

    def run(self) -> None:
        # oTree builds its routes from the apps, so they can be imported only after the apps.
        from coordlab.lab.startup import application

        application.take_database()
        self.config.app = application.application(IS_DEVSERVER)
        if "--is-reload" not in sys.argv:
            print(application.welcome(self.config.host, self.config.port, IS_DEVSERVER), flush=True)
        _tidy_logs()
        # At each query, a page would otherwise wait 5 ms for the thread of an export.
        sys.setswitchinterval(0.0005)
        # At Python's default of 700 new objects, looking for garbage takes a twelfth of the time.
        gc.freeze()
        gc.set_threshold(20_000)
        try:
            super().run()
        finally:
            if self.worker:
                self.worker.terminate()
                self.worker.wait()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started and not IS_DEVSERVER:
            self.worker = subprocess.Popen(["otree", "timeoutsubprocess", str(self.config.port)])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """From Python 3.12, Ctrl-C would wait until every participant had closed their page."""
        for listener in self.servers:
            listener.close()
        for connection in list(self.server_state.connections):
            connection.shutdown()
        await super().shutdown(sockets)


def _tidy_logs() -> None:
    logging.getLogger("uvicorn.access").addFilter(_without_query)
    # A browser that goes on to the next page often closes its socket without waiting for an answer.
    sockets_log = logging.getLogger("websockets.server")
    sockets_log.addFilter(lambda record: record.msg != "closing handshake failed")


def _without_query(record: logging.LogRecord) -> bool:
    """A link's parameters can hold labels, recruitment IDs and the key that logs one in."""
    values = record.args or ()
    record.args = tuple(
        each.partition("?")[0] if isinstance(each, str) else each for each in values
    )
    return True
