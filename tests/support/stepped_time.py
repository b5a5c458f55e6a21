"""Makes time stand still in a server, and pass only when a test asks. See `stepped_server.py`.

This file is copied into a test's study, whose settings.py calls `install`. It changes Python's own
clocks and knows nothing of coordlab, so it works with any release.
"""

import os
import selectors
import socket
import sys
import threading
import time

STEP = 0.25  # seconds that pass at once, whenever the server has nothing left to do

_passed = 0.0


class _SteppingSelector(selectors.DefaultSelector):
    """The event loop calls `select` to wait for its next timer, and here time passes instead."""

    control, asker, target = None, None, 0.0

    def select(self, timeout=None):
        global _passed
        if threading.current_thread() is not threading.main_thread():
            return super().select(timeout)  # oTree runs short loops of its own in other threads
        if self.control is None:
            self.control = socket.socket(type=socket.SOCK_DGRAM)
            self.control.bind(("127.0.0.1", int(os.environ["STEPPED_TIME_PORT"])))
            self.register(self.control, selectors.EVENT_READ)
        events = super().select(0 if self.asker else timeout)
        if any(key.fileobj is self.control for key, _ in events):
            seconds, self.asker = self.control.recvfrom(64)
            self.target = _passed + float(seconds)
        elif self.asker and not events and timeout != 0:
            if _passed < self.target:
                _passed += STEP
            else:
                self.control.sendto(b"done", self.asker)
                self.asker = None
        return [(key, mask) for key, mask in events if key.fileobj is not self.control]


def install():
    if "devserver_inner" not in sys.argv:  # the process that serves, and not the one that starts it
        return
    began = time.time()
    time.time = lambda: began + _passed
    time.monotonic = time.perf_counter = lambda: _passed
    selectors.DefaultSelector = _SteppingSelector
