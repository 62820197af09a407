"""The options, fixtures and summary that pytest loads.

Every suite loads this module once tapwalk is installed, so the engine is imported only in fixtures.
"""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from tapwalk.api import Device, Settings
    from tapwalk.pytest_plugin.walker import Walker

REPORT_PROPERTY = "tapwalk_report"
_LONGEST_NAME = 80
_OPTIONS = {
    "device": "an adb serial, browser, virtual:NAME or virtual:PATH",
    "app": "a package, a URL or an APK",
    "config": "a file of settings to read in place of tapwalk.toml",
    "out": "the folder for the runs (default: runs)",
}
_SET = "change one setting, as SECTION.KEY=VALUE"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tapwalk")
    for name, meaning in _OPTIONS.items():
        group.addoption(f"--tapwalk-{name}", metavar=name.upper(), help=meaning)
        parser.addini(f"tapwalk_{name}", meaning)
    group.addoption("--tapwalk-set", action="append", default=[], metavar="SETTING", help=_SET)
    parser.addini("tapwalk_set", _SET, type="linelist")


@pytest.fixture
def tapwalk_app(pytestconfig: pytest.Config) -> str | None:
    """The app under test. Override it to give the address of a server that a fixture starts."""
    return _option(pytestconfig, "app") or None


@pytest.fixture
def tapwalk_settings(pytestconfig: pytest.Config) -> Settings:
    """The settings of tapwalk's runs. Override it to change them for some tests."""
    from tapwalk import api

    assignments = (*pytestconfig.getini("tapwalk_set"), *pytestconfig.getoption("tapwalk_set"))
    usual = pytestconfig.rootpath / "tapwalk.toml"
    file = _path(pytestconfig, "config") or (usual if usual.exists() else None)
    with _failing_plainly():
        return api.SettingsSource(file, assignments).apply(api.default_settings())


@pytest.fixture
def tapwalk_folder(request: pytest.FixtureRequest) -> Path:
    """A new folder for the runs of this test."""
    parent = _path(request.config, "out") or request.config.rootpath / "runs"
    parent.mkdir(parents=True, exist_ok=True)
    name = re.sub(r"[^\w-]+", "-", request.node.name)[:_LONGEST_NAME].strip("-")
    return Path(mkdtemp(prefix=f"{time.strftime('%Y-%m-%d-%H%M%S')}-{name}-", dir=parent))


@pytest.fixture
def tapwalk_device(
    pytestconfig: pytest.Config,
    tapwalk_app: str | None,
    tapwalk_settings: Settings,
    tapwalk_folder: Path,
) -> Iterator[Device]:
    """The device, which is open for the length of one test."""
    from tapwalk import api

    address = _option(pytestconfig, "device")
    if not (address or tapwalk_app):
        pytest.fail("Name the app with --tapwalk-app, or give --tapwalk-device.", pytrace=False)
    request = api.DeviceRequest(address, tapwalk_app, tapwalk_settings, tapwalk_folder)
    with ExitStack() as stack:
        with _failing_plainly():
            device = stack.enter_context(api.open_device(request))
        yield device


@pytest.fixture
def tapwalk(
    request: pytest.FixtureRequest,
    tapwalk_device: Device,
    tapwalk_settings: Settings,
    tapwalk_folder: Path,
) -> Walker:
    """Plays flows and explores on one device, and fails the test if a run does not pass."""
    from tapwalk.pytest_plugin.walker import Walker

    def attach(page: Path) -> None:
        request.node.user_properties.append((REPORT_PROPERTY, str(page)))

    return Walker(tapwalk_device, tapwalk_settings, tapwalk_folder, request.path.parent, attach)


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    pages = {
        page: report.nodeid
        for reports in terminalreporter.stats.values()
        for report in reports
        for name, page in getattr(report, "user_properties", ())
        if name == REPORT_PROPERTY
    }
    if pages:
        terminalreporter.section("tapwalk reports")
    for page, test in sorted(pages.items()):
        terminalreporter.line(f"{test}: {page}")


def _option(config: pytest.Config, name: str) -> str:
    return str(config.getoption(f"tapwalk_{name}") or config.getini(f"tapwalk_{name}"))


def _path(config: pytest.Config, name: str) -> Path | None:
    """A path on the command line starts where pytest was run, and one in a file at the root."""
    is_typed = config.getoption(f"tapwalk_{name}")
    start = config.invocation_params.dir if is_typed else config.rootpath
    return start / given if (given := _option(config, name)) else None


@contextmanager
def _failing_plainly() -> Iterator[None]:
    from tapwalk.errors import TapwalkError

    try:
        yield
    except TapwalkError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
