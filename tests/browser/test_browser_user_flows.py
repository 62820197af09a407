"""Logins, handlers and set-ups on a site, and a browser that stays open between runs."""

from tapwalk import api
from tests.browser.small_sites import serving
from tests.harness import files_holding, flow_file, settings_with

PASSWORD = "tall-grass-41"
FORM = (
    "<h1>Login</h1><form method=post><input name=u><input name=p type=password><button>Go</button>"
)
BANNER = "<div><button id=agree onclick='fetch(`/agreed`); this.remove()'>Fine</button></div>"
LOGIN = [
    {"do": "type", "on": {"css": "input[name=u]"}, "value": "admin"},
    {"do": "type", "on": {"css": "input[name=p]"}, "env": "KEY"},
    {"do": "tap", "on": {"css": "form button"}},
    {"do": "expect", "on": "Welcome back"},
]


def site(heard):
    def answer(path, form):
        heard.append((path, form))
        if form == {"u": "admin", "p": PASSWORD}:
            return "<h1>Welcome back</h1><a href=/inside>Inside</a>"
        return "<h1>Inside</h1>" if path == "/inside" else BANNER + FORM

    return serving(answer)


def test_a_first_target_by_css_fires(tmp_path, monkeypatch):
    monkeypatch.setenv("KEY", PASSWORD)
    login = flow_file(tmp_path, *LOGIN)
    handler = flow_file(tmp_path, {"do": "tap", "on": {"css": "#agree"}}, name="banner.toml")
    flows = [f"explore.before='{login}'", f"explore.handlers='{handler}'"]
    with site(heard := []) as url:
        settings = settings_with(*flows, "explore.max_actions=6")
        report = api.explore(url, out=tmp_path / "run", settings=settings)
    deeds = [path if form is None else form["u"] for path, form in heard if form or path != "/"]
    assert deeds[:3] == ["/agreed", "admin", "/inside"]
    assert not report.unmet and not files_holding(report.folder, PASSWORD)


def test_a_browser_is_explored_from_the_page_that_a_flow_has_reached(tmp_path, monkeypatch):
    monkeypatch.setenv("KEY", PASSWORD)
    settings = settings_with("explore.max_actions=1")
    with site(heard := []) as url, api.open_device(api.DeviceRequest("", url, settings)) as browser:
        api.play(flow_file(tmp_path, *LOGIN), device=browser, out=tmp_path / "a", settings=settings)
        heard.clear()
        api.explore(device=browser, out=tmp_path / "b", settings=settings, from_here=True)
    assert heard == [("/inside", None)]
