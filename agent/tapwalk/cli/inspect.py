"""`tapwalk inspect`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tapwalk import api

if TYPE_CHECKING:
    from tapwalk.api import Settings, Snapshot


@click.command()
@click.argument(
    "paths", nargs=-1, type=click.Path(path_type=Path), metavar="[DUMP.xml | RECORDING]..."
)
@click.option("--device", metavar="DEVICE", help="Inspect what this device shows now.")
@api.settings_options
@api.json_option
def inspect(
    paths: tuple[Path, ...], device: str | None, config: api.SettingsSource, as_json: bool
) -> None:
    """Show a screen's id and controls, and which the guard stops.

    With no file, this reads the screen of the only attached device.
    """
    settings = config.load()
    screens = [screen for path in paths for screen in api.read_screens(path)]
    if device is not None or not paths:
        screens.append(_read_device(device or "", settings))
    described = [_describe(source, snapshot, settings) for source, snapshot in screens]
    if as_json:
        api.print_json(described)
    else:
        _print(described)


def _read_device(address: str, settings: Settings) -> tuple[str, Snapshot]:
    from tapwalk.cli.screen import showing
    from tapwalk.runs.lifecycle import manage_device

    with showing(address, settings) as device:
        managed = manage_device(device, settings)
        return device.info.address, managed.with_pictured(managed.snapshot())


def _describe(source: str, snapshot: Snapshot, settings: Settings) -> dict[str, Any]:
    from tapwalk.drive.analysis import ScreenAnalysis
    from tapwalk.runs.lifecycle import extensions_for
    from tapwalk.ui.element import controls_of

    analysis = ScreenAnalysis(snapshot, settings, extensions_for(settings))
    return {
        "source": source,
        "screen": analysis.identity.id,
        "name": analysis.identity.name,
        "package": snapshot.front and snapshot.front.package,
        "elements": [
            {
                "stable_id": control.node.stable_id,
                "score": control.node.stability_score,
                "label": control.label,
                "bounds": control.node.bounds,
                "action": control.verb,
                "enabled": control.node.enabled,
                "guarded": analysis.guard.judge(control.verb, control.node).objection,
            }
            for control in controls_of(snapshot)
        ],
    }


def _print(described: list[dict[str, Any]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from tapwalk.ui.text import one_line

    console = Console(highlight=False)
    for screen in described:
        heading = f"  {screen['name']}  screen {screen['screen']}"
        console.print(Text.assemble((screen["source"], "bold"), heading))
        table = Table(box=None, header_style="dim", padding=(0, 0, 0, 2))
        for column in ("label", "action", "score", "stable id", "guarded"):
            table.add_column(column, overflow="fold")
        for element in screen["elements"]:
            table.add_row(
                Text(element["label"], "" if element["enabled"] else "dim"),
                element["action"],
                str(element["score"]),
                Text(one_line(element["stable_id"], 80)),
                Text(element["guarded"] or "", "yellow"),
            )
        console.print(table if screen["elements"] else "  No controls.", "")
