"""The limits that operating systems put on a server's connections."""

import subprocess
import sys

import pytest

from coordlab import InputError
from coordlab.lab.setup import sockets

WITH_LIMITS = """
import resource, socket
from coordlab.lab.setup import sockets
resource.setrlimit(resource.RLIMIT_NOFILE, (256, 1000))
sockets.make_space_for({people})
held = [socket.socket() for _ in range(3 * {people})]
"""


def with_a_macs_limit(people):
    script = WITH_LIMITS.format(people=people)
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such limit.")
def test_a_low_limit_on_open_files_is_raised_and_a_hard_one_refuses_the_session():
    assert with_a_macs_limit(300).returncode == 0
    assert "at most 322 people" in with_a_macs_limit(330).stderr


def test_windows_refuses_a_session_that_select_cannot_hold(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    sockets.make_space_for(160)
    with pytest.raises(InputError, match=r"at most 160 people.*Linux"):
        sockets.make_space_for(161)
