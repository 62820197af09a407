"""The report of a very long run: how long it takes to write, and until it can be used."""

from __future__ import annotations

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from tools.common import TAPWALK, Targets, explore, town


def seconds_to_write(run: Path) -> float:
    began = time.perf_counter()
    subprocess.run([*TAPWALK, "report", run], check=True, capture_output=True)
    return time.perf_counter() - began


def seconds_until_usable(browser: Browser, run: Path) -> float:
    """From asking for the page until a click on the map has shown that screen's checklist."""
    page = browser.new_page()
    began = time.perf_counter()
    page.goto((run / "report.html").as_uri())
    page.locator(".node").first.click()
    page.locator("#screen .checklist").wait_for()
    return time.perf_counter() - began


def main() -> None:
    """`python -m tools.report [FOLDER]` keeps the runs in FOLDER, and uses them again."""
    targets = Targets()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = Path(sys.argv[1] if sys.argv[1:] else scratch).absolute()
        folder.mkdir(exist_ok=True)
        small, large = folder / "small", folder / "large"
        for run, screens in ((small, 10), (large, 1000)):
            if not run.exists():
                explore(town(folder, screens, buttons=48), run, f"--max-actions={screens * 50}")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, measure, most in (
            ("writing", seconds_to_write, 10),
            ("until usable", lambda run: seconds_until_usable(browser, run), 2),
        ):
            little, seconds = measure(small), measure(large)
            figure = f"{seconds:.2f} s, {seconds / little:.1f} times that of a hundredth of the run"
            targets.check(name, figure, f"{most} s", seconds < most)
    targets.exit()


if __name__ == "__main__":
    main()
