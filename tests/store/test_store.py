"""run.db, and the checklist over it, whose tests are those that the specification names."""

import pickle
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import fields, replace

import pytest
from sqlite_utils import Database

from tapwalk import api
from tapwalk.explore.work.checklist import Checklist
from tapwalk.report import markdown
from tapwalk.report.graph import graph_dot
from tapwalk.report.html import report_parts
from tapwalk.report.reader import report_of
from tapwalk.store import records
from tapwalk.store.database import StoreError
from tapwalk.store.folder import RunFolder
from tapwalk.store.migrations import migrations
from tapwalk.store.records import DeviceRecord, Edge, Item, Rank, Run, Screen, Status, View
from tapwalk.store.table_copy import TableCopy


@pytest.fixture
def folder(tmp_path):
    folder = RunFolder(tmp_path)
    folder.create(Run("com.example", "1", 0, {}), DeviceRecord(1, "serial", "Model", "Android 14"))
    return folder


@pytest.fixture
def store(folder):
    with folder.open() as opened:
        yield opened


@pytest.fixture
def checklist(store):
    return Checklist(store)


def add_screen(store, checklist, name, *labels):
    store.put(Screen(name, "", name, "", False, 0, 0, 0))
    return [
        checklist.add(
            Item(f"{name}{n}", name, label, api.Verb.TAP, label, "Button", "", 0, Rank.LIKELY, n)
        )
        for n, label in enumerate(labels)
    ]


def exported(store, folder):
    store.commit()
    return markdown.checklist(report_of(store, folder))


def test_initialize_checklist(store, folder):
    text = exported(store, folder)
    assert text.startswith("# Exploration Checklist: com.example\n\n**Started:** ")
    assert "**Total Screens:** 0\n**Total Elements:** 0\n" in text


def test_add_screen(store, checklist):
    items = add_screen(store, checklist, "home", "A", "B")
    assert (checklist.pending("home"), checklist.counts) == (items, {"pending": 2})


def test_mark_elements_completed(store, checklist):
    first, second = add_screen(store, checklist, "home", "A", "B")
    checklist.update(first, status=Status.DONE)
    assert (checklist.pending("home"), checklist.counts) == ([second], {"pending": 1, "done": 1})


def test_multi_screen_tracking(store, checklist):
    (first,) = add_screen(store, checklist, "home", "OK")
    add_screen(store, checklist, "chat", "OK")
    checklist.update(first, status=Status.DONE)
    store.commit()
    assert checklist.screens_with_work() == Checklist(store).screens_with_work() == ["chat"]


def test_export_to_markdown(store, folder, checklist):
    first, _ = add_screen(store, checklist, "home", "Open Chat", "Calendar")
    checklist.update(first, status=Status.DONE)
    assert exported(store, folder).endswith(
        "## Screen: home (home...)\n**Progress:** 1/2 (50%)\n\n"
        "### ✅ Completed (1)\n- [x] Open Chat (Button) - UUID: home0...\n\n"
        "### ⏳ Pending (1)\n- [ ] Calendar (Button) - UUID: home1... - not tried yet\n"
    )


def test_clear_checklist(store, checklist):
    for item in add_screen(store, checklist, "home", "A"):
        store.commit()
        store.remove(item)
    store.commit()
    assert Checklist(store).size == 0


def test_mark_non_existent_element(store, checklist):
    add_screen(store, checklist, "home", "A")
    assert (checklist.find("home", "B"), checklist.find("away", "A")) == (None, None)
    assert checklist.counts == {"pending": 1}


def test_progress_rounding():
    assert [markdown.percent(*p) for p in [(1, 3), (2, 3), (999, 1000), (3, 3)]] == [
        33,
        66,
        99,
        100,
    ]


def test_text_from_an_app_stays_text(store, folder, checklist):
    hostile = '<img src=x> ![a](http://b) "]; evil [\\'
    add_screen(store, checklist, "home", hostile)
    for record in (View("v", "home", "", ()), Edge("v", f"tap {hostile}", "", 1, hostile)):
        store.put(record)
    line = exported(store, folder).splitlines()[-1]
    assert '&lt;img src=x&gt; !\\[a\\](http\\://b) "\\]; evil \\[\\\\' in line
    assert '"<img src=x> ![a](http://b) \\"]; evil [\\\\"' in graph_dot(report_of(store, folder))


def test_the_schema_matches_the_records(store):
    for kind in records.Record.__subclasses__():
        columns = [row[1] for row in store.query(f"pragma table_info({kind.table})")]
        assert set(columns) == {field.name for field in fields(kind)}


def test_a_step_is_saved_whole_or_not_at_all(store):
    store.put(View("fine", "home", "", ()))
    store.put(View("broken", None, "", ()))
    with pytest.raises(StoreError):
        store.commit()
    assert list(store.select(View)) == []


def test_what_is_flushed_is_seen_only_by_its_own_store_until_the_commit(store, folder):
    view = store.put(View("v", "home", "", ()))
    store.flush(View)
    with folder.open() as reader:
        assert (list(store.select(View)), list(reader.select(View))) == ([view], [])
        store.commit()
        assert list(reader.select(View)) == [view]


def test_the_rest_of_a_step_is_not_saved_once_a_flushed_part_is_lost(store):
    store.put(Edge("v", "tap", "v"))
    store.flush(Edge)
    store.put(View("v", None, "", ()))
    with pytest.raises(StoreError):
        store.flush(View)
    store.put(View("v", "home", "", ()))
    with pytest.raises(StoreError):
        store.commit()
    assert [*store.select(View), *store.select(Edge)] == []


def test_a_report_keeps_its_items_as_they_were_read(folder):
    with folder.open() as store:
        checklist = Checklist(store)
        first, second = add_screen(store, checklist, "home", "A", "B")
        store.commit()
        report = report_of(store, folder)
        checklist.update(first, status=Status.DONE)
        store.commit()
    folder.database.unlink()
    for each in (report, pickle.loads(pickle.dumps(report))):
        assert each.items == {"home0": first, "home1": second}
        assert list(each.items.values()) == [first, second]
        assert (each.items.get("away"), each.counts) == (None, {"pending": 2})


def test_a_page_is_of_one_moment_of_a_run_that_goes_on(store, folder):
    for source, name in [("", "a"), ("a", "b"), ("b", "c")]:
        store.put(Screen(name, "", name, "", False, 0, 0, 0))
        store.put(View(name, name, "", ("tap back", "tap on")))
        store.put(Edge(source, "tap on" if source else "launch", name, 1))
    store.commit()
    parts = []
    for number, part in enumerate(report_parts(report_of(store, folder), files="")):
        parts.append(part)
        store.put(View(f"late{number}", "a", "", ()))
        store.put(Edge("b", "tap back", f"late{number}", 1))
        store.put(Edge("a", "tap back", f"late{number}", 1))
        store.commit()
    assert "".join(parts).count('<ol class="way"') == 3


def test_a_newer_or_damaged_database_is_refused_untouched(folder):
    with closing(sqlite3.connect(folder.database)) as db, db:
        db.execute("insert into _sqlite_migrations (migration_set, name) values ('run', 'future')")
    for content, cause in [
        (folder.database.read_bytes(), "newer tapwalk"),
        (b"junk" * 99, "damaged"),
    ]:
        folder.database.write_bytes(content)
        with pytest.raises(api.InputError, match=cause):
            api.resume(folder.path)
        assert folder.database.read_bytes() == content


def test_two_processes_cannot_own_one_run(folder):
    with folder.owned():
        assert api.read_report(folder.path).run.outcome == "running"
        with pytest.raises(api.InputError, match="Another tapwalk"):
            api.resume(folder.path)
    assert api.read_report(folder.path).run.outcome == "interrupted"


def test_a_run_in_the_first_format_opens_whole(tmp_path):
    with closing(Database(tmp_path / "run.db")) as db:
        migrations.apply(db, stop_before="add_flows")
        db.executescript("""
            insert into run values (1, 'org.example', '1', 0, '{}', 'complete', '', 1, 0, 0);
            insert into devices values (1, 'serial', 'Pixel', 'Android 9', '', '', '[]', '{}');
            insert into screens values ('s', 'f', 'Home', '', 0, 0, 0, 1, 0, 0);
            insert into items values ('i', 's', 'k', 'tap', 'Sum', 'Button', '', 0, 0, 0, '', 0, 0,
                '', '[]', 'done', '', null, 1, 0, 2, 'crash', '', 0);
            insert into findings values ('f1', 'crash', 'Error', 'at', 's', '["i"]', '[2]');
        """)
    (finding,) = api.read_report(tmp_path).summary()["findings"]
    assert (finding["steps"], finding["flow"]) == (
        ("Launch org.example", 'On Home, tap "Sum"'),
        None,
    )


def test_a_tables_copy_is_read_like_the_dict_that_it_replaced():
    made = {name: records.Creation(name, "home", "key", name) for name in "ba"}
    table = TableCopy.of(records.Creation, made.values())
    assert table == table.copy() == table | {} == {} | table == made
    assert (list(reversed(table)), next(reversed(table.values()))) == (["a", "b"], made["a"])
    assert list(reversed(table.items())) == list(reversed(made.items()))
    assert (next(reversed(table.keys())), repr(table)) == ("a", repr(made))
    assert made["a"] not in table and table.get(None) is None


def test_a_report_takes_a_dict_of_items(explore):
    report = explore("herbs", "explore.max_actions=5").report
    assert report.items
    assert replace(report, items=dict(report.items)).summary() == report.summary()


def test_reading_a_copy_can_be_left_unfinished():
    table = TableCopy.of(records.Creation, [records.Creation(n, "", "", n) for n in "abc"])
    ids = iter(table)
    assert next(ids) == "a"
    table._store.close()  # as at the end of a script
    ids.close()


def test_a_large_table_is_copied_although_the_disk_is_full():
    script = """
import resource, signal
from pathlib import Path
from tapwalk.store.database import Store
from tapwalk.store.records import Creation

signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, -1))
store = Store(Path(":memory:"), create=True)
for number in range(3000):
    store.put(Creation(str(number), "", "", "x" * 1000))
store.commit()
print(len(list(store.copy_of(Creation).select(Creation))))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "3000\n"
