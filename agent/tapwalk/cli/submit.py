"""`tapwalk submit`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from tapwalk import api
from tapwalk.cli.explore import explore
from tapwalk.cli.play import csv_option, encoding_option
from tapwalk.daemon.home import Home, new_run_folder
from tapwalk.daemon.options import home_option
from tapwalk.hosts.options import (
    is_typed,
    pool_option,
    required_store,
    server_option,
    store_option,
)
from tapwalk.runs import registry


@click.command(params=[each for each in explore.params if each.name != "app"])
@click.argument("app", nargs=-1, metavar="[APP]...")
@click.option(
    "--resume",
    "resumed",
    type=click.Path(path_type=Path),
    metavar="RUN",
    help="Carry on with this run, in place of starting one.",
)
@click.option(
    "--allow-changed-build", is_flag=True, help="Resume although the app has been replaced."
)
@click.option(
    "--flow",
    "--play",
    type=click.Path(path_type=Path),
    metavar="FLOW",
    help="Play this flow, in place of exploring. An APP that ends in .toml means the same.",
)
@csv_option
@encoding_option
@click.option("--wait", is_flag=True, help="Follow the job, and exit with its run's status.")
@home_option
@server_option
@store_option
@pool_option
@click.option(
    "--attempts",
    type=click.IntRange(1, 10_000),
    default=20,
    show_default=True,
    metavar="N",
    help="On a server, give a job up after it has been started N times.",
)
@click.option(
    "--lost-after",
    type=click.IntRange(5, 86_400),
    default=60,
    show_default=True,
    metavar="S",
    help="On a server, hand a job on when its host has been silent for S seconds.",
)
def submit(
    app: tuple[str, ...],
    device: tuple[str, ...],
    out: Path | None,
    resumed: Path | None,
    allow_changed_build: bool,
    flow: Path | None,
    csv: Path | None,
    encoding: str,
    config: Path | None,
    assignments: tuple[str, ...],
    wait: bool,
    home: Home,
    server: str | None,
    store: str | None,
    pool: str,
    attempts: int,
    lost_after: int,
    as_json: bool,
    verbose: bool,
    **flags: object,
) -> None:
    """Queue a run with the daemon or, with --server, for the workers of a pool.

    It takes the options of `explore`. Paths and settings are read here, not where the run is made.
    A server takes several APPs as one batch, with a folder for each in --out.
    """
    from tapwalk.daemon.client import Client
    from tapwalk.daemon.display import follow_job, print_job

    if resumed and (app or device or out or flow):
        raise click.UsageError("A run keeps its app, devices and folder: --resume takes none.")
    source = api.SettingsSource(config, assignments)
    settings = source.apply(api.default_settings(), **flags) if resumed else source.load(**flags)
    shared = {
        "encoding": encoding,
        "run": str(api.absolute_path(resumed or out or new_run_folder())),
        "settings": settings.with_absolute_paths().given(),
        "allow_changed_build": allow_changed_build,
        "verbose": verbose,
    } | ({"kind": "resume"} if resumed else {})
    requests = [_target(each, device, flow, csv) | shared for each in app or [None]]
    if server:
        from tapwalk.daemon.jobs import request_of
        from tapwalk.hosts import commands
        from tapwalk.hosts.submission import Terms

        checked = [request_of(**request) for request in requests]
        terms = Terms(pool, attempts, lost_after)
        store = required_store(store)
        sys.exit(commands.submit(server, store, checked, terms, wait=wait, as_json=as_json))
    if requests[1:] or any(map(is_typed, ("pool", "store", "attempts", "lost_after"))):
        raise click.UsageError(
            "Several apps, --pool, --store, --attempts and --lost-after go with --server."
        )
    client = Client(home)
    job = client.submit(requests[0])
    if wait:
        try:
            job = follow_job(client, job["id"])
        except KeyboardInterrupt:
            message = f"Job {job['id']} goes on. To end it, run `tapwalk stop {job['id']}`."
            raise api.TapwalkError(message) from None
    print_job(job, as_json=as_json)
    sys.exit(job["exit_status"] if wait else 0)


def _target(
    app: str | None, devices: tuple[str, ...], flow: Path | None, csv: Path | None
) -> dict[str, object]:
    """An APP may also be a flow, or a device that brings its own app, such as virtual:demo."""
    if (
        app
        and not flow
        and (app.lower().endswith(".toml") or ("://" not in app and _holds_flows(Path(app))))
    ):
        flow, app = Path(app), None
    elif app and ":" in app and registry.has_scheme(app) and not devices:
        devices, app = (app,), None
    if csv and not flow:
        raise click.UsageError("--csv gives the rows for a flow. Name one with --flow.")
    return {
        "kind": "play" if flow else "explore",
        "flow": flow and str(api.absolute_path(flow)),
        "csv": csv and str(api.absolute_path(csv)),
        "app": _portable_app(app) if app else None,
        "devices": [registry.portable_address(address) for address in devices if address],
    }


def _holds_flows(folder: Path) -> bool:
    return any(folder.glob("*.toml")) and not any(folder.glob("*.apk"))


def _portable_app(app: str) -> str:
    return str(api.absolute_path(app)) if api.is_app_file(app) else app
