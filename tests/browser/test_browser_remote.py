"""A real Playwright server and a real debugging port, judged by what the site's server heard."""

import json
import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from urllib.parse import quote

import pytest
from playwright.sync_api import sync_playwright

from tapwalk import api
from tapwalk_plugins.browser.connect import find_chromium
from tests.browser.small_sites import serving
from tests.harness import files_holding, flow_file, settings_with
from tests.sites import free_port

TOKEN, HEADER, COOKIE = "t0ken-9f31c7e2aa", "he4der-51c9", "c00kie-8f2a91d7"


@contextmanager
def listening(command, port):
    with subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL) as process:
        try:
            for _ in range(600):
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield
        finally:
            os.killpg(process.pid, signal.SIGTERM)


@pytest.fixture(scope="module")
def server():
    """Yield a port and what follows it. `--unsafe` lets the address name the system's Chromium."""
    port, options = free_port(), json.dumps({"executablePath": find_chromium(None)})
    serve = f"-m playwright run-server --unsafe --host 127.0.0.1 --port {port} --path /{TOKEN}"
    with listening([sys.executable, *serve.split()], port):
        yield "ws", port, f"/{TOKEN}?launch-options={quote(options)}"


@pytest.fixture(scope="module")
def cdp(tmp_path_factory):
    port, profile = free_port(), tmp_path_factory.mktemp("profile")
    switches = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    own = [f"--remote-debugging-port={port}", f"--user-data-dir={profile}", "about:blank"]
    with listening([find_chromium(None), *switches, *own], port):
        yield "http", port, f"/?token={TOKEN}"


class Relay:
    """Passes connections on to a port, until it is told to cut them."""

    def __init__(self, port):
        self.listener, self._ends = socket.create_server(("127.0.0.1", 0)), []
        threading.Thread(target=self._accept, args=[port], daemon=True).start()

    def cut(self):
        ends, self._ends = self._ends, []
        for end in ends:
            with suppress(OSError), end:
                end.shutdown(socket.SHUT_RDWR)

    def _accept(self, port):
        with suppress(OSError):
            while True:
                ends = [self.listener.accept()[0], socket.create_connection(("127.0.0.1", port))]
                self._ends += ends
                for pair in (ends, ends[::-1]):
                    threading.Thread(target=self._copy, args=pair, daemon=True).start()

    def _copy(self, source, sink):
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)


@pytest.fixture(params=["server", "cdp"])
def remote(request, monkeypatch):
    """Yield the setting's key, and the relay that REMOTE points at. Chromium is not on PATH."""
    scheme, port, rest = request.getfixturevalue(request.param)
    relay = Relay(port)
    monkeypatch.setenv("REMOTE", f"{scheme}://127.0.0.1:{relay.listener.getsockname()[1]}{rest}")
    monkeypatch.setenv("PATH", "")
    with relay.listener:
        yield request.param, relay
    relay.cut()


def test_a_run_is_guarded_outlasts_a_cut_connection_and_resumes(
    remote, tmp_path, monkeypatch, caplog
):
    key, relay = remote
    own, foreign, cuts, uploads = {}, {}, [], []

    def answer(path, form):
        if path == "/tea" and not cuts:
            cuts.append(relay.cut())
        if form and api.samples()[0].name in str(form):
            uploads.append(path)
        home = f"""<h1>Shop</h1><a href=/tea>Tea</a> <a href=/a>Delete account</a>
            <a href=/away>Away</a> <button onclick="window.open('{other}')">Partner</button>
            <a href=/cups target=_blank>Cups</a> <a href=/photos>Photos</a> <img src={other}logo>
            <iframe srcdoc="<img src=/framed>"></iframe>"""
        upload = """<h1>Photos</h1><form method=post enctype=multipart/form-data>
            <input type=file name=photo required><button>Add</button></form>"""
        return {"/": home, "/away": (303, other), "/photos": upload}.get(
            path, f"<h1>{path[1:]}</h1>"
        )

    monkeypatch.setenv("SITE_TOKEN", HEADER)
    caplog.set_level(logging.DEBUG)
    saved = tmp_path / "cookies.json"
    saved.write_text(json.dumps([{"name": "sid", "value": COOKIE, "domain": "127.0.0.1"}]))
    settings = settings_with(
        *(f"browser.{key}=REMOTE", f"browser.session={saved}", "browser.headers.X-Key=SITE_TOKEN"),
        *("explore.max_actions=3", "explore.second_pass=false", "settle.min_quiet_ms=1000"),
    )
    with serving(lambda *_: "", heard=foreign) as other, serving(answer, heard=own) as url:
        assert api.explore(url, out=tmp_path / "run", settings=settings).run.outcome == "budget"
        report = api.resume(tmp_path / "run")
    assert (report.run.outcome, report.findings, len(cuts)) == ("complete", [], 1)
    assert {"/tea", "/cups", "/away", "/framed"} <= own.keys() and "/a" not in own
    assert "tea" in {screen.name for screen in report.screens.values()}
    for path in ("/", "/tea", "/cups", "/framed"):
        assert (own[path]["X-Key"], own[path]["Cookie"]) == (HEADER, f"sid={COOKIE}")
    assert list(foreign) == ["/logo"] and not foreign["/logo"]["X-Key"]
    assert "/photos" in uploads
    assert not files_holding(tmp_path / "run", TOKEN) and TOKEN not in caplog.text


def test_a_download_is_kept_or_warned_of(remote, tmp_path, caplog):
    key, _ = remote
    flow = flow_file(
        tmp_path,
        {"do": "launch"},
        {"do": "tap", "on": "Notes"},
        {"do": "expect", "on": "Downloaded notes.txt"},
    )
    pages = {"/": "<h1>Home</h1><a href=/notes download=notes.txt>Notes</a>", "/notes": "Buy tea"}
    with serving(lambda path, _: pages[path]) as url:
        settings = settings_with(f"browser.{key}=REMOTE")
        report = api.play(flow, app=url, out=tmp_path / "run", settings=settings)
    assert report.summary()["outcome"] == "passed"
    kept = [path.read_text() for path in tmp_path.glob("run/downloads/*")]
    has_warned = "Downloads are not kept" in caplog.text
    assert (kept, has_warned) == ((["Buy tea"], False) if key == "server" else ([], True))


def test_other_tabs_of_the_browser_are_left_alone(cdp, monkeypatch):
    address, heard, foreign = f"http://127.0.0.1:{cdp[1]}", {}, {}
    monkeypatch.setenv("REMOTE", address)
    monkeypatch.setenv("SITE_TOKEN", HEADER)
    settings = settings_with("browser.cdp=REMOTE", "browser.headers.X-Key=SITE_TOKEN")
    page = """<script>fetch(`/had/${location.pathname.slice(1)}/${localStorage.who}`);
        localStorage.who = document.cookie = "who=" + location.pathname.slice(1)</script>"""

    def visit(device, path):
        """Return the cookie that was sent, and whether the storage was empty."""
        heard.pop(f"/had/{path}/undefined", None)
        device.open(f"/{path}")
        while device.snapshot().is_busy:
            pass
        return heard[f"/{path}"]["Cookie"], f"/had/{path}/undefined" in heard

    with (
        serving(lambda *_: "<h1>Other</h1>", heard=foreign) as other,
        serving(lambda path, _: "Home" if path == "/" else page, heard=heard) as url,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.connect_over_cdp(address)
        theirs, watcher = browser.contexts[0].new_page(), browser.new_browser_cdp_session()
        theirs.goto(f"{url}owner")
        with api.open_device(api.DeviceRequest("browser", url, settings)) as device:
            assert visit(device, "run") == (None, True)
            assert visit(device, "run") == ("who=run", False)
            device.clear_data()
            assert visit(device, "run") == (None, True)
            theirs.goto(other)
            theirs.goto(f"{url}owner")
            with theirs.expect_event("dialog") as asking:
                theirs.evaluate("setTimeout(() => window.answer = confirm('Sure?'))")
            visit(device, "run")
            asking.value.accept()
        assert theirs.evaluate("window.answer") is True
        assert watcher.send("Target.getBrowserContexts")["browserContextIds"] == []
    assert (heard["/owner"]["Cookie"], heard["/owner"]["X-Key"]) == ("who=owner", None)
    assert "/had/owner/who=owner" in heard and "/" in foreign


@pytest.mark.parametrize(
    ("assignments", "address", "cause"),
    [
        ([f"browser.cdp=http://127.0.0.1/{TOKEN}"], "", "name of an environment variable"),
        (["browser.cdp=REMOTE"], "", "REMOTE is not set"),
        (["browser.cdp=REMOTE"], f"127.0.0.1/{TOKEN}", "must hold an address"),
        (["browser.cdp=REMOTE", "browser.server=REMOTE"], "", "not both"),
        (["browser.cdp=REMOTE", "browser.profile=kept"], "", "cannot keep a profile"),
        (["browser.cdp=REMOTE", "browser.sandbox=false"], "", "browser.sandbox is for"),
        (["browser.cdp=REMOTE"], f"http://127.0.0.1:{{closed}}/{TOKEN}", "ECONNREFUSED"),
        (["browser.server=REMOTE"], f"ws://127.0.0.1:{{server}}/{TOKEN}-old", r"HTTP 4\d\d"),
    ],
)
def test_a_refusal_does_not_quote_the_address(
    server, monkeypatch, caplog, assignments, address, cause
):
    monkeypatch.setenv("REMOTE", address.format(closed=free_port(), server=server[1]))
    caplog.set_level(logging.DEBUG)
    with pytest.raises(api.InputError, match=cause) as refusal:
        request = api.DeviceRequest("browser", "http://127.0.0.1:1/", settings_with(*assignments))
        with api.open_device(request):
            pass
    assert TOKEN not in f"{refusal.value} {caplog.text}"
