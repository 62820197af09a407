"""Recording in a browser. The person is a second client, with a real mouse and keyboard."""

import signal
import subprocess
from contextlib import contextmanager

import pytest
import tomli
from playwright.sync_api import sync_playwright

from tapwalk import api
from tests import sites
from tests.harness import TAPWALK, files_holding


@contextmanager
def recording(url, flow, ending=signal.SIGINT):
    port = sites.free_port()
    options = ["--set=browser.headless=true", f"--set=browser.debug_port={port}"]
    command = [*TAPWALK, "record", url, "--out", flow, *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL) as recorder:
        try:
            assert recorder.stderr.readline().startswith(b"Recording.")
            with sync_playwright() as playwright:
                (context,) = playwright.chromium.connect_over_cdp(
                    f"http://127.0.0.1:{port}"
                ).contexts
                (page,) = (page for page in context.pages if page.url.startswith("http"))
                yield page
                page.wait_for_timeout(300)
        finally:
            recorder.send_signal(ending)
        assert ending is signal.SIGKILL or b"Traceback" not in recorder.stderr.read()


def steps_of(flow):
    return tomli.loads(flow.read_text())["step"]


def wait_for_step(page, flow, do):
    for _ in range(400):
        if steps_of(flow)[-1]["do"] == do:
            return
        page.wait_for_timeout(50)
    raise AssertionError(f"no {do} step was recorded")


@pytest.mark.long
def test_a_recording_is_readable_survives_a_kill_and_plays_back(pages, tmp_path, monkeypatch):
    flow = tmp_path / "flow.toml"
    with recording(f"{pages.url}/widgets.html", flow, signal.SIGKILL) as page:
        page.on("dialog", lambda dialog: dialog.accept("teal"))
        page.click("#name")
        page.keyboard.type("Annn")
        page.keyboard.press("Backspace")
        page.keyboard.press("Control+k")
        page.keyboard.press("Tab")
        page.keyboard.type("hunter22")
        page.select_option("#size", "Large")
        page.click("text=Gift")
        for label in ("Greet", "Ask", "In shadow"):
            page.click(f"text={label}")
        page.frame_locator("iframe").get_by_text("In frame").click()
        page.goto(f"{pages.url}/second.html")
        wait_for_step(page, flow, "open")
        page.click("text=Wave")
        page.go_back()
        wait_for_step(page, flow, "back")
    assert steps_of(flow) == [
        {"do": "launch"},
        {"do": "type", "on": {"text": "Name"}, "label": "Name", "value": "Ann"},
        {"do": "key", "key": "Control+k"},
        {"do": "type", "on": {"text": "Password"}, "label": "Password", "env": "PASSWORD"},
        {"do": "dropdown", "on": {"desc": "Size"}, "label": "Size", "value": "Large"},
        {"do": "tap", "on": {"text": "Gift"}, "checked": True},
        {"do": "tap", "on": {"text": "Greet"}},
        {"do": "tap", "on": {"text": "Ask"}},
        {"do": "type", "on": {"text": "Your colour?"}, "label": "Your colour?", "value": "teal"},
        *({"do": "tap", "on": {"text": label}} for label in ("OK", "In shadow", "In frame")),
        {"do": "open", "url": "/second.html"},
        {"do": "tap", "on": {"text": "Wave"}},
        {"do": "back"},
    ]
    by_hand, pages.notes = pages.notes, []
    monkeypatch.setenv("PASSWORD", "hunter22")
    assert api.play(flow, out=tmp_path / "run").exit_status == 0
    assert pages.notes == by_hand


@pytest.mark.long
def test_dates_sliders_tags_suggestions_and_split_codes_play_as_they_were_done(
    pages, tmp_path, monkeypatch
):
    flow = tmp_path / "flow.toml"
    with recording(f"{pages.url}/fields.html", flow) as page:
        page.focus("#day")
        page.keyboard.type("05")
        page.wait_for_timeout(700)  # over half a date
        page.keyboard.type("052031")
        page.click("#volume", position={"x": 115, "y": 8})
        page.keyboard.press("ArrowLeft")
        for field, text in [("#tags", "one,two,"), ("#city", "os")]:
            page.click(field)
            page.keyboard.type(text)
        page.keyboard.press("ArrowDown")
        page.click("#suggestion")
        page.click("#boxes input")
        page.keyboard.type("918273")
        page.click("text=Show")
    assert [(step["do"], step.get("label") or step.get("key")) for step in steps_of(flow)] == [
        *(("launch", None), ("type", "Day"), ("type", "Volume")),
        *[("type", "Tags"), ("key", ",")] * 2,
        *(("type", "City"), ("key", "ArrowDown"), ("tap", None), ("type", "Code"), ("tap", None)),
    ]
    assert steps_of(flow)[-2].keys() == {"do", "on", "label", "env"}
    by_hand, pages.notes = pages.notes, []
    monkeypatch.setenv("CODE", "918273")
    assert api.play(flow, out=tmp_path / "run").exit_status == 0
    assert pages.notes == by_hand and by_hand[-1].endswith(",[one][two],918273")


@pytest.mark.long
def test_no_move_through_the_history_is_lost(pages, tmp_path):
    """Chromium often refuses to tell its history in the moment that a page arrives."""
    flow = tmp_path / "flow.toml"
    with recording(f"{pages.url}/widgets.html", flow) as page:
        for _ in range(15):
            page.goto(f"{pages.url}/second.html")
            wait_for_step(page, flow, "open")
            page.go_back()
            wait_for_step(page, flow, "back")
    assert [step["do"] for step in steps_of(flow)] == ["launch", *["open", "back"] * 15]


@pytest.mark.long
def test_text_that_cannot_be_read_is_recorded_and_played_by_sight(
    installed_sites, pages, tmp_path, monkeypatch
):
    flow = tmp_path / "flow.toml"
    with recording(f"{pages.url}/editors.html", flow) as page:
        page.wait_for_selector("button:enabled")
        places = [
            page.locator(part).bounding_box()
            for part in ("#code", "closed-box >> nth=0", "[secret]")
        ]
        for box, text in zip(places, ["total = price(7)", "hello shadow", "hunter22"], strict=True):
            page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
            page.keyboard.type(text)
            page.wait_for_timeout(900)
        page.click("text=Show")
    _, code, shadow, secret, show = steps_of(flow)
    assert (code["value"], shadow["value"], secret["env"]) == (
        "total = price(7)",
        "hello shadow",
        "PASSWORD",
    )
    assert "price" in code["vision"]["text"] and "shadow" in shadow["vision"]["text"]
    assert code["vision"]["confidence"] > 60 and "vision" not in show
    left, top, right, bottom = code["on"]["box"]
    assert abs(left - places[0]["x"]) + abs(top - places[0]["y"]) < 6
    assert (right - left, bottom - top) == (700, 120) and "hunter22" not in flow.read_text()
    by_hand, pages.notes = pages.notes, []
    monkeypatch.setenv("PASSWORD", "hunter22")
    assert api.play(flow, out=tmp_path / "run").exit_status == 0
    assert pages.notes == by_hand == ["total = price(7)", "hello shadow", "hunter22"]


def record_and_add_users(folder, names):
    """Record adding one user to the Django admin, and play that for each name."""
    flow, rows = folder / "flow.toml", folder / "users.csv"
    (folder / "first").mkdir()
    with sites.django_admin(folder / "first") as site, recording(site.url, flow) as page:
        page.keyboard.type("root")
        page.keyboard.press("Tab")
        page.keyboard.type(sites.ADMIN_PASSWORD)
        page.keyboard.press("Enter")
        page.click(".model-user a.addlink")
        for field, text in [
            ("username", "first"),
            ("password1", "sesame-77"),
            ("password2", "sesame-77"),
        ]:
            page.click(f"#id_{field}")
            page.keyboard.type(text)
        page.click("[name=_save]")
        page.wait_for_url("**/change/")
    flow.write_text(flow.read_text().replace("loop_start = 1", "loop_start = 5"))
    rows.write_text("Username,Username\n" + "".join(f"root,{name}\n" for name in names))
    with sites.django_admin(folder) as site:
        report = api.play(flow, app=site.url, csv=rows, out=folder / "run")
        return report, [
            name for (name,) in site.query("select username from auth_user order by id")
        ]


@pytest.mark.long
def test_one_recorded_user_becomes_many_in_the_django_admin(tmp_path, monkeypatch):
    monkeypatch.setenv("PASSWORD", sites.ADMIN_PASSWORD)
    names = ["ann", "zoë", "007"]
    report, users = record_and_add_users(tmp_path, names)
    assert (report.exit_status, users) == (0, ["root", *names])
    assert not files_holding(tmp_path / "run", sites.ADMIN_PASSWORD)


def test_a_code_stays_secret_however_its_boxes_are_laid_out(pages, tmp_path):
    flow = tmp_path / "flow.toml"
    with recording(f"{pages.url}/codes.html", flow) as page:
        for holder in ("#cells", "#wrapped", "#groups"):
            page.click(f"{holder} input")
            page.keyboard.type("918273")
        page.click("#stars input >> nth=3")
    _, *codes, rating = steps_of(flow)
    assert [step.keys() & {"env", "value"} for step in codes] == [{"env"}] * 3
    assert "Code quality 4" in str(rating["on"])
