"""`tapwalk phone`: run a virtual phone by itself."""

from __future__ import annotations

import json
import shlex
import signal
from contextlib import suppress
from pathlib import Path

import click

from tapwalk.api import TapwalkError
from tapwalk_plugins.phone.launcher import RunningPhone, start_phone
from tapwalk_plugins.phone.options import API_LEVELS, PACE_NAMES

_PORT = click.IntRange(0, 65535)


@click.command(context_settings={"show_default": True})
@click.argument("app", default="demo")
@click.option("--pace", type=click.Choice(PACE_NAMES), default="instant", help="How slow it is.")
@click.option("--seed", default=0, help="Seeds its delays and its window order.")
@click.option(
    "--android",
    type=click.IntRange(min(API_LEVELS), max(API_LEVELS)),
    default=14,
    help="The version of Android to behave like.",
)
@click.option(
    "--journal",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Append what happens to this file, as JSON lines.",
)
@click.option("--port", type=_PORT, default=0, help="The phone's port; 0 picks a free one.")
@click.option("--adb-port", type=_PORT, default=0, help="The private adb server's port, likewise.")
@click.option("--json", "as_json", is_flag=True, help="Print how to reach it as JSON.")
def phone(
    app: str,
    pace: str,
    seed: int,
    android: int,
    journal: Path | None,
    port: int,
    adb_port: int,
    as_json: bool,
) -> None:
    """Run a virtual phone until interrupted.

    APP is the name of a shipped app (default: demo), a recording's folder, or a Python file.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        start_phone(
            app,
            journal=journal,
            pace=pace,
            seed=seed,
            android=android,
            port=port,
            adb_port=adb_port,
        ) as running,
    ):
        click.echo(_as_json(running) if as_json else _as_text(running))
        running.process.wait()
        raise TapwalkError("The virtual phone ended unexpectedly.")


def _as_json(running: RunningPhone) -> str:
    facts = {"adb_port": running.adb_port, "serial": running.serial, "package": running.package}
    return json.dumps(facts | {"adb_path": str(running.adb_path)})


def _as_text(running: RunningPhone) -> str:
    return f"""\
The virtual phone is running. Stop it with Ctrl-C.

  adb port  {running.adb_port}
  serial    {running.serial}
  package   {running.package}

In another terminal:

  {shlex.quote(str(running.adb_path))} -P {running.adb_port} devices -l
  ANDROID_ADB_SERVER_PORT={running.adb_port} tapwalk explore {running.package}"""
