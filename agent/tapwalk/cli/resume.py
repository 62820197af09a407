"""`tapwalk resume`."""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

from tapwalk import api
from tapwalk.cli.options import max_actions_option, max_minutes_option, secrets_option


@click.command()
@click.argument("run", type=click.Path(path_type=Path))
@click.option("--strategy", metavar="NAME", help="Carry on with another strategy.")
@max_actions_option
@max_minutes_option
@click.option(
    "--allow-changed-build", is_flag=True, help="Carry on although the app has been replaced."
)
@secrets_option
@api.settings_options
@api.json_option
@api.verbose_option
def resume(
    run: Path,
    allow_changed_build: bool,
    config: api.SettingsSource,
    as_json: bool,
    verbose: bool,
    **flags: Any,
) -> None:
    """Carry on with a run that was stopped or killed.

    It keeps its device and settings. A budget that is spent is lifted, unless you give a new one.
    On a finished run, it applies a new findings.known or [require], and writes the outputs again.
    """
    change = partial(config.apply, **flags)
    report = api.watch_run(
        lambda watcher: api.resume(
            run, change=change, allow_changed_build=allow_changed_build, watcher=watcher
        ),
        as_json=as_json,
        verbose=verbose,
    )
    sys.exit(report.exit_status)
