"""`tapwalk record`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from shlex import quote
from threading import Event
from typing import TYPE_CHECKING

import click

from tapwalk import api

if TYPE_CHECKING:
    from tapwalk.flows.format import Step


@click.command()
@click.argument("app", required=False)
@click.option(
    "--device",
    default="",
    metavar="DEVICE",
    help="An adb serial, browser or browser:PROFILE_FOLDER.  "
    "[default: the only phone, or for a URL the browser]",
)
@click.option(
    "--out",
    type=click.Path(path_type=Path, dir_okay=False),
    default="flow.toml",
    show_default=True,
    metavar="FLOW",
    help="The file to write.",
)
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@api.settings_options
@api.json_option
def record(
    app: str | None, device: str, out: Path, force: bool, config: api.SettingsSource, as_json: bool
) -> None:
    """Record what you do as a flow, until Ctrl-C.

    APP is a package or a URL. The file is saved after every step.
    """
    from tapwalk.console.watch import stopping_on_signals
    from tapwalk.flows.format import Valued

    if out.exists() and not force:
        raise api.InputError(f"{out} exists. Choose another --out, or replace it with --force.")
    recorded: list[Step] = []

    def show(steps: Sequence[Step]) -> None:
        if not recorded:
            click.echo("Recording. Use the app, and press Ctrl-C here when you are done.", err=True)
        for number, step in enumerate(steps):
            if number >= len(recorded) or str(step) != str(recorded[number]):
                click.echo(f"{number + 1:>4}  {step}", err=True)
        recorded[:] = steps

    stop = Event()
    with stopping_on_signals(stop):
        api.record(out, app, device=device, settings=config.load(), stop=stop, on_step=show)
    valued = [step for step in recorded if isinstance(step, Valued)]
    secrets = list(dict.fromkeys(step.env for step in valued if step.env))
    labels = [step.label for step in valued if step.label and not step.env]
    if as_json:
        api.print_json({"flow": str(out), "steps": len(recorded), "labels": labels, "env": secrets})
        return
    click.echo(f"\nSaved {len(recorded)} steps in {out}.")
    if labels:
        click.echo(f"Columns that a CSV file can have: {', '.join(labels)}")
    settings = "".join(f"{name}=... " for name in secrets)
    option = f" --device {quote(device)}" if device else ""
    click.echo(f"Play it with: {settings}tapwalk play {quote(str(out))}{option}")
