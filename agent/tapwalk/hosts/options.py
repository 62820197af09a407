"""The options of the commands that use a Temporal server. They load none of its libraries."""

from __future__ import annotations

import re
from importlib.util import find_spec

import click

from tapwalk.errors import InputError

DEFAULT_POOL = "default"
_POOL = re.compile(r"[\w.-]{1,64}", re.ASCII)


def pool_name(name: str) -> str:
    if not _POOL.fullmatch(name):
        raise InputError(
            f'A pool\'s name is up to 64 letters, digits, "_", "." and "-", and not "{name}".'
        )
    return name


def is_typed(option: str) -> bool:
    source = click.get_current_context().get_parameter_source(option)
    return source is click.core.ParameterSource.COMMANDLINE


def _chosen_server(context: click.Context, _: click.Parameter, server: str | None) -> str | None:
    # Options that were typed are read first, so it is known by now whether --home was.
    if context.command.name != "worker" and is_typed("home") and not is_typed("server"):
        return None
    if server and not all(map(find_spec, ("temporalio", "fsspec", "cryptography"))):
        raise InputError(
            "--server needs more libraries. In a clone of tapwalk, run: pip install '.[hosts]'"
        )
    return server


def required_store(store: str | None) -> str:
    if not store:
        raise click.UsageError("Name the shared folder or bucket, with --store or TAPWALK_STORE.")
    return store


server_option = click.option(
    "--server",
    envvar="TAPWALK_SERVER",
    metavar="HOST:PORT",
    callback=_chosen_server,
    help="The Temporal server that schedules jobs on many machines.  [default: $TAPWALK_SERVER]",
)
store_option = click.option(
    "--store",
    envvar="TAPWALK_STORE",
    metavar="URL",
    help="The folder or s3://BUCKET/PATH that those machines share.  [default: $TAPWALK_STORE]",
)
pool_option = click.option(
    "--pool",
    default=DEFAULT_POOL,
    show_default=True,
    metavar="NAME",
    callback=lambda _context, _option, name: pool_name(name),
    help="The pool of phones and browsers on the server.",
)
