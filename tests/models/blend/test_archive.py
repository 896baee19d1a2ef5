"""A store too large for one process, played by a small one with small limits."""

import os

import pytest

import footfall
from footfall.models import training
from footfall.models.blend import archive, learning
from footfall.runtime.workers import Cluster, Threads
from footfall.store import parts
from tests.shops import simulated


@pytest.fixture
def store(cli, tmp_path, monkeypatch):
    log, shop, _ = simulated().write(tmp_path)
    assert cli("sessions", log, "--shop", shop, "-o", f"{tmp_path}/store/").code == 0
    monkeypatch.setattr(training, "RECENT_EVENTS", 1000)
    monkeypatch.setattr(footfall.Blend, "latest_events", 2000)
    monkeypatch.setattr(parts, "EVENTS_PER_PART", 1000)
    monkeypatch.setattr(archive, "MEETINGS_PER_RANGE", 2000)
    monkeypatch.setattr(learning, "_SLICE", 0.2)
    return tmp_path / "store"


def saved(model, folder):
    model.save(folder.with_name("m"))
    return folder.with_name("m").read_bytes()


@pytest.mark.parametrize("goal", ["basket", "next"])
def test_an_archive_gives_the_same_model(store, goal):
    prepared = footfall.Blend(goal=goal).prepare(store, None, Threads(2))
    assert len(prepared.archive.parts) > 1 and prepared.n_sessions < 600

    models = (footfall.train(source, simulated().catalog, goal=goal) for source in (store, footfall.read_store(store)))
    assert len({saved(model, store) for model in models}) == 1


def test_also_on_a_cluster_that_loses_a_worker(store):
    from distributed import Client, LocalCluster

    model, options = footfall.Blend(), {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster, set_as_default=False) as client:
        workers = Cluster(client)
        prepared = model.prepare(store, simulated().catalog, workers)
        [holder, *_] = client.who_has([prepared.archive.parts[0].future]).popitem()[1]
        os.kill(client.run(os.getpid)[holder], 9)
        model.fit_prepared(prepared, workers)
    assert saved(model, store) == saved(footfall.train(footfall.read_store(store), simulated().catalog), store)


def test_a_store_that_is_updated_while_it_is_read_is_read_again(store, monkeypatch):
    split, updates = parts.split_store, []

    def split_then_update(*arguments):
        found = split(*arguments)
        if not updates:
            log, shop = store.with_name("access.log"), store.with_name("shop.toml")
            updates.append(footfall.update_store(store, log, shop, keep="5d"))
        return found

    monkeypatch.setattr(parts, "split_store", split_then_update)
    before = len(footfall.read_store(store))
    assert footfall.Blend().prepare(store, None, Threads(1)).totals.sessions == updates[0].sessions < before
