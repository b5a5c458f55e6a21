"""A real server whose time passes only when the test says so.

A test of deadlines then takes no real waiting, and gives the same result on a busy machine.
"""

import os
import shutil
import socket
import sys
from pathlib import Path

from tests.support import stepped_time
from tests.support.commands import run
from tests.support.server import PATIENCE, SECRETS, Server, free_port

OWN_PROGRAMS = Path(sys.executable).parent


class SteppedServer(Server):
    usual_settings = {}  # its designs have seeds of their own

    def __init__(self, folder, designs=None, programs=OWN_PROGRAMS):
        """Make a study in `folder`, with these design files, by the coordlab in `programs`."""
        path = f"{programs}{os.pathsep}{os.environ['PATH']}"
        run(folder, "coordlab", "new", "study", PATH=path)
        study = folder / "study"
        shutil.copy(stepped_time.__file__, study)
        settings = study / "settings.py"
        first_lines = "import stepped_time\n\nstepped_time.install()\n\n"
        settings.write_text(first_lines + settings.read_text("utf-8"), "utf-8")
        for name, text in (designs or {}).items():
            (study / f"{name}.toml").write_text(text, "utf-8")
        self._control_port = free_port()
        variables = {"PATH": path, "STEPPED_TIME_PORT": str(self._control_port)}
        super().__init__(study, variables=SECRETS | variables)

    def let_pass(self, seconds):
        """Return when the server has done all that was due in the next `seconds`."""
        with socket.socket(type=socket.SOCK_DGRAM) as control:
            control.settimeout(PATIENCE)
            control.sendto(str(seconds).encode(), ("127.0.0.1", self._control_port))
            control.recv(64)
