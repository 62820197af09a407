"""Probes, oracles and replays on small sites, judged by what their servers hold."""

import sys

import pytest

from tapwalk import api
from tests.browser.small_sites import serving
from tests.harness import flow_file, settings_with

PROBING = ("probes.enabled=true", "findings.replay=true", "findings.load_timeout_s=1")


def explored(answer, out, *assignments):
    with serving(answer) as url:
        return api.explore(url, out=out, settings=settings_with(*PROBING, *assignments))


@pytest.mark.long
def test_each_slip_that_a_server_fails_on_is_a_finding_with_its_input(tmp_path):
    tokens, spent = iter(range(10**6)), set()

    def answer(path, form):
        if form is None:
            token = f"<input type=hidden name=token value={next(tokens)}>"
            return f"<form method=post>{token}<label>Room <input name=room></label><button>Save"
        is_again, room = form["token"] in spent, form["room"]
        spent.add(form["token"])
        return (500, "No") if is_again or len(room) > 500 or '"' in room else (303, "/")

    report = explored(answer, tmp_path)
    inputs = sorted(each.error.partition(", when ")[2] for each in report.findings)
    assert inputs == ["Room has quotes", "Room is very long", "it is tapped twice"]
    assert all(each.reproduced for each in report.findings)
    # On a busy machine a double tap can fail to make a pair, and so keep a step in its flow.
    assert [len(each.steps) for each in report.findings if "Room" in each.error] == [3, 3]


@pytest.mark.long
def test_quiet_failures_are_found_once_each(tmp_path):
    shared = "<script src=/lost.js></script><script>function draw() { chart.draw() }</script>"
    links = "".join(f"<a href=/{to}>{to}</a> " for to in ("sales", "stock", "empty", "gone/42"))

    def answer(path, form):
        if path in ("/", "/sales", "/stock"):
            logged = "try { [].a.b } catch (error) { console.error(error) }"
            buttons = f"<button onclick=draw()>Draw</button><button onclick='{logged}'>Sum</button>"
            return f"{shared}<h1>Page {path}</h1>{links}{buttons}"
        return "" if path == "/empty" else (404, "<h1>Not here</h1>")

    report = explored(answer, tmp_path, "probes.enabled=false")
    kinds = sorted(each.kind for each in report.findings)
    assert kinds == ["blank", "console", "dead-link", "dead-link", "exception"]
    said = ("The link /gone/* is dead", "GET /gone/42 answers with HTTP 404")
    assert said in [(each.error, each.trace) for each in report.findings]


@pytest.mark.long
def test_a_replay_begins_with_the_reset_command_and_opens_pages_by_address(tmp_path):
    title = tmp_path / "title"
    title.write_text("Dripping tap")

    def answer(path, form):
        if form:
            title.write_text(form["title"])
            return 303, "/jobs"
        if path == "/jobs/7":
            field = '<input name=title value="{}">'.format(title.read_text().replace('"', "&quot;"))
            return f"<form method=post><label>Title {field}</label><button>Save"
        rows = "".join(f"<li><a href=/jobs/7>{name}</a>" for name in (title.read_text(), "Lamp"))
        menus = {"/": "<a href=/office>Office</a>", "/office": "<a href=/jobs>Jobs</a>"}
        return menus.get(path, f"<h1>Jobs</h1><ul>{rows}</ul>")

    reset = tmp_path / "reset.py"
    reset.write_text(f"open({str(title)!r}, 'w').write('Dripping tap')")
    command = f"findings.reset_command='{sys.executable} {reset}'"
    (finding,) = explored(answer, tmp_path / "run", command, "probes.conditions=false").findings
    assert (finding.kind, finding.on_fresh_data, finding.steps[1]) == (
        "markup",
        True,
        "Open /jobs/7",
    )
    assert len(finding.steps) == 4


def test_a_flow_can_disturb_a_page(tmp_path):
    requests = []

    def answer(path, form):
        requests.append(form or path)
        return """<form method=post enctype=multipart/form-data><label>Scan <input type=file name=f>
            </label><button>Upload</button></form><a href=/next>Next</a><p id=state></p>
            <script>
            setInterval(() => state.textContent = [navigator.onLine ? "online" : "offline",
              innerWidth < 500 ? "narrow" : "wide",
              matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"].join(" "), 20)
            </script>"""

    conditions = [{"do": name} for name in ("offline", "narrow_window", "dark_mode")]
    flow = flow_file(
        tmp_path,
        *({"do": "launch"}, *conditions, {"do": "expect", "on": "offline narrow dark"}),
        *({**step, "undo": True} for step in conditions),
        {"do": "expect", "on": "online wide light"},
        *({"do": "tap", "on": "Next"}, {"do": "back"}, {"do": "forward"}, {"do": "reload"}),
        *({"do": "sample_files"}, {"do": "tap", "on": "Scan"}),
        {"do": "tap", "on": "Upload"},
    )
    with serving(answer) as url:
        assert api.play(flow, app=url, out=tmp_path / "run").exit_status == 0
    assert requests.count("/next") >= 2 and "tapwalk-sample" in str(requests[-1])


def test_an_error_page_in_a_new_tab_is_not_explored(tmp_path):
    def answer(path, form):
        home = "<h1>Home</h1><a href=/live target=_blank>View</a>"
        return (500, "<h1>Traceback</h1><a href=/share>Share</a>") if path == "/live" else home

    with serving(answer) as url:
        report = api.explore(url, out=tmp_path, settings=settings_with())
    assert [screen.name for screen in report.screens.values()] == ["Home"]
    assert [each.kind for each in report.findings] == ["http"]
