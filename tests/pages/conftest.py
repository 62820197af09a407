"""One daemon, one phone on a private adb server, and one Chromium for each module that asks."""

import shutil
from contextlib import closing

import pytest
from playwright.sync_api import expect, sync_playwright

from tests import harness
from tests.daemon.conftest import Daemon
from tests.pages.editor import FLOW, Editor

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="module")
def phone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("phone")
    with harness.attached(folder, "orders", "findings.replay=false") as attached:
        attached.seen = harness.Explored(folder)
        yield attached


@pytest.fixture(scope="module")
def daemon(tmp_path_factory, phone):
    with closing(Daemon(tmp_path_factory.mktemp("daemon"), phone.options)) as running:
        yield running


@pytest.fixture
def flows(tmp_path):
    (tmp_path / "flows").mkdir()
    return tmp_path / "flows"


@pytest.fixture
def login_url(daemon, flows):
    def ask(flow=None):
        status, answer = daemon.request("POST", "/api/logins", {"flows": str(flows), "flow": flow})
        assert status == 201, answer
        return answer["url"]

    return ask


@pytest.fixture(scope="module")
def tab(chromium):
    page = chromium.new_page(viewport={"width": 1280, "height": 800})
    page.complaints = []
    page.on("pageerror", lambda error: page.complaints.append(error))
    page.on("console", lambda said: "Policy" in said.text and page.complaints.append(said.text))
    page.on("dialog", lambda dialog: dialog.accept())
    return page


@pytest.fixture
def page(tab):
    """No test may leave a script's error, a breach of the policy, or planted markup."""
    yield tab
    complaints, tab.complaints = tab.complaints, []
    assert not complaints and not tab.locator("#planted").count()


@pytest.fixture
def edit(page, flows, login_url):
    def open_editor(text=FLOW):
        (flows / "flow.toml").write_bytes(text.encode())
        page.goto(login_url("flow.toml"))
        return Editor(page, flows / "flow.toml")

    return open_editor
