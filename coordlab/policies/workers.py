"""Python processes that run a call at a time, and can be stopped in the middle of one.

multiprocessing would run a user's script again in each, and leave them behind a killed server.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import IO, Any

import cloudpickle

from coordlab.policies.policy import in_background

_IDLE_SECONDS = 60
_pickling = threading.Lock()


class WorkerLost(Exception):
    """The process ended, or was ended, before it answered."""


def packed(value: Any, classes: Iterable[type] = ()) -> bytes:
    """The given classes travel whole, since the other process may not have their files."""
    modules = {sys.modules[cls.__module__] for cls in classes if cls.__module__ in sys.modules}
    with _pickling:
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            return cloudpickle.dumps(value)
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)


class Worker:
    def __init__(self) -> None:
        paths = os.pathsep.join(map(os.path.abspath, sys.path))
        self._process = subprocess.Popen(
            [sys.executable, "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": paths},
        )
        self.close = weakref.finalize(self, _end, self._process)

    def call(self, function: Callable[..., Any], *given: Any, seconds: float | None = None) -> Any:
        return self.call_packed(packed((function, *given)), seconds)

    def call_packed(self, call: bytes, seconds: float | None = None) -> Any:
        """Returns or raises what the call did."""
        try:
            failed, result = in_background(self._exchange, call).result(seconds)
        except TimeoutError:
            self.close()
            raise WorkerLost(f"gave no answer within {seconds:g} seconds") from None
        except (EOFError, OSError, pickle.UnpicklingError):
            self.close()
            raise WorkerLost(f"ended its process, with status {self._process.returncode}") from None
        if failed:
            raise result
        return result

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def _exchange(self, call: bytes) -> Any:
        assert self._process.stdin and self._process.stdout
        _send(self._process.stdin, call)
        return pickle.loads(pickle.load(self._process.stdout))


def _end(process: Any) -> None:
    process.kill()
    process.wait()
    # Closing the buffers would wait for a thread that is still reading.
    process.stdin.raw.close()
    process.stdout.raw.close()


class WorkerPool:
    """It grows by one process at a time, for as long as callers have to wait."""

    def __init__(self, warm_up: Callable[[], object]) -> None:
        """A new process makes the call `warm_up` before it is given any other."""
        self._warm_up, self._growing = warm_up, threading.Lock()
        self._idle: queue.LifoQueue[Any] = queue.LifoQueue()
        self._used_at = 0.0

    def take(self) -> Any:
        """A worker, for the caller to keep or to give back."""
        growth = None
        while True:
            self._used_at = time.monotonic()
            with suppress(queue.Empty):
                if (worker := self._idle.get(timeout=0.1)).alive:
                    return worker
            if growth and growth.done():
                growth.result()
            if self._growing.acquire(blocking=False):
                growth = in_background(self._grow)

    def give_back(self, worker: Any) -> None:
        """A stand-in for the caller's own process is taken before any real worker."""
        with self._idle.not_empty:
            self._idle.queue.append(worker)
            self._idle.queue.sort(key=lambda each: not isinstance(each, Worker))
            self._idle.not_empty.notify()

    def _grow(self) -> None:
        try:
            worker = Worker()
            worker.call(self._warm_up)
            self.give_back(worker)
        finally:
            self._growing.release()
        in_background(self._shrink, worker)

    def _shrink(self, worker: Worker) -> None:
        """End a process that nobody has needed for a while, and with it any outdated code."""
        while worker.alive:
            time.sleep(_IDLE_SECONDS / 4)
            with self._idle.mutex:
                if time.monotonic() - self._used_at > _IDLE_SECONDS and worker in self._idle.queue:
                    worker.close()


def serve() -> None:
    """A worker's own loop."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # A user's input() and print() must not meet the calls and their answers.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    calls: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    in_background(_listen, requests, calls)
    while True:
        try:
            function, *arguments = pickle.loads(calls.get())
            outcome = False, function(*arguments)
        except Exception as error:
            outcome = True, error
        _send(answers, packed(outcome))


def _listen(requests: IO[bytes], calls: queue.SimpleQueue[bytes]) -> None:
    """The pipe closes when the parent ends, however it does, and this process then ends too."""
    try:
        while True:
            calls.put(pickle.load(requests))
    finally:
        os._exit(0)


def _send(pipe: IO[bytes], message: bytes) -> None:
    pickle.dump(message, pipe)
    pipe.flush()
