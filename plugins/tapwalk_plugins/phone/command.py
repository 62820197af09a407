"""`tapwalk phone`: run a virtual phone by itself."""

from __future__ import annotations

import json
import shlex
import signal
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from tapwalk.api import TapwalkError
from tapwalk_plugins.phone.launcher import RunningPhone, start_phone
from tapwalk_plugins.phone.makers import MAKERS
from tapwalk_plugins.phone.options import API_LEVELS, FAULTS, MAX_PHONES, PACE_NAMES, TOOLKITS

_PORT = click.IntRange(0, 65535)


@click.command(context_settings={"show_default": True})
@click.argument("app", default="demo")
@click.option("--pace", type=click.Choice(PACE_NAMES), default="instant", help="How slow it is.")
@click.option("--seed", default=0, help="Seeds its delays, its window order and its faults.")
@click.option(
    "--android",
    type=click.IntRange(min(API_LEVELS), max(API_LEVELS)),
    default=14,
    help="The version of Android to behave like.",
)
@click.option(
    "--maker", type=click.Choice(list(MAKERS)), default="stock", help="Whose habits it has."
)
@click.option(
    "--toolkit",
    type=click.Choice(TOOLKITS),
    default="views",
    help="What an app in Python seems to be built with.",
)
@click.option(
    "--journal",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Append what happens to this file, as JSON lines.",
)
@click.option(
    "--fault",
    "faults",
    type=click.Choice([*FAULTS, "all"]),
    multiple=True,
    metavar="KIND",
    help=f"Inject this fault now and then; can be repeated. One of {', '.join(FAULTS)}, or all.",
)
@click.option(
    "--fault-every",
    type=click.IntRange(min=1),
    default=20,
    metavar="N",
    help="Inputs from one fault to the next, on average.",
)
@click.option(
    "--fault-seconds",
    type=click.FloatRange(min=0, min_open=True),
    default=0.3,
    metavar="S",
    help="How long a fault lasts at most.",
)
@click.option(
    "--count", type=click.IntRange(1, MAX_PHONES), default=1, help="How many phones to run."
)
@click.option("--port", type=_PORT, default=0, help="The first phone's port; 0 picks free ones.")
@click.option("--adb-port", type=_PORT, default=0, help="The adb server's port, or 0 for any.")
@click.option("--json", "as_json", is_flag=True, help="Print how to reach it as JSON.")
def phone(app: str, as_json: bool, **options: Any) -> None:
    """Run a virtual phone until interrupted.

    APP is the name of a shipped app (default: demo), a recording's folder, or a Python file.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), start_phone(app, **options) as running:
        click.echo(_as_json(running) if as_json else _as_text(running))
        running.process.wait()
        raise TapwalkError("The virtual phone ended unexpectedly.")


def _as_json(running: RunningPhone) -> str:
    facts = {"adb_port": running.adb_port, "serial": running.serial, "package": running.package}
    return json.dumps(facts | {"serials": running.serials, "adb_path": str(running.adb_path)})


def _as_text(running: RunningPhone) -> str:
    devices = "".join(f" --device {serial}" for serial in running.serials)
    return f"""\
The virtual phone is running. Stop it with Ctrl-C.

  adb port  {running.adb_port}
  serial    {" ".join(running.serials)}
  package   {running.package}

In another terminal:

  {shlex.quote(str(running.adb_path))} -P {running.adb_port} devices -l
  tapwalk explore {running.package} --set android.adb_port={running.adb_port}{devices}"""
