"""Compiles the learners that a long job will need, in other processes, while the job goes on."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from queue import SimpleQueue

from agents.engines import NotYetCompiled, without_compiling
from coordlab.policies.workers import Worker
from coordlab.simulation.batches import worker_count

# A short piece of work that needs the same compiled code as a later, longer one.
Rehearsal = Callable[[], object]

_MOST_HELPERS = 4  # each needs about half a gigabyte


@contextmanager
def compiling_ahead(rehearsals: Mapping[str, Sequence[Rehearsal]]) -> Iterator[Callable[..., None]]:
    """`rehearsals` are by learner, in the order of use. The compiler keeps its code on disk.

    Yields a function to call with a learner's name just before it is used. That waits for whatever
    another process has begun to compile. What none has begun is left to this process.
    """
    count = min(worker_count(None, ()) - 1, _MOST_HELPERS)
    listed = [(name, each) for name, own in rehearsals.items() for each in own] if count else []
    # This process needs the first of them at once, so another process would be no quicker.
    lacking = [(name, each) for name, each in listed if _needs_compiling(each)][1:]
    if not lacking:
        yield lambda name: None
        return
    names = ", ".join(dict.fromkeys(name for name, _ in lacking))
    logging.getLogger("coordlab").warning(
        "Compiling %s for this game, on several cores. This is done only once.", names
    )
    helpers = [Worker() for _ in range(min(count, len(lacking)))]
    free: SimpleQueue[Worker] = SimpleQueue()
    for helper in helpers:
        free.put(helper)
    threads = ThreadPoolExecutor(len(helpers))
    # The helpers start from the end, and this process from the beginning.
    begun = [(name, threads.submit(_elsewhere, free, each)) for name, each in reversed(lacking)]
    try:
        yield lambda name: _await([future for own, future in begun if own == name])
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for helper in helpers:
            helper.close()


def _needs_compiling(rehearsal: Rehearsal) -> bool:
    try:
        with without_compiling():
            rehearsal()
    except NotYetCompiled:
        return True
    return False


def _elsewhere(free: SimpleQueue[Worker], rehearsal: Rehearsal) -> None:
    helper = free.get()
    try:
        helper.call(_quietly, rehearsal)
    finally:
        free.put(helper)


def _quietly(rehearsal: Rehearsal) -> None:
    logging.getLogger("coordlab").setLevel(logging.ERROR)
    rehearsal()


def _await(futures: list[Future[None]]) -> None:
    """A helper's error is not raised, since this process is about to do the same work itself."""
    wait([future for future in futures if not future.cancel()])
