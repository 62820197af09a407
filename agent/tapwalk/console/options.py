"""Options that many commands take. Importing this is quick, so that `--help` is."""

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
    """The `--config` and `--set` options of one command line."""

    file: Path | None
    assignments: tuple[str, ...]

    def load(self, **flags: object) -> Settings:
        """The defaults, then the file, then `--set`, then the flags that were given.

        A flag is named `table__key`, or for `[explore]` by its key alone.
        """
        settings = registry.default_settings()
        if self.file is None and DEFAULT_FILE.exists():
            settings = settings.with_file(DEFAULT_FILE)
        return self.apply(settings, **flags)

    def apply(self, settings: Settings, **flags: object) -> Settings:
        """Lay only what this command line names over `settings`."""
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
        help="Read settings from FILE in place of tapwalk.toml.",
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
    click.echo(json.dumps(value, indent=2))
