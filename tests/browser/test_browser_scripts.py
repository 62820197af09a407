"""Pages whose scripts are awkward: which exceptions are the app's, and what must not break."""

from types import SimpleNamespace

import pytest

from tapwalk import api
from tapwalk_plugins.browser import reader
from tapwalk_plugins.browser.addresses import Site
from tapwalk_plugins.browser.faults import of_exception
from tapwalk_plugins.browser.tree import Builder
from tests.browser.small_sites import explored, serving
from tests.browser.unsteady_site import UnsteadySite, send
from tests.harness import settings_with

ONCE = "explore.second_pass=false"


def errors_in(report):
    return sorted(finding.error for finding in report.findings)


def test_a_handler_may_capture_the_pointer(tmp_path):
    def answer(path, form):
        asked.append(path)
        return """<h1>Panel</h1><button onpointerdown="this.setPointerCapture(event.pointerId)"
            onpointerup="this.releasePointerCapture(event.pointerId); fetch('/up')">Open</button>"""

    asked = []
    assert not explored(answer, tmp_path, ONCE).findings and "/up" in asked


def script(text):
    return lambda request: send(request, text, Content_Type="text/javascript")


def test_only_the_apps_own_exceptions_are_findings(tmp_path):
    logged = "console.error(new TypeError('Logged by a stranger'))"
    others = {
        "/ad": f"""<script>{logged}; Promise.reject('Rejected'); throw new Error('In a frame')
            </script><script>not a script</script>""",
        "/chat.js": script(f"{logged}; setTimeout(() => {{ throw new Error('In a widget') }})"),
        "/late.js": script("onclick = () => { throw new Error('In a handler') }"),
        "/plain.js": script("throw 'With no stack'"),
    }
    bundle = {"/app.js": script("setTimeout(() => { throw new Error('In the bundle') })")}
    partner = {"/": "<script>throw new Error('In a listed frame')</script>"}
    with (
        UnsteadySite(others) as other,
        UnsteadySite(bundle) as cdn,
        UnsteadySite(partner) as listed,
    ):
        page = f"""<h1>Home</h1><button>Go</button><script async src={other.url}late.js></script>
            <iframe src={other.url}ad></iframe><iframe src={listed.url}></iframe>
            <script defer src={cdn.url}app.js></script>
            <script async src={other.url}chat.js></script>
            <script async src={other.url}plain.js></script>"""
        report = explored(lambda *_: page, tmp_path, ONCE, f"browser.origins=['{listed.url}']")
    assert set(other.asked) == set(others)
    assert errors_in(report) == [
        "Uncaught Error: In a handler",
        "Uncaught Error: In a listed frame",
        "Uncaught Error: In the bundle",
    ]
    assert "In a widget" in (tmp_path / "report.html").read_text()


TAMPERING = """<script>
    Array.prototype.toJSON = function () { return "[" + this.join() + "]" };
    Object.prototype.toJSON = String.prototype.toJSON = () => "nothing";
    Array.prototype.reduce = function () { return this.length > 1 ? this : this[0] };
    Array.prototype.map = Array.prototype.find = String.prototype.trim = () => "the page's own";
    JSON.stringify = () => "{}";
    function Map() {} function Set() {} function getComputedStyle() {}
    class MouseEvent {}
    </script>"""


def test_a_page_may_replace_built_ins_and_keeps_its_own(tmp_path):
    def answer(path, form):
        asked.append(path)
        return f"""{TAMPERING}<h1>Old</h1><button onclick="fetch('/' + [1, 2].toJSON())">Go</button>
            <select onchange="fetch('/' + value)"><option>tea<option>milk</select>"""

    asked = []
    report = explored(answer, tmp_path, ONCE)
    assert (report.run.outcome, report.findings) == ("complete", [])
    assert {"/[1,2]", "/milk"} <= set(asked)


def test_a_page_that_cannot_be_read_is_a_remark(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "_LONGEST_CHANGE_OF_PAGE_S", 1)
    pages = {
        "/": "<h1>Home</h1><a href=/shut>Shut</a>",
        "/shut": "<script>Document.prototype.querySelectorAll = null</script>",
    }
    report = explored(lambda path, _: pages[path], tmp_path, ONCE)
    assert (report.run.outcome, report.run.outages, report.findings) == ("complete", 0, [])
    assert "The page /shut could not be read" in (tmp_path / "report.html").read_text()


def test_a_fault_of_the_plugin_is_not_called_a_dead_browser(monkeypatch):
    with (
        serving(lambda *_: "<h1>Home</h1>") as url,
        api.open_device(api.DeviceRequest("browser", url, settings_with())) as device,
    ):
        device.launch()
        monkeypatch.setattr(Builder, "page", lambda *_, **__: {}["mistake"])
        with pytest.raises(KeyError, match="mistake"):
            device.snapshot()


def test_broken_and_huge_texts_are_reported(tmp_path):
    page = r"""<meta charset=utf-8><h1>Texts</h1>
        <button onclick="JSON.parse('🎉 hello')">Parse</button>
        <button onclick="throw new Error('x'.repeat(300000))">Shout</button>
        <button onclick="alert('\ud83c' + 'x'.repeat(300000))">Tell</button>
        <button onclick="textContent = '\ud83c half'; console.error('\ud83c')">Halve</button>"""
    report = explored(lambda *_: page, tmp_path, ONCE)
    shouted, parsed = errors_in(report)
    assert shouted.startswith("Uncaught Error: xxx") and "is not valid JSON" in parsed
    assert report.run.outcome == "complete" and len(report.screens) == 2


def thrown(message, *frames):
    stack = "\n    at ".join([f"Error: {message}", *frames])
    return SimpleNamespace(name="Error", message=message, stack=stack)


@pytest.mark.parametrize(
    "message",
    ["x" * 10**6, "\n" * 10**6, "\nat " + "x" * 10**6, "\nat a://b/" + "-" * 10**6],
    ids=["letters", "lines", "function", "path"],
)
def test_no_message_takes_quadratic_time(message):
    assert of_exception(thrown(message, "go (http://shop.test/a.js:1:2)")).fingerprint


def test_the_cause_of_an_ordinary_exception_is_as_it_was_released():
    error = thrown(
        'No order a7b for "Ann" at http://shop.test/7, item_2 or xhttp://y',
        "e (http://shop.test:81/js/cart2-Bx7Kq_aZ.min.js?v=3:3:9)",
        "async Cart.total (http://shop.test:81/js/app.js:1:1)",
    )
    cause = ("script", "Error: No order  for  at   or x", "Cart.total", "/js/.min.js")
    assert of_exception(error).cause == cause


@pytest.mark.parametrize(
    ("typed", "loaded"),
    [
        ("https://shop.test:443/", "https://shop.test/"),
        ("HTTP://LocalHost:80/", "http://localhost/"),
        ("https://Bücher.test/", "https://xn--bcher-kva.test/"),
        ("https://straße.test:08443/", "https://xn--strae-oqa.test:8443/"),
        ("http://[0:0::1]:81/", "http://[::1]:81/"),
    ],
)
def test_an_origin_holds_chromiums_form_of_itself(typed, loaded):
    assert Site(typed, []).holds(loaded) and Site(typed, []).relative(f"{loaded}tea") == "/tea"
    assert Site("http://other.test/", [typed]).holds(loaded) and Site(loaded, []).holds(typed)
    assert not Site("http://shop.test:443/", []).holds(loaded)


@pytest.mark.parametrize(
    ("glob", "held", "foreign"),
    [
        ("localhost:300[0-5]", "http://localhost:3004/", "http://localhost:3006/"),
        ("https://id?.test", "https://id2.test/", "http://id2.test/"),
        ("https*", "https://any.test/", "http://any.test/"),
    ],
)
def test_other_origins_are_given_as_globs(glob, held, foreign):
    site = Site("http://shop.test/", [glob])
    assert site.holds(held) and not site.holds(foreign)


def test_a_host_under_the_sites_domain_is_related():
    site = Site("https://www.shop.test/", [])
    assert site.is_related("https://cdn.shop.test") and not site.is_related("https://myshop.test")


def test_a_folder_of_files_holds_chromiums_form_of_itself():
    assert Site("file:///my café/index.html", []).holds("file:///my%20caf%C3%A9/tea.html")
