"""The browser as a device, judged by what the server heard."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from types import SimpleNamespace

import pytest

from tapwalk import api
from tapwalk_plugins.browser.addresses import Site
from tapwalk_plugins.browser.faults import of_exception
from tests import sites
from tests.harness import Explored, files_holding, flow_file, settings_with, tapwalk


def tap(on):
    return {"do": "tap", "on": on}


def test_a_flow_operates_every_kind_of_widget(pages, tmp_path):
    flow = flow_file(
        tmp_path,
        {"do": "launch"},
        {"do": "type", "on": "Name", "value": "Zoë <b>"},
        {"do": "key", "key": "Control+k"},
        {"do": "dropdown", "on": "Size", "value": "Large"},
        tap("Gift"),
        tap({"css": "button.go"}),
        {"do": "type", "on": "Letter", "value": "Dear all"},
        tap("Ask"),
        {"do": "type", "on": "Your colour?", "value": "teal"},
        *map(tap, ["OK", "Tidy", "Cancel", "In shadow", "In frame", "Bare", "Painted word"]),
        *map(tap, ["Far below", "Get notes"]),
        {"do": "expect", "on": "Downloaded notes.txt"},
        *map(tap, ["New tab", "Wave"]),
        {"do": "back"},
        {"do": "expect", "screen": "Widgets"},
        {"do": "open", "url": "/second.html"},
        tap("Wave"),
    )
    report = api.play(flow, app=f"{pages.url}/widgets.html", out=tmp_path / "run")
    assert report.summary()["results"] == [{"row": 1, "result": "passed"}]
    assert pages.notes == [
        *("chord", "size Large", "gift true", "name Zoë <b> 0", "letter Dear all", "answer teal"),
        *("shadow", "frame", "bare", "canvas", "far", "second", "second"),
    ]
    assert "function note" in (tmp_path / "run" / "downloads" / "notes.txt").read_text()


def test_exploring_is_guarded_keeps_to_its_origin_and_resumes(pages, tmp_path):
    with sites.static() as partner:
        url = f"{pages.url}/widgets.html?partner={partner.url}/second.html"
        brief = settings_with("explore.max_actions=8", "explore.second_pass=false")
        assert api.explore(url, out=tmp_path, settings=brief).run.outcome == "budget"
        assert api.resume(tmp_path).run.outcome == "complete"
        assert not partner.requests
    assert {"shadow", "frame", "bare", "far", "second", "size Large"} <= set(pages.notes)
    assert "deleted" not in pages.notes and "/logout" not in pages.requests
    assert Explored(tmp_path).item("Partner").result == "outside the app"


def test_the_guard_reads_addresses_titles_icons_and_markup(pages, tmp_path):
    api.explore(
        f"{pages.url}/harms.html", out=tmp_path, settings=settings_with("explore.second_pass=false")
    )
    assert set(pages.notes) - {"second"} == {"folder", "pencil", "minus", "next"}
    queried = {path for path in pages.requests if path.startswith(("/notes", "/second.html?"))}
    assert queried == {"/second.html?format=json&sort=order"}


def test_routes_cards_and_faded_dialogs_are_explored_as_a_person_sees_them(pages, tmp_path):
    settings = settings_with("explore.second_pass=false", "findings.replay=false")
    report = api.explore(f"{pages.url}/views.html", out=tmp_path, settings=settings)
    routes = {screen.activity.removeprefix("/views.html") for screen in report.screens.values()}
    assert routes == {"", "#stats", "#about", "#terms", "?page=help"}
    assert set(pages.notes) == {"card", "inside", "pinned"}
    assert [finding.kind for finding in report.findings] == ["http"]


def test_a_form_is_filled_within_the_limits_that_it_declares(pages, tmp_path):
    settings = settings_with("explore.second_pass=false")
    api.explore(f"{pages.url}/limits.html", out=tmp_path, settings=settings)
    assert "saved" in pages.notes


@pytest.mark.long
def test_exceptions_5xx_answers_and_hangs_are_findings_with_flows(pages, tmp_path):
    quick = ["browser.call_timeout_s=2", "browser.load_timeout_s=2", "explore.second_pass=false"]
    report = api.explore(
        f"{pages.url}/faults.html", out=tmp_path / "run", settings=settings_with(*quick)
    )
    found = {finding.error: finding for finding in report.findings}
    assert sorted(found) == [
        "HTTP 500 Internal Server Error for GET /broken",
        "HTTP 500 Internal Server Error for GET /broken/api/*",
        "No answer for /silent",
        "The page hung on /faults.html",
        "Uncaught TypeError: Cannot read properties of undefined (reading 'length')",
    ]
    assert report.run.outcome == "complete" and "second" in pages.notes
    thrown = found[max(found)]
    again = api.play(report.folder / "findings" / f"{thrown.id}.toml", out=tmp_path / "again")
    assert [finding.id for finding in again.findings] == [thrown.id]


def test_a_page_does_not_wait_for_the_requests_of_a_closed_tab(pages, tmp_path):
    asking = f"<script>setInterval(() => fetch('{pages.url}/silent'), 5)</script>Stuck"
    (tmp_path / "stuck.html").write_text(asking)
    (tmp_path / "plain.html").write_text("Plain")
    with (
        sites.static(tmp_path) as site,
        api.open_device(api.DeviceRequest("browser", f"{site.url}/", settings_with())) as device,
    ):
        device.open("stuck.html")
        while "/silent" not in pages.requests:
            device.snapshot()
        device.stop()
        device.open("plain.html")
        assert not all(device.snapshot().is_busy for _ in range(20))


@pytest.mark.long
def test_a_profile_keeps_cookies_and_a_crashed_tab_is_a_finding(pages, tmp_path):
    from playwright.sync_api import Error, sync_playwright

    port = sites.free_port()
    settings = settings_with(f"browser.profile='{tmp_path}'", f"browser.debug_port={port}")
    request = api.DeviceRequest("browser", f"{pages.url}/second.html", settings)
    kept = []
    for _ in range(2):
        with api.open_device(request) as device, sync_playwright() as playwright:
            device.launch()
            (context,) = playwright.chromium.connect_over_cdp(f"http://127.0.0.1:{port}").contexts
            (page,) = (page for page in context.pages if "second" in page.url)
            page.wait_for_load_state()
            kept.append(page.evaluate("document.cookie"))
            page.evaluate("document.cookie = 'visit=1; max-age=999'")
            if kept[-1]:
                with page.expect_event("crash"), suppress(Error):
                    page.goto("chrome://crash")
                while device.snapshot().in_app:
                    pass
                assert [found.error for found in device.problems()] == [
                    "The tab crashed on /second.html"
                ]
                device.launch()
    assert kept == ["", "visit=1"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["http://127.0.0.1:{port}/"], "does not answer: net::ERR_CONNECTION_REFUSED"),
        (["http://127.0.0.1:{port}/", "--set=browser.program=absent"], "apt install chromium"),
        (["localhost:8000", "--device=browser"], "localhost:8000 is not a URL"),
        (["http://ann:hunter2@127.0.0.1:{port}/"], "cannot hold a name or a password"),
    ],
)
def test_bad_input_gets_one_message(tmp_path, arguments, message):
    port = sites.free_port()
    result = tapwalk(
        "explore", *(a.format(port=port) for a in arguments), "--out", tmp_path / "run"
    )
    assert result.returncode == 2 and message in result.stderr and "hunter2" not in result.stderr
    assert not (tmp_path / "run").exists()


def test_without_the_extra_the_message_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "playwright", None)
    with pytest.raises(api.InputError, match=r"pip install '.\[browser\]'"):
        api.explore("http://127.0.0.1:1/", out=tmp_path)


@pytest.mark.parametrize(
    ("url", "place"),
    [
        ("http://shop.test/orders/1042/edit?tab=2", "/orders/*/edit"),
        ("https://www.shop.test/u/3f2b8c1e-77aa-4c1d-9d55-0a1b2c3d4e5f.json", "/u/*.json"),
        ("http://shop.test/api/v2/#/lists/7", "/api/v2/#/lists/*"),
        ("http://shop.test/help#returns", "/help"),
        ("http://shop.test/index.php?q=tea&page=stats&p=3", "/index.php?page=stats"),
        ("http://shop.test.example/", None),
        ("http://shop.test:8080/", None),
        ("https://id.partner.test/login", "id.partner.test/login"),
    ],
)
def test_which_addresses_are_the_site_and_which_are_one_place(url, place):
    site = Site("http://shop.test/", ["https://*.partner.test"])
    assert (site.place_of(url) if site.holds(url) else None) == place


def test_todomvc_is_explored_to_the_end(installed_sites, tmp_path):
    with sites.static(sites.INSTALLED / "todomvc") as site:
        report = api.explore(
            f"{site.url}/", out=tmp_path, settings=settings_with("explore.second_pass=false")
        )
    places = {screen.activity for screen in report.screens.values()}
    assert report.run.outcome == "complete" and {"/#/active", "/#/completed"} <= places


def test_forms_are_known_by_their_markup_and_masks_reach_selects_links_and_ids(pages, tmp_path):
    masks = r"privacy.mask=[{id='balance'}, {pattern='\w+@\w+\.org'}]"
    settings = settings_with(masks, "explore.second_pass=false", "guard.deny=[{text='Later'}]")
    api.explore(f"{pages.url}/forms.html", out=tmp_path, settings=settings)
    run = Explored(tmp_path)
    assert run.item("Bye").reason.startswith("guarded, signing out") and run.item("Later").commits
    assert len(run.report.screens) == 3 and not files_holding(tmp_path, "66554433", "jane")


def test_a_run_outlives_playwrights_driver(pages, tmp_path):
    def kill_the_driver(progress):
        if progress.actions == 1 and not killed:
            children = subprocess.run(
                ["pgrep", "-P", str(os.getpid()), "-f", "run-driver"], capture_output=True
            )
            killed.append(max(map(int, children.stdout.split())))
            os.kill(killed[0], signal.SIGKILL)

    killed, watcher = [], api.Watcher(kill_the_driver)
    settings = settings_with("browser.call_timeout_s=1", "explore.second_pass=false")
    report = api.explore(
        f"{pages.url}/second.html", out=tmp_path, settings=settings, watcher=watcher
    )
    assert killed and report.run.outcome == "complete" and "second" in pages.notes


def test_exceptions_differ_by_their_script_and_not_by_its_hash_or_their_data():
    def fingerprint(script, order):
        stack = f"Error\n    at http://shop.test:81/js/{script}:3:9"
        return of_exception(
            SimpleNamespace(name="Error", message=f"No {order}", stack=stack)
        ).fingerprint

    assert fingerprint("cart-Bx7Kq_aZ.js", "k3j9x") == fingerprint("cart-CfghTTaa.js", "7qq2z")
    assert fingerprint("cart.js", "1") != fingerprint("menu.js", "1")
