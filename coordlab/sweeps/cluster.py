"""Runs a sweep's jobs on the engines of an ipyparallel cluster."""

import pickle
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from coordlab.errors import InputError
from coordlab.policies.workers import packed
from coordlab.sweeps.jobs import Job, JobResult, code_behind, work

RETRIES = 3  # for a job whose engine dies
PATIENCE = 60  # seconds without any engine

try:
    import ipyparallel as ipp
except ImportError:
    raise InputError(
        "A sweep on a cluster needs the package ipyparallel. Run: pip install ipyparallel"
    ) from None


@contextmanager
def connected(cluster: str | Path | ipp.Client) -> Iterator[ipp.Client]:
    """A client for a profile's name or a connection file. A caller's own client stays open."""
    if isinstance(cluster, ipp.Client):
        yield cluster
        return
    is_file = str(cluster).endswith(".json")
    if is_file and not Path(cluster).is_file():
        raise InputError(f"There is no connection file {cluster}. Is the cluster running?")
    try:
        client = ipp.Client(**{"connection_info" if is_file else "profile": str(cluster)})
    except (OSError, ValueError, KeyError) as error:
        raise InputError(
            f"The cluster {cluster} cannot be reached ({str(error).splitlines()[0]}). "
            "Start it with ipcluster start, and name its profile or its ipcontroller-client.json."
        ) from None
    try:
        yield client
    finally:
        client.close()


def on_cluster(client: ipp.Client, jobs: Iterable[Job]) -> Iterator[JobResult]:
    """The results in the order of the jobs. If an engine dies, another engine gets its job."""
    view = client.load_balanced_view()
    view.retries = RETRIES
    running: deque[ipp.AsyncResult] = deque()
    for job in jobs:
        whole = packed(job, job.simulation.classes)
        running.append(view.apply_async(_on_engine, whole, code_behind(job.simulation)))
        while len(running) > 4 * len(client.ids):
            yield _result(client, running.popleft())
    while running:
        yield _result(client, running.popleft())


def _on_engine(whole: bytes, code: str) -> JobResult | str:
    """Bad input is returned as a message, because the scheduler would retry an exception."""
    job = pickle.loads(whole)
    if code_behind(job.simulation) != code:
        return (
            "An engine runs other code than this machine, so its results could differ. "
            "Install the same versions of Python and coordlab on both."
        )
    try:
        return work(job)
    except InputError as error:
        return str(error)


def _result(client: ipp.Client, task: ipp.AsyncResult) -> JobResult:
    try:
        while not task.wait(1):
            client.wait_for_engines(1, timeout=PATIENCE, interactive=False)
        result = task.get()
    except TimeoutError:
        raise InputError(
            f"The cluster has had no engine for {PATIENCE} seconds. Start some, and run this again."
        ) from None
    except (ipp.RemoteError, ipp.error.EngineError) as error:
        raise InputError(
            f"A job failed {RETRIES + 1} times on the cluster: {str(error).splitlines()[0]}"
        ) from None
    if isinstance(result, str):
        raise InputError(result)
    return result
