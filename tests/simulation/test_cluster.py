"""Sweeps on a real ipyparallel cluster of this machine."""

import os
from pathlib import Path

import ipyparallel as ipp
import psutil
import pytest

import coordlab

REQUEST = {"vary": {"rounds": [10, 20]}, "runs": 30, "seed": 1, "per": "decision"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IPYTHONDIR", str(folder))
        yield folder


@pytest.fixture(scope="module")
def client(folder):
    with ipp.Cluster(n=2, profile_dir=str(folder), engine_timeout=300, log_level=40) as client:
        yield client


def test_engines_write_the_same_file_as_threads(client, tmp_path):
    here, there = tmp_path / "here.csv", tmp_path / "there.csv"
    coordlab.sweep("min_effort", "pattern", out=here, **REQUEST)
    connection = next(Path(client.cluster.profile_dir).glob("security/*client.json"))
    coordlab.sweep("min_effort", "pattern", out=there, cluster=connection, **REQUEST)
    assert there.read_bytes() == here.read_bytes()


def test_an_engine_with_other_code_is_refused(client, monkeypatch):
    monkeypatch.setattr("agents.fictitious.tie_margin", lambda game: 0.0)
    with pytest.raises(coordlab.InputError, match="other code"):
        coordlab.sweep("min_effort", "fictitious", cluster=client, **REQUEST)


def test_a_job_outlives_the_engine_that_is_killed_under_it(client, tmp_path):
    victim, busy = client[client.ids[0]].apply_sync(os.getpid), tmp_path / "busy"

    class Doomed:
        """Kills one of the two engines in the middle of a job."""

        def choose(self, game, rng):
            if os.getpid() == victim and game.round == 5:
                busy.touch()
                psutil.Process(victim).kill()
            return rng.integers(1, 8)

    request = {"vary": {"rounds": [6, 7, 8, 9, 10, 11]}, "runs": 2, "seed": 1}
    table = coordlab.sweep("van_huyck", Doomed, cluster=client, **request)
    assert busy.exists()
    assert len(client.ids) == 1
    assert table.equals(coordlab.sweep("van_huyck", Doomed, **request))


def test_a_cluster_without_engines_stops_the_sweep(folder, monkeypatch):
    monkeypatch.setattr("coordlab.sweeps.cluster.PATIENCE", 1)
    empty = ipp.Cluster(profile_dir=str(folder), log_level=40)
    empty.start_controller_sync()
    try:
        with (
            empty.connect_client_sync() as client,
            pytest.raises(coordlab.InputError, match="no engine"),
        ):
            coordlab.sweep("min_effort", "random", cluster=client, **REQUEST)
    finally:
        empty.stop_cluster_sync()
