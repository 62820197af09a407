"""Options that many commands take. Importing this is quick, so that `--help` is."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tapwalk import registry

if TYPE_CHECKING:
    from tapwalk.settings import Settings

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

    def load(self, **explore: object) -> Settings:
        """The defaults, then the file, then `--set`, then any `[explore]` values from flags."""
        settings = registry.default_settings()
        if self.file is None and DEFAULT_FILE.exists():
            settings = settings.with_file(DEFAULT_FILE)
        return self.apply(settings, **explore)

    def apply(self, settings: Settings, **explore: object) -> Settings:
        """Lay only what this command line names over `settings`."""
        if self.file is not None:
            settings = settings.with_file(self.file)
        flags = {name: value for name, value in explore.items() if value is not None}
        return settings.with_assignments(self.assignments).updated({"explore": flags}, "options")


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
