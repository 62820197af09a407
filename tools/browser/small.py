"""The browser on smaller web apps: coverage by the servers' logs, clicks, scrapes and pace."""

from __future__ import annotations

import os
import re
import statistics
import time
from pathlib import Path

from tapwalk import api
from tests import sites
from tests.browser.test_browser_recording import record_and_add_users
from tests.harness import flow_file
from tools.common import Targets

MODELS = ("auth/user", "auth/group", "shelves/author", "shelves/book")


def explore(url: str, out: Path, targets: Targets, *assignments: str) -> api.Report:
    settings = api.default_settings().with_assignments(["probes.enabled=false", *assignments])
    report = api.explore(url, out=out, settings=settings)
    name, clicks = out.name, report.clicks
    figure = f"{report.run.outcome}: {len(report.screens)} screens, {report.actions} actions"
    targets.check(f"{name} ends by itself", figure, "complete", report.run.outcome == "complete")
    landed = clicks.landed + clicks.fallback
    figure = f"{landed} of {clicks.attempted}"
    targets.check(f"{name}, clicks", figure, "99%", landed >= 0.99 * clicks.attempted)
    pace = report.actions / report.run.seconds * 60
    targets.check(f"{name}, actions a minute", f"{pace:.0f}", "200", pace >= 200)
    return report


def scrapes(name: str, start: str, paths: list[str], targets: Targets, *assignments: str) -> None:
    settings = api.default_settings().with_assignments(assignments)
    medians = []
    with api.open_device(api.DeviceRequest("browser", start, settings)) as device:
        for path in paths:
            device.open(path)
            time.sleep(1)
            times = []
            for _ in range(30):
                began = time.perf_counter()
                assert device.snapshot().in_app
                times.append((time.perf_counter() - began) * 1000)
            medians.append(statistics.median(times))
    figure = ", ".join(f"{ms:.1f}" for ms in medians) + " ms"
    targets.check(f"{name}, the median scrape of each page", figure, "20 ms", max(medians) < 20)


def django(folder: Path, targets: Targets) -> None:
    os.environ["ADMIN_PASSWORD"] = sites.ADMIN_PASSWORD
    login, profile = flow_file(folder, *sites.ADMIN_LOGIN), f"browser.profile='{folder}/profile'"
    with sites.django_admin(folder) as site:
        explore(site.url, folder / "django", targets, f"explore.before='{login}'", profile)
        opened = {
            re.sub(r"\d+/", "", path.partition("?")[0])
            for _, path, s in site.requests
            if s == "200"
        }
        wanted = {f"/admin/{model}/{page}" for model in MODELS for page in ("", "add/", "change/")}
        figure = f"{len(wanted & opened)} of {len(wanted)}"
        targets.check("list, add and change pages", figure, "all", wanted <= opened)
        harm = [path for _, path, _ in site.requests if "logout" in path or "/delete" in path]
        harm += site.query(
            "select change_message from django_admin_log "
            "where action_flag = 3 or change_message like '%deleted%'"
        )
        logins = sum(
            request[:1] == ("POST",) and "login" in request[1] for request in site.requests
        )
        targets.check(
            "deletions and logouts",
            f"{len(harm)}, with {logins} login",
            "0",
            not harm and logins == 1,
        )
        scrapes("django", site.url, ["", "shelves/book/", "auth/user/1/change/"], targets, profile)


def users(folder: Path, targets: Targets) -> None:
    os.environ["PASSWORD"] = sites.ADMIN_PASSWORD
    names = [f"user{number:02}" for number in range(50)]
    (folder / "users").mkdir()
    _, held = record_and_add_users(folder / "users", names)
    figure = f"{len(held) - 1} besides the admin"
    targets.check("users from one recorded", figure, "those 50", held == ["root", *names])


def datasette(folder: Path, targets: Targets) -> None:
    with sites.datasette(folder) as site:
        report = explore(site.url, folder / "datasette", targets)
        mapped = {(screen.activity, screen.name) for screen in report.screens.values()}
        found = {
            "table": any(place == "/garden/plants" for place, _ in mapped),
            "row": any(place == "/garden/plants/*" for place, _ in mapped),
            "query": any(place == "/garden" and "select" in name.lower() for place, name in mapped),
        }
        targets.check(
            "pages in the map",
            ", ".join(filter(found.get, found)),
            "all three",
            all(found.values()),
        )
        scrapes("datasette", site.url, ["garden", "garden/plants", "garden/plants/1"], targets)


def todomvc(folder: Path, targets: Targets) -> None:
    with sites.static(sites.INSTALLED / "todomvc") as site:
        explore(f"{site.url}/", folder / "todomvc", targets)
        scrapes("todomvc", f"{site.url}/", [""], targets)
    with sites.static() as site:
        scrapes("monaco", f"{site.url}/editors.html", [""], targets)
