"""The first release told web pages apart otherwise, and its runs and screen ids still serve."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tapwalk import api
from tests.browser.small_sites import serving
from tests.harness import settings_with
from tests.released.inputs import desk

RELEASES = sorted(Path(desk.__file__).parent.parent.glob("*/web"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.parent.name)
def site(request, tmp_path):
    """Serve the site, and return a release's run of it and the paths that are then asked for."""
    heard = {}
    with serving(desk.answer, heard=heard) as url:
        old = shutil.copytree(request.param, tmp_path / "old")
        with closing(sqlite3.connect(old / "run.db")) as db, db:
            db.execute("update run set app = ?", [url])
        yield api.read_report(old), heard


def test_from_and_diff_find_no_change_in_the_same_site(site, tmp_path):
    old, heard = site
    settings = settings_with(f"explore.learn_from={old.folder}")
    new = api.explore(old.run.app, out=tmp_path / "new", settings=settings)
    assert new.run.outcome == "complete" and {"/history", "/team"} <= heard.keys()
    assert api.diff(old.folder, new.folder).changes == []


def test_rules_hold_its_screen_ids(site, tmp_path):
    old, heard = site
    ids = {screen.name: screen.id for screen in old.screens.values()}
    rules = {
        "guard": {"deny": [{"screen": ids["About"]}]},
        "require": {"screens": [ids["Lamp flickers"], ids["Door sticks"], ids["News"]]},
    }
    new = api.explore(old.run.app, out=tmp_path / "new", settings=settings_with().updated(rules))
    assert "/about" in heard and "/team" not in heard
    assert [each.lack for each in new.requirements] == [None] * 4
