"""`tapwalk explore`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from tapwalk import api
from tapwalk.cli.options import (
    clear_data_option,
    max_actions_option,
    max_minutes_option,
    plugin_option,
    secrets_option,
    variables_option,
)


@click.command()
@click.argument("app", required=False)
@click.option(
    "--device",
    multiple=True,
    metavar="DEVICE",
    help="An adb serial, browser, browser:PROFILE_FOLDER, virtual:NAME or virtual:PATH. Repeat it "
    "to share the run among several.  [default: the only one attached]",
)
@api.out_option
@click.option(
    "--strategy", metavar="NAME", help="frontier (the default), hybrid, dfs or a plugin's."
)
@max_actions_option
@max_minutes_option
@click.option(
    "--max-depth",
    type=click.IntRange(min=0),
    metavar="N",
    help="Try nothing on screens more than N steps from the start.",
)
@click.option(
    "--seed", type=int, metavar="N", help="The same seed gives the same run.  [default: 0]"
)
@click.option(
    "--before",
    multiple=True,
    metavar="FLOW",
    help="Log in with this flow whenever its first target shows. May be repeated.",
)
@click.option(
    "--handler",
    "handlers",
    multiple=True,
    metavar="FLOW",
    help="Close a popup with this flow whenever its first target shows. May be repeated.",
)
@click.option(
    "--setup",
    multiple=True,
    metavar="FLOW",
    help="Play this flow once at the start, and explore its screens too. May be repeated.",
)
@variables_option
@secrets_option
@plugin_option
@click.option(
    "--from",
    "learn_from",
    metavar="RUN",
    help="Learn from an earlier run: visit its screens first, and leave for last the controls "
    "that did nothing or were traps.",
)
@click.option(
    "--from-here",
    is_flag=True,
    default=None,
    help="Begin on the screen that the app is showing, without restarting it first.",
)
@click.option(
    "--start",
    multiple=True,
    metavar="URI",
    help="Also explore from this deep link. May be repeated.",
)
@click.option(
    "--companion",
    "companions",
    multiple=True,
    metavar="PACKAGE",
    help="Operate this package's screens as the app's own. May be repeated.",
)
@click.option(
    "--keep-going",
    is_flag=True,
    default=None,
    help="Once every control and probe is done, spend the rest of the budget on random walks.",
)
@clear_data_option
@api.settings_options
@api.json_option
@api.verbose_option
def explore(
    app: str | None,
    device: tuple[str, ...],
    out: Path | None,
    config: api.SettingsSource,
    as_json: bool,
    verbose: bool,
    **flags: object,
) -> None:
    """Try every control of an app, and then try to break every screen.

    APP is a package name, a URL, or what to install first: an APK, or a folder or .apks file of
    split APKs. A virtual device needs none.
    """
    settings = config.load(**flags)
    report = api.watch_run(
        lambda watcher: api.explore(
            app, device=device, out=out, settings=settings, watcher=watcher
        ),
        as_json=as_json,
        verbose=verbose,
    )
    sys.exit(report.exit_status)
