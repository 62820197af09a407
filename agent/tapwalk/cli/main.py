"""The entry point. It finds the subcommands, and turns errors into a message and an exit status."""

from __future__ import annotations

import gc
from pkgutil import resolve_name
from typing import Any

import click

from tapwalk.errors import TapwalkError
from tapwalk.hooks import loader
from tapwalk.hooks.watchdog import explained

# With Python's 700, a fifth of the time for loading a long run goes on looking for garbage.
_OBJECTS_BETWEEN_COLLECTIONS = 10_000
_RUN_COMMANDS = ("explore", "resume", "play", "record", "goto", "report", "diff")
_DAEMON_COMMANDS = ("daemon", "submit", "status", "stop", "ui")
_OWN_COMMANDS = (*_RUN_COMMANDS, "inspect", "ocr", "doctor", "plugins", *_DAEMON_COMMANDS)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(dict.fromkeys([*_OWN_COMMANDS, *sorted(loader.usable("commands"))]))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _OWN_COMMANDS:
            command = resolve_name(f"tapwalk.cli.{cmd_name}:{cmd_name}")
        else:
            command = (offer := loader.offered("commands").get(cmd_name)) and offer.thing
        return command if isinstance(command, click.Command) else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except TapwalkError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(error.exit_status)
        except KeyboardInterrupt:
            click.echo("\nInterrupted.", err=True)
            ctx.exit(TapwalkError.exit_status)
        except (click.ClickException, click.Abort, click.exceptions.Exit):
            raise
        except Exception as error:
            if (plugin := loader.blamed_for(error)) is None:
                raise
            click.echo(f"Error: The plugin {plugin.name} failed: {explained(error)}", err=True)
            ctx.exit(TapwalkError.exit_status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tapwalk")
def main() -> None:
    """Explore an Android app unattended. To see it work with no phone, run `tapwalk demo`."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
