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
from tapwalk.runs import registry


@click.command(params=list(explore.params))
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
def submit(
    app: str | None,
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
    as_json: bool,
    verbose: bool,
    **flags: object,
) -> None:
    """Queue a run with the daemon.

    It takes the options of `explore`. Paths and settings are read here, not where the daemon runs.
    """
    from tapwalk.daemon.client import Client
    from tapwalk.daemon.display import follow_job, print_job

    if app and app.lower().endswith(".toml") and not flow:
        flow, app = Path(app), None
    if csv and not flow:
        raise click.UsageError("--csv gives the rows for a flow. Name one with --flow.")
    if resumed and (app or device or out or flow):
        raise click.UsageError("A run keeps its app, devices and folder: --resume takes none.")
    source = api.SettingsSource(config, assignments)
    settings = source.apply(api.default_settings(), **flags) if resumed else source.load(**flags)
    client = Client(home)
    job = client.submit(
        {
            "kind": "resume" if resumed else "play" if flow else "explore",
            "flow": flow and str(api.absolute_path(flow)),
            "csv": csv and str(api.absolute_path(csv)),
            "encoding": encoding,
            "run": str(api.absolute_path(resumed or out or new_run_folder())),
            "app": _portable_app(app) if app else None,
            "devices": [registry.portable_address(address) for address in device if address],
            "settings": settings.with_absolute_paths().given(),
            "allow_changed_build": allow_changed_build,
            "verbose": verbose,
        }
    )
    if wait:
        try:
            job = follow_job(client, job["id"])
        except KeyboardInterrupt:
            message = f"Job {job['id']} goes on. To end it, run `tapwalk stop {job['id']}`."
            raise api.TapwalkError(message) from None
    print_job(job, as_json=as_json)
    sys.exit(job["exit_status"] if wait else 0)


def _portable_app(app: str) -> str:
    return str(api.absolute_path(app)) if api.is_app_file(app) else app
