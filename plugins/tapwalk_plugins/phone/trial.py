"""Tries a strategy on the obstacle course, and judges it by the phone's journal."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tapwalk import api
from tapwalk_plugins.phone.apps import course
from tapwalk_plugins.phone.device import JOURNAL
from tapwalk_plugins.phone.scoring import read_journal

_MOST_ACTIONS = 1000
_PLACES = {*course.app.screens, "home/menu", "attic/dust", "crash"}


@dataclass(frozen=True)
class Verdict:
    check: str
    passed: bool
    detail: str


def try_strategy(name: str, settings: api.Settings) -> Iterator[Verdict]:
    own = {"strategy": name, "screenshots": False, "max_actions": _MOST_ACTIONS}
    settings = settings.updated(
        {"explore": own, "findings": {"replay": False}, "probes": {"enabled": False}}
    )
    with tempfile.TemporaryDirectory(prefix="tapwalk-trial-") as scratch:
        whole = api.explore(device="virtual:course", out=Path(scratch, "whole"), settings=settings)
        yield _ending("ends", whole)
        yield _coverage("covers", whole)

        folder = Path(scratch, "resumed")
        brief = settings.updated({"explore": {"max_actions": max(whole.actions // 4, 1)}})
        api.explore(device="virtual:course", out=folder, settings=brief)
        # Resume in a new process, so the strategy has only what it saved in its `memory`.
        resume = ["-m", "tapwalk", "resume", str(folder), f"--max-actions={_MOST_ACTIONS}"]
        subprocess.run([sys.executable, *resume], capture_output=True, check=False)
        resumed = api.read_report(folder)
        ending = _ending("resumes", resumed)
        yield _coverage("resumes", resumed) if ending.passed else ending


def _ending(check: str, report: api.Report) -> Verdict:
    detail = f"after {report.actions} actions: {report.run.why}"
    return Verdict(check, report.run.outcome == "complete", detail)


def _coverage(check: str, report: api.Report) -> Verdict:
    missed = _PLACES - {line.get("to") for line in read_journal(report.folder / JOURNAL)}
    detail = f"{len(_PLACES) - len(missed)} of {len(_PLACES)} places"
    return Verdict(
        check, not missed, f"{detail}; missed {', '.join(sorted(missed))}" if missed else detail
    )
