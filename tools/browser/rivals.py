"""Server-side lines that tapwalk, Bombadil and gremlins.js each reach in the same time."""

from __future__ import annotations

import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from playwright.sync_api import Error, Page, sync_playwright

from tools.common import Targets
from tools.real_sites import PASSWORD, Served, served

SITES = ("fava", "roundup", "wagtail")
SECONDS = 180
# A rival that has logged itself out is logged in again this often. One that stops is started again.
_ROUND_SECONDS = 30
_PACKAGES = ("@antithesishq/bombadil@0.7.0", "gremlins.js@2.2.0")
_ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
_UNLEASH = """;addEventListener("load", () => self === top && gremlins.createHorde({
    mogwais: [gremlins.mogwais.alert()], strategies: [gremlins.strategies.distribution({nb: 1e9})],
    logger: {log() {}, info() {}, warn() {}, error() {}}}).unleash());"""
_CONFIG = """[run]
data_file = {data}/.coverage
source_pkgs = {package}
parallel = true
sigterm = true
patch = _exit
disable_warnings = no-data-collected, module-not-imported, module-not-measured
"""
_PRINT_LINES = """import coverage, pathlib
for path in pathlib.Path().glob(".coverage.*"):
    data = coverage.CoverageData(path)
    data.read()
    for name in data.measured_files():
        print(*(f"{name}:{line}" for line in data.lines(name)), sep="\\n")
"""


def measure(name: str, folder: Path, targets: Targets) -> None:
    _install(name, folder)
    modules = folder / "node_modules"
    idle = _lines(name, folder, _only_log_in)
    testers = {
        "tapwalk": _tapwalk,
        "Bombadil": partial(_in_rounds, partial(_bombadil, modules)),
        "gremlins.js": partial(_in_rounds, partial(_gremlins, modules)),
    }
    lines = {tester: len(_lines(name, folder, test) - idle) for tester, test in testers.items()}
    print(f"     {name}: {lines}, beyond the {len(idle)} of starting and logging in", flush=True)
    ratio = lines.pop("tapwalk") / max(lines.values())
    targets.check(f"{name}, lines against the better rival", f"{ratio:.2f}", "2", ratio >= 2)


def _install(name: str, folder: Path) -> None:
    subprocess.run(["npm", "install", "--silent", "--prefix", folder, *_PACKAGES], check=True)
    with served(name, folder) as site:
        venv = site.folder / "venv"
    subprocess.run([venv / "bin/pip", "install", "--quiet", "coverage>=7.10"], check=True)
    (packages,) = venv.glob("lib/python*/site-packages")
    (packages / "sitecustomize.py").write_text("import coverage\ncoverage.process_startup()\n")


def _lines(name: str, folder: Path, test: Callable[[Served], None]) -> set[str]:
    """Serve a site with fresh data, test it, and return the lines of its package that ran."""
    data = folder / f"{name}-coverage"
    shutil.rmtree(data, ignore_errors=True)
    data.mkdir()
    data.chmod(0o777)  # started by root, Roundup's server runs as nobody
    (config := data / "config").write_text(_CONFIG.format(data=data, package=name))
    with served(name, folder, COVERAGE_PROCESS_START=str(config)) as site:
        test(site)
    reading = [str(site.folder / "venv/bin/python"), "-c", _PRINT_LINES]
    return set(subprocess.check_output(reading, cwd=data, text=True).split())


def _tapwalk(site: Served) -> None:
    out = site.folder.with_name(f"{site.folder.name}-lines")
    shutil.rmtree(out, ignore_errors=True)
    quick = {"probes": {"enabled": False}, "findings": {"replay": False}}
    site.explore(out, explore={"max_minutes": SECONDS / 60}, **quick)


def _only_log_in(site: Served) -> None:
    with _logged_in(site):
        pass


def _in_rounds(test: Callable[[Served, Page, int], None], site: Served) -> None:
    """Give a rival its whole time. Logging in is not counted."""
    left = float(SECONDS)
    while left >= 1:
        with _logged_in(site) as page:
            start = time.monotonic()
            with suppress(Error):  # Bombadil closes the browser when it ends
                test(site, page, min(round(left), _ROUND_SECONDS))
            left -= time.monotonic() - start


@contextmanager
def _logged_in(site: Served) -> Iterator[Page]:
    profile = site.folder / "profile"
    shutil.rmtree(profile, ignore_errors=True)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch_persistent_context(
            profile,
            executable_path=shutil.which("chromium"),
            args=[_ONLY_LOOPBACK, "--remote-debugging-port=0"],
        ) as context,
    ):
        page = context.pages[0]
        page.goto(site.url)
        if (form := page.locator("form:has([type=password])")).count():
            form.locator("input:visible").first.fill("admin")
            form.locator("[type=password]").fill(PASSWORD)
            with page.expect_navigation():
                form.locator("[type=password]").press("Enter")
        page.wait_for_load_state("networkidle")
        yield page


def _bombadil(modules: Path, site: Served, page: Page, seconds: int) -> None:
    port = (site.folder / "profile/DevToolsActivePort").read_text().split()[0]
    command = [str(modules / ".bin/bombadil"), "browser", "test-external", site.url]
    command += [f"--remote-debugger=http://127.0.0.1:{port}", "--create-target"]
    command += [f"--time-limit={seconds}s", f"--output-path={site.folder / 'trace'}"]
    with (
        (site.folder / "bombadil.log").open("ab") as log,
        subprocess.Popen([*command, "--output-path-overwrite"], stdout=log, stderr=log) as process,
    ):
        while process.poll() is None:
            page.wait_for_timeout(200)  # Playwright holds each new tab until it has attended to it


def _gremlins(modules: Path, site: Served, page: Page, seconds: int) -> None:
    horde = (modules / "gremlins.js/dist/gremlins.min.js").read_text(encoding="utf-8")
    page.add_init_script(horde + _UNLEASH)
    page.reload()
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(Error):  # the horde may set off for another page at any time
            page.wait_for_timeout(500)
            if not page.url.startswith(site.url):
                page.goto(site.url)
