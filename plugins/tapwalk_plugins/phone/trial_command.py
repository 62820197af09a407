"""The `tapwalk check-strategy` command."""

from __future__ import annotations

import sys
from dataclasses import asdict

import click

from tapwalk import api


@click.command("check-strategy")
@click.argument("strategy")
@api.settings_options
@api.json_option
def check_strategy(strategy: str, config: api.SettingsSource, as_json: bool) -> None:
    """Check that a strategy ends, covers a small app, and can be resumed.

    It needs no phone. Exits with 1 if a check fails.
    """
    from tapwalk_plugins.phone.trial import try_strategy

    verdicts = list(try_strategy(strategy, config.apply(api.default_settings())))
    if as_json:
        api.print_json(list(map(asdict, verdicts)))
    for verdict in () if as_json else verdicts:
        mark = click.style("ok  ", fg="green") if verdict.passed else click.style("fail", fg="red")
        click.echo(f"{mark}  {verdict.check:<9}{verdict.detail}")
    sys.exit(0 if all(verdict.passed for verdict in verdicts) else 1)
