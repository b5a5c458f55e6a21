import gc
import os
import sys
import time

import psutil
import pytest

from coordlab.policies.workers import Worker, WorkerLost, WorkerPool
from tests.support.commands import run
from tests.support.server import until


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def closed(worker):
    worker.close()


def timed_out(worker):
    with pytest.raises(WorkerLost, match="no answer"):
        worker.call(time.sleep, 600, seconds=0.1)


def exited(worker):
    with pytest.raises(WorkerLost, match="status 3"):
        worker.call(os._exit, 3)


def forgotten_in_a_cycle(worker):
    worker.itself = worker


@pytest.mark.parametrize("ending", [closed, timed_out, exited, forgotten_in_a_cycle])
def test_a_worker_leaves_no_process(ending):
    worker = Worker()
    pid = worker.call(os.getpid)
    ending(worker)
    del worker
    gc.collect()
    until(lambda: has_ended(pid))


@pytest.mark.parametrize("ending", ["sys.exit(0)", "os._exit(0)"], ids=["usual", "as if killed"])
def test_a_script_runs_once_and_ends_with_its_busy_worker(tmp_path, ending):
    (tmp_path / "script.py").write_text(
        f"""
import os, sys, time
from coordlab.policies.policy import in_background
from coordlab.policies.workers import Worker

def hang():
    print("From the worker")
    open("hanging", "w").close()
    time.sleep(6000)

worker = Worker()
print(worker.call(os.getpid))
in_background(worker.call, hang)
while not os.path.exists("hanging"):
    time.sleep(0.01)
{ending}
"""
    )
    done = run(tmp_path, sys.executable, "script.py")
    until(lambda: has_ended(int(done.stdout)))
    assert "From the worker" in done.stderr and "Traceback" not in done.stderr


def test_a_pool_offers_this_process_first_and_never_a_dead_worker():
    pool = WorkerPool(list, use_this_process=True)
    here, other = pool.take(), pool.take()
    pid = other.call(os.getpid)
    pool.give_back(here)
    pool.give_back(other)
    assert [pool.take(), pool.take()] == [None, other]

    pool.give_back(other)
    psutil.Process(pid).kill()
    replacement = pool.take()
    assert replacement.call(os.getpid) != pid
    replacement.close()
