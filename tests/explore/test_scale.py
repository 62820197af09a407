"""Only some screens are in memory at a time, and which those are makes no difference."""

import gc
import weakref

import pytest

from tapwalk import api
from tapwalk.explore.map.graph import Graph
from tapwalk.explore.map.routes import Router
from tapwalk.explore.work.checklist import Checklist
from tapwalk.store import cache
from tapwalk.store.folder import RunFolder
from tapwalk.store.records import Edge, Item, Rank, Screen, Status, View
from tests.harness import settings_with
from tools.common import town


def shrink_caches(monkeypatch, records=0):
    monkeypatch.setattr(cache, "MOST_RECORDS", records)
    monkeypatch.setattr(cache, "FEWEST_ENTRIES", 1)


@pytest.fixture
def store(tmp_path):
    folder = RunFolder(tmp_path)
    folder.create()
    with folder.open() as opened:
        yield opened


def item_on(screen, number):
    key = f"tap {number}"
    return Item(screen + key, screen, key, api.Verb.TAP, "", "", "", 0, Rank.LIKELY, number)


@pytest.mark.long
@pytest.mark.parametrize(
    ("app", "probes", "stop_at", "actions"),
    [("demo", "false", 60, 130), ("town", "true", 25, 110), ("amaze", "false", 40, 90)],
)
def test_tiny_caches_give_the_same_journal(
    explore, monkeypatch, request, tmp_path, app, probes, stop_at, actions
):
    if app == "town":
        app = town(tmp_path, 6, buttons=1)
    elif app != "demo":
        app = request.getfixturevalue("corpus") / "apps" / app

    def journal():
        run = explore(app, f"probes.enabled={probes}", f"explore.max_actions={stop_at}")
        more = [f"explore.max_actions={actions}"]
        report = api.resume(run.folder, change=lambda settings: settings.with_assignments(more))
        assert report.actions > stop_at and len(report.screens) > 4
        assert bool(report.probe_counts["done"]) == (probes == "true")
        return [line | {"t": 0} for line in run.journal]

    roomy = journal()
    shrink_caches(monkeypatch)
    assert journal() == roomy


def test_a_walk_over_a_large_map_leaves_few_records_in_memory(store, monkeypatch):
    def count_records():
        gc.collect()
        return sum(type(each) in (Item, View, Edge) for each in gc.get_objects())

    names = [f"s{number}" for number in range(200)]
    for name, onward in zip(names, [*names[1:], names[0]], strict=True):
        store.put(Screen(name, "", name, "", False, 0, 0, 0))
        items = [store.put(item_on(name, number)) for number in range(5)]
        store.put(View(name, name, "", tuple(item.key for item in items)))
        for item in items:
            store.put(Edge(name, item.key, name if item.number else onward, 1))
    store.commit()
    shrink_caches(monkeypatch, records=20)
    before = count_records()
    graph, checklist = Graph(store), Checklist(store)
    routes = Router(graph, checklist.commits).from_trail(["s0"])
    assert sum(len(checklist.pending(route.screen)) for route in routes) == 1000
    assert count_records() - before < len(names) + 50  # each has one edge that leads on


def test_a_dropped_screen_comes_back_with_its_unsaved_changes(store, monkeypatch):
    shrink_caches(monkeypatch)
    checklist = Checklist(store)
    first, second, third = (checklist.add(item_on("home", number)) for number in range(3))
    checklist.skip([first], "not now")
    checklist.reopen(first)
    checklist.update(second, status=Status.DONE, result=api.Result.NEW_SCREEN)
    twin = checklist.add(item_on("away", 1))
    assert checklist.pending("away") == [twin]
    assert checklist.pending("home") == [third, first]
    assert checklist.yield_of("home") == (1, 0)
    assert checklist.kin_results(twin) == {api.Result.NEW_SCREEN: 1}
    store.discard()
    assert Checklist(store).size == 0


def test_a_program_that_explores_in_a_loop_keeps_no_earlier_report(tmp_path):
    def explored(name):
        settings = settings_with("explore.max_actions=2")
        return api.explore(device="virtual:demo", out=tmp_path / name, settings=settings)

    first = weakref.ref(explored("first"))
    explored("second")
    assert first() is None and not gc.get_freeze_count()
