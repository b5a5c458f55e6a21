"""A real oTree server on loopback, and the experimenter who uses it."""

import os
import re
import socket
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil
import requests

from tests.support.commands import environment, rows

PASSWORD, REST_KEY = "a password for tests", "a-key-for-tests"
PATIENCE = int(os.environ.get("TEST_PATIENCE", 60))  # seconds, for anything to happen
SECRETS = {"OTREE_ADMIN_PASSWORD": PASSWORD, "OTREE_REST_KEY": REST_KEY}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def direct_client():
    """A client that looks for no proxy. It would search the environment at every request."""
    client = requests.Session()
    client.trust_env = False
    return client


def until(condition, seconds=PATIENCE):
    """The first true value of `condition()`."""
    end = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < end, "It did not happen in time."
        time.sleep(0.1)
    return value


class Server:
    # The seed draws people's seats, so a test without one would pass or fail by chance.
    usual_settings = {"seed": 1}

    def __init__(self, folder, command="devserver", variables=SECRETS):
        self.folder, self.port, self.variables = folder, free_port(), variables
        self.url = f"http://127.0.0.1:{self.port}"
        where = {"devserver": [str(self.port)], "prodserver": [f"127.0.0.1:{self.port}"]}
        self.command = ["otree", command, *where.get(command, [])]
        self.log_file = folder / f"server-{self.port}.log"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def launch(self):
        with self.log_file.open("ab") as log:
            self.process = psutil.Popen(
                self.command,
                cwd=self.folder,
                env=environment(PORT=str(self.port), **self.variables),
                stdout=log,
                stderr=subprocess.STDOUT,
            )

    def start(self):
        self.launch()
        until(self._answers, 120)

    def _answers(self):
        assert self.process.poll() is None, self.log
        with suppress(requests.ConnectionError):
            return requests.get(f"{self.url}/login", timeout=60).ok

    def processes(self):
        try:
            return [self.process, *self.process.children(recursive=True)]
        except psutil.NoSuchProcess:
            return []

    def kill(self):
        """As `kill -9` does, to the server and all that it started."""
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()
        until(self._port_is_closed)

    def _port_is_closed(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) != 0

    def restart(self):
        self.kill()
        self.start()

    @property
    def log(self):
        return self.log_file.read_text("utf-8")

    def rest(self, path, **body):
        headers = {"otree-rest-key": self.variables["OTREE_REST_KEY"]}
        return requests.post(f"{self.url}/api/{path}", json=body, headers=headers, timeout=120)

    def request_session(self, config, participants, room=None, **settings):
        return self.rest(
            "sessions",
            session_config_name=config,
            num_participants=participants,
            modified_session_config_fields=settings,
            room_name=room,
        )

    def create(self, config, participants, room=None, **settings):
        settings = self.usual_settings | settings
        created = self.request_session(config, participants, room, **settings)
        assert created.ok, created.text
        return self.session(created.json()["code"])

    def session(self, code):
        found = self.rest(f"get_session/{code}").json()
        codes = [p["code"] for p in sorted(found["participants"], key=lambda p: p["id_in_session"])]
        links = [f"{self.url}/InitializeParticipant/{code}" for code in codes]
        return Session(self, code, links, found["session_wide_url"])

    def admin(self):
        """A client that has logged in through the form."""
        client = direct_client()
        token = csrf_token(client.get(f"{self.url}/login").text)
        password = self.variables["OTREE_ADMIN_PASSWORD"]
        form = {"username": "admin", "password": password, "csrftoken": token}
        assert "/login" not in client.post(f"{self.url}/login", form).url
        client.token = token
        return client


def csrf_token(html):
    return re.search(r'name="csrftoken" value="([^"]+)"', html)[1]


@dataclass
class Session:
    server: Server
    code: str
    links: list[str]
    shared_link: str

    def __post_init__(self):
        self.admin = self.server.admin()

    def get(self, path):
        response = self.admin.get(self.server.url + path.format(code=self.code))
        assert response.ok and "/login" not in response.url, response.text
        return response.content.decode()

    def post(self, path, **form):
        form = form | {"csrftoken": self.admin.token}
        return self.admin.post(self.server.url + path.format(code=self.code), form)

    def command(self, command, seconds="", **form):
        response = self.post("/lab/{code}", command=command, seconds=seconds, **form)
        assert response.ok, response.text

    def export(self, name):
        return rows(self.get(f"/lab/{{code}}/{name}.csv"))

    def states(self):
        """Each seat's state, as the experimenter's view names it."""
        return re.findall(r'<td><span class="state" data-state="([^"]+)"', self.get("/lab/{code}"))

    def finished(self):
        """Whether every round has been played."""
        return re.search("<b>(Finished|Rounds over)", self.get("/lab/{code}")) is not None
