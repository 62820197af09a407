"""`tapwalk worker`."""

from __future__ import annotations

import json
import logging
import math
import socket
from collections.abc import Iterator

import click

from tapwalk import api
from tapwalk.cli.options import secrets_option
from tapwalk.daemon.home import Home
from tapwalk.daemon.options import home_option
from tapwalk.hosts.options import (
    pool_name,
    pool_option,
    required_store,
    server_option,
    store_option,
)

_MOST_BROWSERS = 256


@click.command()
@server_option
@store_option
@pool_option
@click.option("--phones", is_flag=True, help="Offer every phone that is attached, now or later.")
@click.option(
    "--phone",
    multiple=True,
    metavar="[POOL=]SERIAL",
    help="Offer this phone whenever it is attached. May be repeated.",
)
@click.option(
    "--browsers",
    multiple=True,
    metavar="[POOL=]N",
    help="Offer to run N browsers or virtual phones at once. May be repeated.",
)
@click.option("--name", metavar="NAME", help="What `status` calls it.  [default: the host's name]")
@click.option(
    "--copy-every",
    type=click.FloatRange(min=0.1, max=86_400),
    default=15,
    show_default=True,
    metavar="S",
    help="The least seconds between two copies of a run to the store.",
)
@secrets_option
@home_option
@api.settings_options
@api.json_option
def worker(
    server: str | None,
    store: str | None,
    pool: str,
    phones: bool,
    phone: tuple[str, ...],
    browsers: tuple[str, ...],
    name: str | None,
    copy_every: float,
    home: Home,
    config: api.SettingsSource,
    as_json: bool,
    **flags: object,
) -> None:
    """Run a Temporal server's jobs on this host's phones and browsers, until Ctrl-C or SIGTERM.

    Its own settings override each job's, so give only those that belong to this host. It does not
    read tapwalk.toml.
    """
    if not server:
        raise click.UsageError("Name the Temporal server, with --server or TAPWALK_SERVER.")
    if not (phones or phone or browsers):
        raise click.UsageError("Say what this host offers: --phones, --phone or --browsers.")
    if math.isnan(copy_every):
        raise click.UsageError("--copy-every takes a number of seconds.")
    from tapwalk.hosts.attempt import Host
    from tapwalk.hosts.shared_store import SharedStore
    from tapwalk.hosts.worker import Offers, serve

    offers = Offers(
        {serial: own for own, serial in _by_pool(phone, pool)},
        pool if phones else None,
        {own: _count(most) for own, most in _by_pool(browsers, pool)},
    )
    settings = config.apply(api.default_settings(), **flags).with_absolute_paths()
    shared = SharedStore(required_store(store))
    host = Host(name or socket.gethostname(), home.path / "worker", shared, settings, copy_every)

    def announce() -> None:
        pools = sorted(offers.pools)
        text = f"{host.name} takes jobs from {server} for: {', '.join(pools)}"
        click.echo(json.dumps({"name": host.name, "pools": pools}) if as_json else text)

    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("tapwalk.hosts").setLevel(logging.INFO)
    # The log already says why an attempt has failed, and Temporal would add a traceback.
    logging.getLogger("temporalio.activity").setLevel(logging.ERROR)
    serve(server, host, offers, announce)


def _by_pool(given: tuple[str, ...], default: str) -> Iterator[tuple[str, str]]:
    for each in given:
        pool, equals, value = each.rpartition("=")
        yield pool_name(pool) if equals else default, value


def _count(text: str) -> int:
    if not (text.isdecimal() and len(text) < 5 and 1 <= int(text) <= _MOST_BROWSERS):
        raise click.UsageError(f"--browsers takes a number from 1 to {_MOST_BROWSERS}.")
    return int(text)
