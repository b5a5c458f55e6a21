import gc
import os
import time

import psutil
import pytest

from coordlab.policies.workers import Worker, WorkerLost


def closed(worker):
    worker.close()


def timed_out(worker):
    with pytest.raises(WorkerLost, match="no answer"):
        worker.call(time.sleep, 60, seconds=0.1)


def exited(worker):
    with pytest.raises(WorkerLost, match="status 3"):
        worker.call(os._exit, 3)


def forgotten_in_a_cycle(worker):
    worker.itself = worker


@pytest.mark.parametrize("ending", [closed, timed_out, exited, forgotten_in_a_cycle])
def test_a_worker_leaves_no_process_and_no_open_pipe(ending):
    worker = Worker()
    pid, pipes = worker.call(os.getpid), (worker._process.stdin, worker._process.stdout)
    ending(worker)
    del worker
    gc.collect()
    assert not psutil.pid_exists(pid)
    assert all(pipe.closed for pipe in pipes)
