"""`tapwalk daemon`."""

from __future__ import annotations

import json
import logging
from typing import Any

import click

from tapwalk import api
from tapwalk.daemon.home import Home
from tapwalk.daemon.options import home_option
from tapwalk.daemon.policy import Policy

_SECONDS = click.FloatRange(min=0, min_open=True, max=86_400)


@click.command(context_settings={"show_default": True})
@home_option
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The API's port on loopback; 0 picks a free one.",
)
@click.option(
    "--virtual-jobs",
    type=click.IntRange(min=1),
    default=Policy.virtual_jobs,
    metavar="N",
    help="Run at most N jobs on virtual phones or browsers at once.",
)
@click.option(
    "--restarts",
    type=click.IntRange(min=0),
    default=Policy.restarts,
    metavar="N",
    help="Give a job up after N restarts without progress.",
)
@click.option(
    "--backoff-seconds",
    type=_SECONDS,
    default=Policy.backoff_seconds,
    metavar="S",
    help="The wait before a first restart. It doubles with each.",
)
@click.option(
    "--stuck-seconds",
    type=_SECONDS,
    default=Policy.stuck_seconds,
    metavar="S",
    help="Restart a worker that is silent for this long.",
)
@api.settings_options
@api.json_option
def daemon(home: Home, port: int, config: api.SettingsSource, as_json: bool, **policy: Any) -> None:
    """Run submitted jobs, until Ctrl-C or SIGTERM.

    Its settings say where the phones are, and each new run starts from them.
    """
    from tapwalk.daemon.server import serve

    def announce(address: dict[str, object]) -> None:
        text = f"Listening on {address['url']}. The queue and the token are in {home.path}."
        click.echo(json.dumps(address | {"home": str(home.path)}) if as_json else text)

    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("tapwalk.daemon").setLevel(logging.INFO)
    serve(home, port, config.load(), Policy(**policy), announce)
