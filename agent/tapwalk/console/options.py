"""Options that many commands take. This module imports little, so that `--help` is quick."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tapwalk.runs import registry

if TYPE_CHECKING:
    from tapwalk.settings.loader import Settings

DEFAULT_FILE = Path("tapwalk.toml")

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
verbose_option = click.option(
    "-v", "--verbose", is_flag=True, help="Add every device call to the run's log."
)
out_option = click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="RUN",
    help="The folder for the run.  [default: runs/DATE-TIME]",
)


@dataclass(frozen=True)
class SettingsSource:
    """The settings options of one command line.

    `file` is the path that `--config` gave, if any, and `assignments` holds each `--set`.
    """

    file: Path | None
    assignments: tuple[str, ...]

    def load(self, **flags: object) -> Settings:
        """Return the defaults, overridden by the file, then `--set`, then the flags.

        A flag is named `table__key`. One of the `[explore]` table needs only its key.
        """
        settings = registry.default_settings()
        if self.file is None and DEFAULT_FILE.exists():
            settings = settings.with_file(DEFAULT_FILE)
        return self.apply(settings, **flags)

    def apply(self, settings: Settings, **flags: object) -> Settings:
        """Override `settings` with only what this command line names."""
        if self.file is not None:
            settings = settings.with_file(self.file)
        settings = settings.with_assignments(self.assignments)
        for name, value in flags.items():
            table, _, key = name.rpartition("__")
            if value is not None and value != ():
                settings = settings.updated({table or "explore": {key: value}}, "options")
        return settings


def settings_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add `--config` and `--set`, which reach the command as one `SettingsSource`, `config`."""

    @click.option(
        "--config",
        type=click.Path(path_type=Path),
        metavar="FILE",
        help="Read settings from FILE. tapwalk.toml is then not read.",
    )
    @click.option(
        "--set",
        "assignments",
        multiple=True,
        metavar="SECTION.KEY=VALUE",
        help="Change one setting. May be repeated.",
    )
    @functools.wraps(command)
    def with_source(config: Path | None, assignments: tuple[str, ...], **others: Any) -> None:
        command(config=SettingsSource(config, assignments), **others)

    return with_source


def print_json(value: object) -> None:
    """Print a value as the one JSON result of a command."""
    click.echo(json.dumps(value, indent=2))
