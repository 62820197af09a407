"""The option that all the daemon's commands take."""

from __future__ import annotations

from pathlib import Path

import click

from tapwalk.daemon.home import Home, default_home


def job_number(name: str) -> int:
    if not (name.isdecimal() and len(name) < 19 and int(name)):
        raise click.UsageError(f"The daemon's jobs have numbers. For {name}, give --server.")
    return int(name)


home_option = click.option(
    "--home",
    type=click.Path(path_type=Path),
    envvar="TAPWALK_HOME",
    metavar="DIR",
    callback=lambda _context, _option, path: Home((path or default_home()).absolute()),
    help="The daemon's folder.  [default: $TAPWALK_HOME, or else tapwalk in your state folder]",
)
