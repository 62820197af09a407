"""Reading dumps, good and bad."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from tapwalk import api
from tapwalk.drive.analysis import ScreenAnalysis
from tapwalk_plugins.android.dump import BadDump, parse_dump
from tapwalk_plugins.android.windows import Scene
from tests.harness import settings_with, tapwalk
from tests.screens import button, dialog, field, listing, page, row, snapshot, status_bar

GOOD = b"<hierarchy>%s</hierarchy>" % etree.tostring(
    page(listing(row("One"), row("Two"), scrollable=True), field("Name"), button("OK"), title="T")
)


def test_every_real_dump_is_read(corpus):
    files = sorted((corpus / "dumps").glob("*.xml"))
    screens = {screen["source"]: screen for screen in tapwalk("inspect", "--json", *files).json}
    assert list(screens) == [file.name for file in files]
    assert [name for name, s in screens.items() if not s["elements"]] == [
        "empty-tree-game-landscape.xml"
    ]
    assert screens["multi-window-status-bar.xml"]["package"] == "de.vorwerk.homee.homee"
    assert (
        screens["multi-window-long-list-tablet.xml"]["package"] == "com.google.android.apps.tasks"
    )
    labels = [e["label"] for e in screens["malformed-stray-byte-chooser.xml"]["elements"]]
    assert labels[0] == "Google Now Launcher" and labels[-1] == "Always"
    discard = screens["confirm-discard-changes-appium.xml"]["elements"][1]
    assert (discard["stable_id"], discard["score"]) == ("res:android:id/button1", 100)


@pytest.mark.parametrize(
    ("dump", "kind"),
    [
        ("anr-dialog-system", "error"),
        ("lock-screen-pin", "lock"),
        ("permission-usb-systemui", "popup"),
    ],
)
def test_system_windows_are_known(corpus, dump, kind):
    front = parse_dump((corpus / "dumps" / f"{dump}.xml").read_bytes(), Scene(app="org.x")).front
    assert (front.owner, front.kind) == ("system", kind)


@given(st.permutations(range(3)))
def test_the_front_window_is_found_in_any_order(order):
    windows = [status_bar("9:41"), page(button("Behind")), dialog(button("Front"))]
    assert snapshot(*(windows[place] for place in order)).nodes[1].text == "Front"


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + GOOD,
        b"\r\n" + GOOD.replace(b"><", b">\r\n<"),
        GOOD + b"UI hierchary dumped to: /dev/tty\n",
        ("<?xml version='1.0' encoding='UTF-8'?>" + GOOD.decode()).encode("utf-16"),
    ],
)
def test_a_dump_as_people_save_it_reads_the_same(saved):
    assert parse_dump(saved, Scene()).pose == parse_dump(GOOD, Scene()).pose


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a window dump"),
        (b"ERROR: could not get idle state.", "not a window dump"),
        (b"<html><body/></html>", "not a window dump"),
        (GOOD[: len(GOOD) // 2], "line 1: cut short"),
        (b'<hierarchy>\n<node bounds="wide"/></hierarchy>', "line 2: bounds 'wide'"),
        (
            b"<hierarchy>" + b"<node>" * 230 + b"</node>" * 230 + b"</hierarchy>",
            "nested at most 200",
        ),
        (b"<hierarchy>" + b"<node/>" * 20_001 + b"</hierarchy>", "at most 20,000 nodes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_dump_is_refused_with_its_name_and_the_cause(tmp_path, content, cause):
    (tmp_path / "bad.xml").write_bytes(content)
    with pytest.raises(api.InputError, match=f"bad.xml: .*{cause}"):
        list(api.read_screens(tmp_path / "bad.xml"))


def test_entities_are_not_resolved(tmp_path):
    (tmp_path / "private").write_text("private words")
    declaration = f'<!DOCTYPE h [<!ENTITY e SYSTEM "file://{tmp_path}/private">]>'
    xml = declaration + '<hierarchy><node text="&e;" bounds="[0,0][9,9]">&e;</node></hierarchy>'
    assert "private" not in repr(parse_dump(xml.encode(), Scene()).nodes)


@given(st.integers(0, len(GOOD)), st.integers(0, 40), st.binary(max_size=8))
def test_a_damaged_dump_is_read_or_refused_and_nothing_else(start, length, junk):
    try:
        damaged = parse_dump(GOOD[:start] + junk + GOOD[start + length :], Scene())
    except BadDump:
        return
    analysis = ScreenAnalysis(damaged, settings_with())
    assert set(analysis.view.keys) <= set(analysis.candidates)
