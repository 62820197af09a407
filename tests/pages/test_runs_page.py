"""The form that starts a run, and what the pages say of a job afterwards, in real Chromium."""

import shutil
from contextlib import closing
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from tapwalk import api
from tests.daemon.conftest import Daemon

BRIEF = {"explore": {"max_actions": 1}}


@pytest.fixture(scope="module")
def home_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("user").resolve()


@pytest.fixture(scope="module")
def daemon(tmp_path_factory, phone, home_folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home_folder))
        running = Daemon(tmp_path_factory.mktemp("daemon"), phone.options)
    with closing(running):
        yield running


@pytest.fixture
def root(page, login_url):
    page.goto(login_url())
    return page.url


def open_form(page):
    page.get_by_role("button", name="Start a run").click()
    page.get_by_text("More options").click()


def send(page, **typed):
    for name, text in typed.items():
        page.locator(f"#field-{name}").fill(text)
    with page.expect_response("**/jobs"):
        page.locator("dialog").get_by_role("button", name="Start").click()


def started(page, **typed):
    send(page, **typed)
    page.wait_for_url("**/jobs/*")
    return int(page.url.rpartition("/")[2])


def button(page, name):
    return page.get_by_role("button", name=name)


def test_a_wrong_form_is_explained_beside_its_field_and_kept(page, root, daemon, phone):
    jobs = daemon.request("GET", "/api/jobs")
    empty = dict.fromkeys(["app", "device", "run", "settings", "max_actions"], "")
    demo = {"device": "virtual:demo"}
    open_form(page)
    for typed, field, message in [
        ({}, "app", "Name the app"),
        ({"app": "localhost:8000"}, "app", "begin the address with http://"),
        ({"app": "example.com"}, "app", "begin the address with http://"),
        ({"app": "example.com/shop"}, "app", "begin the address with http://"),
        ({"app": "http://me:sesame@localhost:1/"}, "app", "cannot hold a name or a password"),
        ({"device": "virtaul:demo"}, "device", "Did you mean virtual:demo?"),
        ({"device": "virtual:dmeo"}, "device", "Did you mean demo?"),
        ({"app": phone.package, "device": f"x{phone.serial}"}, "device", f"mean {phone.serial}?"),
        ({"app": phone.package, "device": "browser"}, "app", "is not a URL"),
        ({"app": "http://localhost:1/", "device": phone.serial}, "app", "A phone takes a package"),
        ({"app": phone.package} | demo, "app", "brings its own app"),
        ({"run": __file__} | demo, "run", "is a file"),
        ({"run": "~no-such-user/x"} | demo, "run", "no home folder"),
        ({"settings": "explore.strategy=dsf"} | demo, "settings", "no strategy called dsf"),
        ({"settings": "explore.max_actions=2", "max_actions": "3"} | demo, "max_actions", "two"),
    ]:
        send(page, **empty | typed)
        expect(page.locator(f"#fault-{field}")).to_contain_text(message)
        assert {name: page.input_value(f"#field-{name}") for name in empty} == empty | typed
    assert daemon.request("GET", "/api/jobs") == jobs
    assert not any(b"sesame" in path.read_bytes() for path in daemon.home.glob("queue.db*"))


def test_a_job_waits_for_a_phone_on_request_and_can_be_deleted(page, root, daemon):
    open_form(page)
    page.get_by_label("Wait for this phone").check()
    number = started(page, app="org.example.forgettable", device="iPad7")
    expect(page.locator("#why")).to_have_text("Waiting: iPad7 is not attached.")
    expect(button(page, "Delete")).to_have_count(0)
    button(page, "Stop").click()
    button(page, "Delete").click()
    page.wait_for_url(root)
    assert daemon.request("GET", f"/api/jobs/{number}")[0] == 404
    assert not any(b"forgettable" in path.read_bytes() for path in daemon.home.glob("queue.db*"))


def test_settings_and_paths_mean_what_was_typed(page, root, daemon, flows, home_folder):
    (home_folder / "app.py").write_text("from tapwalk_plugins.phone.apps.demo import app\n")
    open_form(page)
    lines = "explore.strategy=dfs\nbrowser.profile=kept\nbrowser.session=~/session.json"
    typed = {"device": "virtual:~/app.py", "run": "~/x", "max_actions": "1", "settings": lines}
    number = started(page, **typed)
    assert daemon.ended(number)["devices"] == [f"virtual:{home_folder}/app.py"]
    settings = api.read_report(home_folder / "x").run.settings
    assert settings["explore"]["strategy"] == "dfs" and not list(flows.iterdir())
    paths = {"profile": str(flows / "kept"), "session": str(home_folder / "session.json")}
    assert settings["browser"] == paths

    page.goto(root)
    page.locator(f"#job-{number}").get_by_role("button", name="Delete").click()
    expect(page.locator("#toast")).to_contain_text(f"Its run stays in {home_folder}/x")
    expect(page.locator(f"#job-{number}")).to_have_count(0)
    assert (home_folder / "x" / "run.db").exists()


def test_a_job_claims_only_its_own_run(page, root, daemon, phone, tmp_path):
    run = tmp_path / "run"
    failed = daemon.submit(run, app="org.example.absent")
    assert daemon.ended(failed)["state"] == "failed"
    cut = daemon.submit(run, app=phone.package, settings=BRIEF)
    daemon.ended(cut)

    page.goto(f"{root}jobs/{failed}")
    expect(page.locator("#why")).to_contain_text("Failed: org.example.absent is not installed")
    expect(page.locator("main")).not_to_contain_text("resumed")
    expect(page.locator("#report")).to_have_count(0)

    page.goto(f"{root}jobs/{cut}")
    expect(page.locator("[data-status].warn")).to_have_text("limit reached")
    expect(button(page, "Resume")).to_be_visible()
    resumed = daemon.submit(run, kind="resume", settings={"explore": {"max_actions": 2}})
    daemon.ended(resumed)
    page.reload()
    expect(page.locator("#why")).to_contain_text(f"It was resumed as job {resumed}.")
    expect(button(page, "Resume")).to_have_count(0)

    shutil.rmtree(run)
    expect(page.locator("#lost")).to_contain_text("no longer in")
    expect(page.locator("main[data-refresh], #watch, #report")).to_have_count(0)
    page.goto(f"{root}jobs/{failed}")
    daemon.request("DELETE", f"/api/jobs/{failed}")
    expect(page.locator("#offline")).to_have_text(f"There is no job {failed}.")
    expect(page.locator("main[data-refresh]")).to_have_count(0)


def test_a_resumed_play_keeps_its_flow_and_a_complete_run_has_no_resume(
    page, root, daemon, phone, flows
):
    flow, run = flows / "slow.toml", flows / "run"
    flow.write_text('[[step]]\ndo = "launch"\n\n[[step]]\ndo = "back"\ndelay_seconds = 600\n')
    first = daemon.submit(run, kind="play", flow=str(flow), app=phone.package)
    daemon.until(first, lambda job: job["progress"])
    page.goto(f"{root}jobs/{first}")
    button(page, "Stop").click()
    button(page, "Resume").wait_for()
    flow.write_text('[[step]]\ndo = "launch"\n')
    button(page, "Resume").click()
    page.wait_for_url(f"{root}jobs/{first + 1}")
    expect(page.get_by_role("heading", level=1)).to_have_text("slow.toml")
    expect(page.get_by_role("link", name="Edit the flow")).to_be_visible()
    daemon.ended(first + 1)

    # With that job gone, only the run itself says that nothing is left to do.
    daemon.request("DELETE", f"/api/jobs/{first + 1}")
    page.goto(f"{root}jobs/{first}")
    expect(page.locator("#why")).to_contain_text("The run has been completed since.")
    expect(button(page, "Resume")).to_have_count(0)


def test_the_bare_address_leads_only_a_logged_in_browser_to_the_runs(page, root, chromium):
    page.goto(urljoin(root, "/"), wait_until="commit")
    page.wait_for_url(root)
    with closing(chromium.new_page()) as stranger:
        answer = stranger.goto(urljoin(root, "/"))
        expect(stranger.get_by_role("heading")).to_have_text("This browser is not logged in")
        assert root.split("/")[-2] not in answer.text()
