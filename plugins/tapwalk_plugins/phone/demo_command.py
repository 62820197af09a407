"""The `tapwalk demo` command."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from tapwalk import api

_SHORT = {"probes": dict.fromkeys(["conditions", "haste", "settings", "text"], False)}


@click.command()
@api.out_option
@api.settings_options
@api.json_option
@api.verbose_option
def demo(out: Path | None, config: api.SettingsSource, as_json: bool, verbose: bool) -> None:
    """Explore a sample app on the virtual phone, and find its three bugs.

    It does not read tapwalk.toml, which describes your own app. To try a settings file on the
    sample app, name it with --config.
    """
    settings = config.apply(api.default_settings().updated(_SHORT))
    report = api.watch_run(
        lambda watcher: api.explore(
            device="virtual:demo", out=out, settings=settings, watcher=watcher
        ),
        as_json=as_json,
        verbose=verbose,
    )
    if report.run.outcome == "interrupted":
        sys.exit(report.exit_status)
    if not report.findings:
        click.echo("None of the bugs that are planted in the demo app was found.", err=True)
        sys.exit(1)
    if not as_json:
        click.echo(
            "To stay short, the demo leaves out four families of probes. To run them all:\n"
            + report.command("explore", "--device", "virtual:demo")
        )
    sys.exit(0)  # as a verdict, which holds even if the summary could not be printed
