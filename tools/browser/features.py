"""How many of a real site's features a run reaches in 600 actions, with the guard on."""

from __future__ import annotations

import re
import shutil
import tomllib
from pathlib import Path

from tapwalk import api
from tools.common import Targets
from tools.real_sites import Served, served

ACTIONS = 600
KNOWN = tomllib.loads(Path(__file__).with_name("sites.toml").read_text(encoding="utf-8"))


def measure(name: str, folder: Path, targets: Targets) -> None:
    out = folder / f"{name}-features"
    shutil.rmtree(out, ignore_errors=True)
    with served(name, folder) as site:
        tables = {"probes": {"enabled": False}, "findings": {"replay": False}}
        report = site.explore(out, explore={"max_actions": ACTIONS}, **tables)
    known = KNOWN[name]
    reached = _by_labels(known["labels"], report) if "labels" in known else _by_log(site)
    missed = [each for each in reached if not reached[each] and each not in known["guarded"]]
    total = len(reached.keys() - known["guarded"].keys())
    figure = f"{total - len(missed)} of {total} in {report.run.seconds:.0f} s; not {missed}"
    targets.check(f"{name}, features", figure, "90%", len(missed) <= 0.1 * total)
    if pattern := known.get("created"):
        has_created = bool(re.search(pattern, site.log))
        targets.check(f"{name}, made by its own form", str(has_created), "True", has_created)
    screens, real = len(report.screens), len(_real_pages(report, known["data"]))
    figure = f"{screens} for {real} pages and dialogs, or {screens / real:.2f} times"
    targets.check(f"{name}, screens", figure, "1.3 times", screens <= 1.3 * real)


def _real_pages(report: api.Report, data: str) -> set[str]:
    """Screens are one real page if their paths and names are the same but for the site's data."""
    named = (
        f"{'' if each.is_popup else each.activity.partition('#')[0].rstrip('/')} {each.name}"
        for each in report.screens.values()
    )
    return {re.sub(rf"{data}|Tapwalk|[\d*]", "", name).strip() for name in named}


def _by_log(site: Served) -> dict[str, bool]:
    lines = (site.folder / "features.txt").read_text(encoding="utf-8").splitlines()
    pairs = (line.rsplit(" | ", 1) for line in lines if not line.startswith("#"))
    log = re.sub(r"\x1b\[[\d;]*m", "", site.log)
    return {feature: bool(re.search(pattern, log)) for pattern, feature in pairs}


def _by_labels(patterns: dict[str, str], report: api.Report) -> dict[str, bool]:
    """TiddlyWiki runs in the browser, so a feature counts if its control had an effect."""
    used = [i.label for i in report.items.values() if i.result not in (None, "no change")]
    return {
        feature: any(re.search(pattern, label, re.I) for label in used)
        for feature, pattern in patterns.items()
    }
