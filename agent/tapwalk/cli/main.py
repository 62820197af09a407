"""The entry point. It finds the subcommands, and turns errors into a message and an exit status."""

from __future__ import annotations

from typing import Any

import click

from tapwalk import registry
from tapwalk.errors import TapwalkError

_OWN_COMMANDS = (
    *("explore", "resume", "play", "record", "goto", "report", "diff", "inspect", "ocr", "doctor"),
    *("daemon", "submit", "status", "stop", "ui"),
)


class _Commands(click.Group):
    def _offered(self) -> dict[str, object]:
        own = {name: f"tapwalk.cli.{name}:{name}" for name in _OWN_COMMANDS}
        return own | dict(sorted(registry.offered("commands").items())) | own

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._offered())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command: click.Command | None = registry.load(self._offered().get(cmd_name))
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except TapwalkError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(error.exit_status)
        except KeyboardInterrupt:
            click.echo("\nInterrupted.", err=True)
            ctx.exit(TapwalkError.exit_status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tapwalk")
def main() -> None:
    """Explore an Android app unattended. To see it work with no phone, run `tapwalk demo`."""
