"""The `tapwalk devices` command."""

from __future__ import annotations

from dataclasses import asdict

import click

from tapwalk import api


@click.command()
@api.settings_options
@api.json_option
def devices(config: api.SettingsSource, as_json: bool) -> None:
    """List the attached phones and emulators."""
    from tapwalk_plugins.android.adb import AdbServer
    from tapwalk_plugins.android.phones import list_phones
    from tapwalk_plugins.android.settings import AndroidSettings

    phones = list_phones(AdbServer.of(config.load()[AndroidSettings]))
    if as_json:
        api.print_json([asdict(phone) | {"advice": phone.advice} for phone in phones])
        return
    for phone in phones:
        state = phone.state if phone.advice else "ready"
        click.echo(f"{phone.serial:<24} {state:<14} {phone.model}".rstrip())
        if phone.advice:
            click.echo(f"  {phone.advice}")
    if not phones:
        click.echo("No device is attached. `tapwalk demo` needs none.")
