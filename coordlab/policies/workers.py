"""Other Python processes for a researcher's code, which may hang or end its process.

Each is a loky executor with one process, so ending one disturbs no other. Unlike multiprocessing,
loky does not run the user's script again in the new process.
"""

import os
import pickle
import re
import signal
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import TypeVar

import cloudpickle

from coordlab.policies.policy import in_background

_Result = TypeVar("_Result")

_IDLE_SECONDS = 60
# loky would replace a process whose memory has grown, and lose the agent that it holds.
_ENVIRONMENT = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}
_pickling = threading.Lock()


class WorkerLost(Exception):
    """The process ended, or was ended, before it answered."""


def packed(value: object, classes: Iterable[type] = ()) -> bytes:
    """Pickle a value with the code of these classes, in case the receiver cannot import them."""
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
        from loky import ProcessPoolExecutor

        # The process ends when this pipe closes, which it does even if this program is killed.
        listening, self._lifeline = Pipe(duplex=False)
        self._executor = ProcessPoolExecutor(
            1, initializer=_set_up, initargs=(listening,), env=_ENVIRONMENT
        )
        self._executor.submit(int)  # starts the process
        listening.close()
        # At exit loky waits for a running call, and only this private hook comes before that.
        threading._register_atexit(_close_if_there, weakref.ref(self))  # type: ignore[attr-defined]

    def call(
        self,
        function: Callable[..., _Result],
        *arguments: object,
        seconds: float | None = None,
        classes: Iterable[type] = (),
    ) -> _Result:
        """Returns or raises what the call did. `classes` are as in `packed`."""
        from loky import BrokenProcessPool

        try:
            outcome: Future[_Result] = self._executor.submit(
                _unpack_and_call, packed((function, *arguments), classes)
            )
            if not wait([outcome], seconds).done:
                self.close()
                raise WorkerLost(f"gave no answer within {seconds:g} seconds")
            return outcome.result()
        except BrokenProcessPool as broken:
            self.close()
            status = re.search(r"\((-?\d+)\)\}", str(broken))  # loky gives none on Windows
            with_status = f", with status {status[1]}" if status else ""
            raise WorkerLost(f"ended its process{with_status}") from None

    @property
    def closed(self) -> bool:
        return self._lifeline.closed

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)
        self._lifeline.close()


def _close_if_there(reference: "weakref.ref[Worker]") -> None:
    if worker := reference():
        worker.close()


class WorkerPool:
    """Workers that are free. It starts one at a time, for as long as any caller has to wait."""

    def __init__(self, warm_up: Callable[[], object], use_this_process: bool = False) -> None:
        """A new worker calls `warm_up` before anyone is given it."""
        self._warm_up, self._changed = warm_up, threading.Condition()
        self._free: list[Worker] = []
        self._this_process_is_free = use_this_process
        self._starting: Future[None] | None = None
        self._used_at = 0.0

    def take(self) -> Worker | None:
        """A worker to keep or to give back. None stands for this process, which comes first."""
        while worker := self._next_free():
            with suppress(WorkerLost):  # it may have been killed while it was free
                worker.call(int)
                return worker
        return None

    def _next_free(self) -> Worker | None:
        with self._changed:
            while not (self._this_process_is_free or self._free):
                if self._starting and self._starting.done():
                    started, self._starting = self._starting, None
                    started.result()  # raises if the worker could not start
                self._starting = self._starting or in_background(self._start_worker)
                self._changed.wait(0.1)
            self._used_at = time.monotonic()
            if self._this_process_is_free:
                self._this_process_is_free = False
                return None
            return self._free.pop()

    def give_back(self, worker: Worker | None) -> None:
        with self._changed:
            if worker is None:
                self._this_process_is_free = True
            elif not worker.closed:
                self._free.append(worker)
            self._changed.notify()

    def _start_worker(self) -> None:
        worker = Worker()
        worker.call(self._warm_up)
        self.give_back(worker)
        in_background(self._close_when_idle, worker)

    def _close_when_idle(self, worker: Worker) -> None:
        """This frees its memory, and lets a later worker load a class that has been edited."""
        while not worker.closed:
            time.sleep(_IDLE_SECONDS / 4)
            with self._changed:
                if time.monotonic() - self._used_at > _IDLE_SECONDS and worker in self._free:
                    self._free.remove(worker)
                    worker.close()


# The rest runs in a worker.


def _set_up(lifeline: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the main program
    os.dup2(2, 1)  # the main program's output may be a table, which a print() would spoil
    sys.stdout = sys.stderr
    in_background(_exit_with_main_program, lifeline)


def _exit_with_main_program(lifeline: Connection) -> None:
    with suppress(EOFError, OSError):
        lifeline.recv()
    os._exit(0)


def _unpack_and_call(call: bytes) -> object:
    function, *arguments = pickle.loads(call)
    return function(*arguments)
