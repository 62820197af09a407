"""Runs in real Chromium, `tapwalk ui`, and who is refused."""

import json
import re
import signal
import subprocess
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tapwalk.daemon.pages.step_forms import ADDABLE
from tests.harness import TAPWALK

A_FLOW = '[[step]]\ndo = "launch"\n'


class Visitor:
    """Logs in as a browser does, and can then send what no browser would."""

    def __init__(self, url):
        self.address, self.root, self.cookie = urlsplit(url).netloc, "", ""
        self.login = self.ask(urlsplit(url).path)
        self.root = self.login.headers.get("Location", "").partition("flow?")[0]
        self.cookie = self.login.headers.get("Set-Cookie", "").partition(";")[0]

    def ask(self, path, form=None, **headers):
        own = {"Cookie": self.cookie, "Origin": f"http://{self.address}"}
        headers = {name: value for name, value in (own | headers).items() if value}
        method, body = ("GET", None) if form is None else ("POST", json.dumps(form))
        with closing(HTTPConnection(self.address, timeout=30)) as connection:
            connection.request(method, self.root + path, body, headers)
            response = connection.getresponse()
            response.text = response.read().decode(errors="replace")
            return response


@pytest.fixture
def visitor(login_url):
    return Visitor(login_url())


@pytest.fixture(scope="module")
def ended(daemon, tmp_path_factory):
    run = tmp_path_factory.mktemp("ended")
    settings = {"explore": {"max_actions": 3}}
    number = daemon.submit(run, app="org.example.orders", settings=settings)
    daemon.ended(number)
    return number, run


def test_a_run_is_started_watched_stopped_and_resumed(page, login_url, phone, flows):
    page.goto(login_url())
    expect(page.locator("#devices")).to_contain_text(f"{phone.serial} free")
    page.get_by_role("button", name="Explore").click()
    page.get_by_label("App", exact=True).fill(phone.package)
    page.get_by_text("More options").click()
    settings, start = page.get_by_label("Settings"), page.get_by_role("button", name="Start").last
    settings.fill("settle.fixed_m=100")
    start.click()
    expect(page.locator("#fault-settings")).to_contain_text("Did you mean fixed_ms")
    settings.fill("settle.fixed_ms=100")
    start.click()

    status, nodes = page.locator("[data-status]"), page.locator(".map .node")
    expect(nodes.nth(1)).to_be_attached()
    expect(status).to_have_text("running")
    expect(page.locator(".node.selected")).to_have_count(1)
    page.wait_for_function("() => document.querySelector('#screen img')?.naturalWidth")
    expect(nodes.nth(nodes.count())).to_be_attached()
    page.get_by_role("button", name="Stop").click()
    expect(status).to_have_text("stopped")

    page.get_by_role("button", name="Resume").click()
    expect(status).to_have_text("running")
    page.get_by_role("link", name="Runs").click()
    page.locator("#queue").get_by_role("button", name="Stop").click()
    expect(page.locator("#queue")).to_contain_text("Nothing is running")
    page.get_by_role("link", name="Report").first.click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Interrupted")
    page.get_by_role("link", name="Back to the job").click()
    expect(status).to_have_text("stopped")
    assert len(list(flows.glob("runs/*/run.db"))) == 1


def test_a_login_is_good_once_and_keeps_the_token_out_of_the_browser(daemon, login_url):
    url = login_url()
    first = Visitor(url)
    cookie = first.login.headers["Set-Cookie"]
    assert first.login.status == 303 and url.rpartition("/")[2] not in first.root
    assert all(part in cookie for part in ("HttpOnly", "SameSite=strict", f"Path={first.root}"))
    assert daemon.token not in url + first.root + cookie
    assert Visitor(url).login.status == 401
    assert daemon.request("GET", "/api/jobs", Authorization="", Cookie=first.cookie)[0] == 401


def test_nothing_is_served_without_the_cookie_or_to_another_origin(visitor, ended, flows):
    number, run = ended
    (flows / "a.toml").write_text(A_FLOW)
    picture = f"jobs/{number}/files/screenshots/{next(run.glob('screenshots/*')).name}"
    job = [f"jobs/{number}{part}" for part in ("", "/map", "/report")]
    for path in ["", "flows", "flow?name=a.toml", "assets/live.js", picture, *job]:
        answer = visitor.ask(path)
        assert answer.status == 200
        assert answer.headers["Cross-Origin-Resource-Policy"] == "same-origin"
        assert "frame-ancestors 'none'" in answer.headers["Content-Security-Policy"]
        assert visitor.ask(path, Cookie="").status == 401
        assert visitor.ask(path, Cookie="tapwalk=wrong").status == 401
        assert visitor.ask(path, Origin="http://127.0.0.1:1").status == 403
        assert visitor.ask(path, Origin="", **{"Sec-Fetch-Site": "same-site"}).status == 403
        assert visitor.ask(path, Host="example.org").status == 403
    assert visitor.ask(f"jobs/{number}/resume", {}, Origin="").status == 403


def test_a_page_on_another_port_gets_neither_the_cookie_nor_a_file(page, login_url):
    page.goto(login_url())
    script, cookies = f"{page.url}assets/live.js", []

    class Neighbour(BaseHTTPRequestHandler):
        def do_GET(self):
            cookies.append(self.headers["Cookie"])
            self.wfile.write(
                f"HTTP/1.0 200 OK\r\n\r\n<html><script src={script}></script>".encode()
            )

    with ThreadingHTTPServer(("127.0.0.1", 0), Neighbour) as neighbour:
        Thread(target=neighbour.serve_forever, args=[0.01]).start()
        try:
            page.goto(f"http://127.0.0.1:{neighbour.server_port}/")
            assert page.evaluate("typeof morph") == "undefined"
        finally:
            neighbour.shutdown()
    assert set(cookies) == {None}


def test_only_a_runs_own_outputs_are_served(visitor, ended, tmp_path):
    number, run = ended
    (tmp_path / "secret.jpg").write_text("secret")
    (run / "screenshots" / "link.jpg").symlink_to(tmp_path / "secret.jpg")
    (run / "screenshots" / "db.jpg").symlink_to(run / "run.db")
    (run / "notes.md").write_text("secret")
    assert visitor.ask(f"jobs/{number}/files/checklist.md").status == 200
    names = ["run.db", "run.db-wal", "notes.md", "screenshots/link.jpg", "screenshots/db.jpg"]
    for name in [*names, "screenshots/../run.db", "%2e%2e/x", f"{tmp_path}/secret.jpg", "%00"]:
        assert visitor.ask(f"jobs/{number}/files/{name}").status == 404, name


def test_the_editor_stays_inside_its_folder(visitor, flows, tmp_path):
    for name in ("outside.toml", "outside.csv", "flows/a.toml", "flows/notes.txt"):
        (tmp_path / name).write_text(A_FLOW)
    for link, target in [("link.toml", "outside.toml"), ("link.csv", "outside.csv"), ("up", "")]:
        (flows / link).symlink_to(tmp_path / target)
    (flows / "notes.toml").symlink_to(flows / "notes.txt")
    (flows / "dangling.toml").symlink_to(tmp_path / "new.toml")
    outside = ["../outside.toml", f"{tmp_path}/outside.toml", "link.toml", "up/outside.toml"]
    for name in [*outside, "notes.txt", "notes.toml", "a%00.toml", ""]:
        assert visitor.ask(f"flow?name={name}").status == 400, name
        assert visitor.ask(f"flow/changes/add?name={name}", {"kind": "back"}).status == 400
    for name in ("../new", "up/new", "dangling", "a"):
        assert visitor.ask("flows/create", {"file": name}).status == 400
    for name in ("link.csv", "../outside.csv"):
        assert visitor.ask("flow/attach?name=a.toml", {"csv": name}).status == 400
    for name in ("link.csv", "x.py"):
        assert visitor.ask(f"flow/upload?name=a.toml&file={name}", {}).status == 400
    listed = visitor.ask("flows").text + visitor.ask("flow?name=a.toml").text
    assert "a.toml" in listed and "link." not in listed and "outside." not in listed
    assert {path.read_text() for path in tmp_path.glob("*.*")} == {A_FLOW}
    assert not (tmp_path / "new.toml").exists()


def test_ui_uses_the_daemon_that_runs(daemon, flows, tmp_path):
    (flows / "a.toml").write_text(A_FLOW)
    said = daemon.command("ui", flows / "a.toml", "--no-open", "--json").json
    assert (said["flows"], said["started"]) == (str(flows), False)
    assert Visitor(said["url"]).login.headers["Location"].endswith("flow?name=a.toml")
    refused = daemon.command("ui", tmp_path / "a.toml", "--flows", flows, "--no-open")
    assert refused.returncode == 2 and "outside the flow folder" in refused.stderr


def test_ui_is_the_daemon_until_ctrl_c(phone, flows, tmp_path):
    command = [*TAPWALK, "ui", "--no-open", f"--home={tmp_path}/home", *phone.options]
    with subprocess.Popen(command, cwd=flows, stdout=subprocess.PIPE, text=True) as ui:
        try:
            assert str(flows) in Visitor(ui.stdout.readline().split()[1]).ask("flows").text
        finally:
            ui.send_signal(signal.SIGINT)
    assert ui.returncode == 0


def test_each_kind_of_step_is_added_and_saved_again_unchanged(visitor, flows):
    (flows / "a.toml").write_text("")
    typed = {"on.text": "OK", "value": "1", "key": "Enter", "url": "/a", "terms": "Yes"}
    typed |= {"flow": "b.toml", "file": "cv.pdf", "percent": "40", "direction": "up"}
    for kind in ADDABLE:
        assert visitor.ask(f"flow/dialogs/add?name=a.toml&kind={kind}").status == 200
        form = {"kind": kind, "timeout_seconds": "1", **typed}
        if "tap" in kind or kind in ("scroll_to", "conditional_click", "hover", "drag"):
            del form["value"]
        assert visitor.ask("flow/changes/add?name=a.toml", form).status == 200, kind
    text = (flows / "a.toml").read_text()
    marks = re.findall(r'"step": "([\w-]+)"', visitor.ask("flow?name=a.toml").text)
    assert len(marks) == len(ADDABLE)
    for mark in marks:
        assert visitor.ask(f"flow/dialogs/edit?name=a.toml&step={mark}").status == 200
        assert visitor.ask("flow/changes/edit?name=a.toml", {"step": mark}).status == 200
    assert (flows / "a.toml").read_text() == text


@pytest.mark.parametrize(
    ("form", "field", "message"),
    [
        ({"kind": "tap"}, "on.text", "Say what to look for"),
        ({"kind": "dropdown", "value": "a"}, "on.text", "Say what to look for"),
        ({"kind": "tap", "on.box": "9, 9, 1, 1"}, "on.box", "left, top, right, bottom"),
        ({"kind": "tap", "on.point": "1"}, "on.point", "Give 2 numbers"),
        ({"kind": "type", "value": "a", "env": "B"}, "value", "not both"),
        ({"kind": "type", "env": "no name"}, "env", "environment variable"),
        ({"kind": "key", "key": "Entr"}, "key", "Did you mean enter"),
        ({"kind": "open"}, "url", "Fill this in"),
        ({"kind": "scroll", "times": "nan"}, "times", "from 1 to 1,000"),
    ],
)
def test_a_bad_value_is_explained_by_its_field(visitor, flows, form, field, message):
    (flows / "a.toml").write_text(A_FLOW)
    assert (
        message
        in json.loads(visitor.ask("flow/changes/add?name=a.toml", form).text)["fields"][field]
    )
    assert (flows / "a.toml").read_text() == A_FLOW


def test_a_step_is_not_taken_for_its_twin_after_a_change_on_disk(visitor, flows):
    (flows / "a.toml").write_text(A_FLOW * 2)
    second = re.findall(r'"step": "([\w-]+)"', visitor.ask("flow?name=a.toml").text)[1]
    (flows / "a.toml").write_text(A_FLOW)
    assert visitor.ask("flow/changes/delete?name=a.toml", {"step": second}).status == 409
    assert (flows / "a.toml").read_text() == A_FLOW
