"""A real scheduler and two worker processes on loopback. They run in another folder than the client."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from distributed import Client
from support import ALL_LISTS, rows, run

import recdb
from recdb.building import blocks
from recdb.workers import cluster as clusters

DASK = shutil.which("dask", path=Path(sys.executable).parent)


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self._stack, file = folder, stack, folder / "scheduler.json"
        options = "--host", "127.0.0.1", "--port", "0", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        self.scheduler = stack.enter_context(self._process("scheduler", *options, "--scheduler-file", file))
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = stack.enter_context(Client(self.address, set_as_default=False))

    def add_workers(self, count, **environment):
        expected = len(self.client.nthreads()) + count
        options = "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard", "--local-directory", "."
        options += "--dashboard-address", "127.0.0.1:0"
        workers = [
            self._stack.enter_context(self._process("worker", self.address, *options, **environment))
            for _ in range(count)
        ]
        self.client.wait_for_workers(expected, timeout=60)
        return workers

    def remove(self, worker):
        expected = len(self.client.nthreads()) - 1
        worker.kill()
        wait_until(lambda: len(self.client.nthreads()) == expected)

    @contextmanager
    def _process(self, *arguments, **environment):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([DASK, *arguments], cwd=self.folder, env=os.environ | environment, **quiet) as process:
            try:
                yield process
            finally:
                process.kill()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        started = Cluster(tmp_path_factory.mktemp("cluster"), stack)
        started.workers = started.add_workers(2)
        yield started


def test_the_command_gives_the_local_lists(cluster, mpd, built):
    run("load", mpd, "--method", "paper", "--scheduler", cluster.address)
    assert rows(ALL_LISTS) == rows(ALL_LISTS, built)
    for table in ("tracks", "playlist_tracks", "title_tokens"):
        assert rows(f"FROM {table}") == rows(f"FROM {table}", built)
    assert not list(cluster.folder.rglob("*.bin"))


def test_bad_files_are_named(cluster):
    Path("cut.json").write_text('{"playlists": [')
    with pytest.raises(recdb.RecdbError, match=r"cut\.json: it is cut off"):
        recdb.load("cut.json", scheduler=cluster.address)


def test_a_killed_worker_changes_no_list_and_each_file_is_sent_once(cluster, learned, monkeypatch):
    write, on_workers, sent, replaced = blocks.write_table, clusters.Cluster._on_workers, [], []

    def replace_a_worker(table, path):
        write(table, path)
        if path.parent.name == "lists" and not replaced:
            replaced.append(cluster.remove(cluster.workers.pop(0)))
            cluster.workers += cluster.add_workers(1)

    def record(self, function, *arguments, **options):
        if function.__name__ == "receive":
            sent.extend((worker, *arguments[1:3]) for worker in options["workers"])
        return on_workers(self, function, *arguments, **options)

    monkeypatch.setattr(blocks, "PLAYLISTS_PER_BLOCK", 64)
    monkeypatch.setattr(blocks, "write_table", replace_a_worker)
    monkeypatch.setattr(clusters.Cluster, "_on_workers", record)
    recdb.load(learned.parent / "mpd")
    recdb.build(scheduler=cluster.address)
    assert rows(ALL_LISTS) == rows(ALL_LISTS, learned)
    assert len(sent) == len(set(sent)) and len({worker for worker, *_ in sent}) == 3


def test_tuning(cluster, learned):
    shutil.copy(learned, ".")
    assert recdb.tune(minutes=0.15, scheduler=cluster.address).trials > 0


def test_a_worker_with_another_version_is_refused(cluster, db):
    Path("recdb-0.0.1.dist-info").mkdir()
    Path("recdb-0.0.1.dist-info/METADATA").write_text("Metadata-Version: 2.1\nName: recdb\nVersion: 0.0.1\n")
    [other] = cluster.add_workers(1, PYTHONPATH=str(Path.cwd()))
    try:
        with pytest.raises(recdb.RecdbError, match=r"The worker tcp://127\.0\.0\.1:\d+ has recdb 0\.0\.1"):
            recdb.build(method="cf_track", scheduler=cluster.address)
    finally:
        cluster.remove(other)


def test_registered_models_stay_in_their_process(cluster, db):
    recdb.register_model("mine", lambda query, training: {})
    try:
        with pytest.raises(recdb.RecdbError, match="only in this process"):
            recdb.build(scheduler=cluster.address)
    finally:
        recdb.unregister_model("mine")


def test_an_unreachable_scheduler(mpd, monkeypatch):
    monkeypatch.setattr(clusters, "CONNECT_SECONDS", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(recdb.RecdbError, match="No Dask scheduler answers"):
            recdb.load(mpd, scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
    assert not Path("recdb.duckdb").exists()


def test_no_workers_and_then_no_scheduler(db, tmp_path, monkeypatch):
    monkeypatch.setattr(clusters, "CONNECT_SECONDS", 1)
    with ExitStack() as stack:
        own, write = Cluster(tmp_path, stack), blocks.write_table
        with pytest.raises(recdb.RecdbError, match="has no workers"):
            recdb.build(method="cf_track", scheduler=own.address)
        own.add_workers(1)
        own.client.close()
        monkeypatch.setattr(blocks, "write_table", lambda *block: (write(*block), own.scheduler.kill()))
        with pytest.raises(recdb.RecdbError, match="is gone"):
            recdb.build(scheduler=own.address)
    monkeypatch.undo()
    assert recdb.build(db).changed
