"""A site that is down loses no page, and a page that is broken by itself is a finding."""

import time
from collections import defaultdict

import pytest

from tapwalk import api
from tests.browser.unsteady_site import UnsteadySite, bad_gateway, never_answer, reset, send
from tests.harness import flow_file, settings_with

SHOW_STOCK = "fetch('/stock').then(r => r.json()).then(to => location = to)"
ASK_ANEW = "fetch('/' + Math.random().toString(36).replace(/[0-9.]/g, '')).catch(() => {})"
SHOP = {
    "/": f'<h1>Shop</h1><a href=/tea>Tea</a> <button onclick="{SHOW_STOCK}">Stock</button>',
    "/tea": "<h1>Tea</h1><a href=/green>Green</a>",
    "/green": "<h1>Green</h1>",
    "/stock": '"/shelf"',
    "/shelf": "<h1>Shelf</h1>",
}
SCREENS = {"Shop", "Tea", "Green", "Shelf"}


def quick(*assignments):
    return settings_with("explore.second_pass=false", "browser.load_timeout_s=2", *assignments)


def names_in(report):
    return {screen.name for screen in report.screens.values()}


def fail_at(site, troubles):
    """Take the whole site down when one of these paths is first asked for."""

    def on_request(request):
        if trouble := troubles.pop(request.path, None):
            site.trouble = trouble

    site.on_request = on_request


def refuse(request):
    request.server.site.refuse()
    reset(request)


def back_once_awaited(site):
    return api.Watcher(lambda progress: "waiting" in progress.screen and site.come_back())


def lose_database(request):
    send(request, "<h1>Error</h1>", 500)


def fail_once(request):
    request.server.site.trouble = None
    bad_gateway(request)


@pytest.mark.long
@pytest.mark.parametrize(
    "troubles",
    [
        {"/tea": refuse, "/green": bad_gateway, "/stock": reset, "/shelf": fail_once},
        {"/tea": never_answer, "/stock": never_answer, "/green": lose_database},
    ],
    ids=["down", "silent"],
)
def test_a_site_that_is_down_for_a_while_loses_no_page(tmp_path, troubles):
    with UnsteadySite(SHOP) as site:
        fail_at(site, left := dict(troubles))
        watcher = back_once_awaited(site)
        report = api.explore(site.url, out=tmp_path, settings=quick(), watcher=watcher)
    assert not left and set(site.served) == set(SHOP)
    assert (report.run.outcome, names_in(report), report.findings) == ("complete", SCREENS, [])


@pytest.mark.long
def test_a_site_that_stays_down_interrupts_the_run_which_resumes(tmp_path):
    with UnsteadySite(SHOP) as site:
        fail_at(site, {"/tea": refuse})
        report = api.explore(site.url, out=tmp_path, settings=quick("recovery.outage_s=0.5"))
        assert (report.run.outcome, report.exit_status) == ("interrupted", 3)
        assert f"{site.url} does not answer: net::ERR_CONNECTION_REFUSED" in report.run.why
        site.come_back()
        report = api.resume(tmp_path)
    assert (report.run.outcome, names_in(report), report.findings) == ("complete", SCREENS, [])


def test_a_row_does_not_pass_if_the_site_goes_down_for_good(tmp_path):
    form = {"/": "<h1>Note</h1><form method=post action=/save><button>Save</button></form>"}
    flow = flow_file(tmp_path, {"do": "launch"}, {"do": "tap", "on": "Save"})
    with UnsteadySite(form) as site:
        fail_at(site, {"/save": refuse})
        settings = quick("recovery.outage_s=0.5")
        report = api.play(flow, app=site.url, out=tmp_path / "run", settings=settings)
    assert site.asked.count("/save") == 1 and report.exit_status == 3
    assert report.summary()["rows"]["passed"] == 0


def test_a_row_does_not_pass_if_the_site_comes_back_without_its_form(tmp_path):
    form = "<form method=post action=/save><input placeholder=Note><button>Save</button></form>"
    typing = {"do": "type", "on": "Note", "label": "Note"}
    flow = flow_file(tmp_path, {"do": "launch"}, typing, {"do": "tap", "on": "Save"})
    (rows := tmp_path / "rows.csv").write_text("Note\ntea\nmilk\n")
    with UnsteadySite({"/": form, "/save": "<h1>Saved</h1>"}) as site:

        def on_request(request):
            if site.trouble and request.path == "/":  # it is down for one check, and then back
                site.trouble = fail_once
            elif site.asked.count("/save") == 1 and request.path == "/save":
                site.trouble = bad_gateway

        site.on_request = on_request
        report = api.play(flow, csv=rows, app=site.url, out=tmp_path / "run", settings=quick())
    assert [row["result"] for row in report.summary()["results"]] == ["uncertain", "passed"]
    assert site.asked.count("/save") == 2 and report.exit_status == 1


def redirect(to):
    return lambda request: send(request, "", 302, Location=to)


def cut_off(request):
    attached = {"Content_Disposition": "attachment; filename=ledger.csv"}
    send(request, "a,b\n" * 500, Content_Length=90_000, Content_Type="text/csv", **attached)


@pytest.mark.long
def test_pages_that_fail_on_a_working_site_are_findings(tmp_path):
    pages = {
        "/drops": reset,
        "/busy": lambda request: send(request, "<h1>Busy</h1>", 503),
        "/ping": redirect("/pong"),
        "/script": "<script>setTimeout(() => { location = '/script?' + Date.now() }, 90)</script>",
        "/meta": "<meta http-equiv=refresh content='0; url=/meta'><h1>Moved</h1>",
        "/export": cut_off,
        "/live": f"<h1>Live</h1><script>setInterval(() => {ASK_ANEW}, 50)</script>",
        "/moved": "<script>location.replace('/hop')</script>",
    }
    links = " ".join(f"<p><a href={path}>{path[1:].title()} page</a></p>" for path in pages)
    pages |= {
        "/": f"<h1>Home</h1>{links}",
        "/pong": redirect("/ping"),
        "/hop": "<meta http-equiv=refresh content='0; url=/board'>",
        "/board": "<meta http-equiv=refresh content=1><h1>Board</h1>",
    }
    with UnsteadySite(defaultdict(lambda: reset, pages)) as site:
        report = api.explore(site.url, out=tmp_path, settings=quick("browser.load_timeout_s=9"))
    assert sorted(finding.error for finding in report.findings) == [
        "Endless redirects at /meta",
        "Endless redirects at /ping",
        "Endless redirects at /script",
        "HTTP 503 Service Unavailable for GET /busy",
        "The connection failed for GET /drops",
        "The download of ledger.csv was cut off",
    ]
    assert report.run.outcome == "complete" and {"Board", "Live"} <= names_in(report)
    assert not list(tmp_path.glob("downloads/*"))
    log = (tmp_path / "tapwalk.log").read_text().splitlines()
    assert any("WARNING" in line and "ledger.csv" in line for line in log)


def test_a_tab_is_closed_even_while_it_redirects():
    with (
        UnsteadySite(
            {"/": "<h1>Home</h1>", "/again": "<meta http-equiv=refresh content=0>"}
        ) as site,
        api.open_device(api.DeviceRequest("browser", site.url, quick())) as device,
    ):
        for _ in range(5):  # Chromium forgets about every second request to close such a tab
            device.open("/again")
            time.sleep(0.2)
            device.stop()
        for _ in range(30):
            site.asked.clear()
            time.sleep(0.5)
            if not site.asked:
                break
        assert not site.asked


def test_a_download_that_does_not_end_is_named_and_not_kept(tmp_path):
    def stall(request):
        cut_off(request)
        never_answer(request)

    with UnsteadySite({"/": "<h1>Home</h1><a href=/export>Ledger</a>", "/export": stall}) as site:
        api.explore(site.url, out=tmp_path, settings=quick())
    assert "The download of ledger.csv had not ended" in (tmp_path / "report.html").read_text()
    assert not list(tmp_path.glob("downloads/*"))


def test_endless_redirects_at_the_start_end_the_run_with_a_finding(tmp_path):
    with UnsteadySite({"/": redirect("/")}) as site:
        report = api.explore(site.url, out=tmp_path, settings=quick())
    assert [finding.error for finding in report.findings] == ["Endless redirects at /"]
    assert report.exit_status == 3 and "Endless redirects at /" in report.run.why
