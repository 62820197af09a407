"""What the `tapwalk` fixture gives to a test."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from io import StringIO
from itertools import count
from pathlib import Path

import pytest
from rich.console import Console

from tapwalk import api
from tapwalk.console.summary import print_summary


class Walker:
    """Starts runs on one open `device`, so that each finds the app as the last one left it.

    A run that would make the command exit with a status other than 0 fails the test, unless it is
    given `check=False`. Each `assignment` changes a setting for one run, as `--set` does.
    """

    def __init__(
        self,
        device: api.Device,
        settings: api.Settings,
        folder: Path,
        test_folder: Path,
        attach: Callable[[Path], None],
    ) -> None:
        self.device = device
        self.settings = settings
        self._folder = folder
        self._test_folder = test_folder
        self._attach = attach
        self._numbers = count(1)

    def play(
        self,
        flow: Path | str,
        *assignments: str,
        csv: Path | str | None = None,
        variables: Mapping[str, str] | None = None,
        check: bool = True,
    ) -> api.Report:
        """Play a flow. A relative path starts at the folder of the test's file."""
        __tracebackhide__ = True
        settings = self.settings.with_assignments(assignments)
        report = api.play(
            self._test_folder / flow,
            csv=csv and self._test_folder / csv,
            device=self.device,
            out=self._next_folder("play"),
            settings=settings.updated({"flows": {"variables": dict(variables or {})}}),
        )
        return self._judged(report, check)

    def explore(
        self,
        *assignments: str,
        max_actions: int | None = None,
        max_minutes: float | None = None,
        from_here: bool = True,
        check: bool = True,
    ) -> api.Report:
        """Explore from the screen that is showing or, without `from_here`, from a fresh launch."""
        __tracebackhide__ = True
        given = {"max_actions": max_actions, "max_minutes": max_minutes, "from_here": from_here}
        changes = {key: value for key, value in given.items() if value is not None}
        settings = self.settings.with_assignments(assignments).updated({"explore": changes})
        out = self._next_folder("explore")
        return self._judged(api.explore(device=self.device, out=out, settings=settings), check)

    def _next_folder(self, kind: str) -> Path:
        return self._folder / f"{next(self._numbers)}-{kind}"

    def _judged(self, report: api.Report, check: bool) -> api.Report:
        __tracebackhide__ = True
        self._attach(report.folder / "report.html")
        if check and report.exit_status:
            print_summary(report, Console(file=(summary := StringIO()), soft_wrap=True))
            pytest.fail(summary.getvalue().strip())
        return report
