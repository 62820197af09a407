"""The entry point. It finds the subcommands, and turns errors into a message and an exit status."""

from __future__ import annotations

import gc
from keyword import iskeyword
from pkgutil import resolve_name
from typing import Any

import click

from tapwalk.cli.streams import make_streams_lossy, require_output_delivered
from tapwalk.errors import TapwalkError
from tapwalk.hooks import loader

# Python's own 700 has it look for garbage many times within each snapshot's nodes.
# Older objects are then looked at after every second time, or dead snapshots would pile up.
_COLLECTION_THRESHOLDS = (10_000, 2, 2)
_RUN_COMMANDS = ("explore", "resume", "play", "record", "import", "goto", "report", "diff")
_DAEMON_COMMANDS = ("daemon", "submit", "status", "stop", "ui", "worker")
_OWN_COMMANDS = (*_RUN_COMMANDS, "inspect", "ocr", "doctor", "plugins", *_DAEMON_COMMANDS)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(dict.fromkeys([*_OWN_COMMANDS, *sorted(loader.usable("commands"))]))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _OWN_COMMANDS:
            name = f"{cmd_name}_" if iskeyword(cmd_name) else cmd_name
            command = resolve_name(f"tapwalk.cli.{name}:{name}")
        else:
            command = (offer := loader.offered("commands").get(cmd_name)) and offer.thing
        return command if isinstance(command, click.Command) else None

    def main(self, *arguments: Any, **options: Any) -> Any:
        make_streams_lossy()
        return super().main(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        """Run a command. Status 1 is a verdict on the app, so no error may end with it."""
        try:
            result = super().invoke(ctx)
            require_output_delivered()  # a command that has a verdict has exited with it by now
            return result
        except TapwalkError as error:
            message, status = f"Error: {error}", error.exit_status
        except (KeyboardInterrupt, click.Abort):
            message, status = "\nInterrupted.", TapwalkError.exit_status
        except (click.ClickException, click.exceptions.Exit):
            raise
        except Exception as error:
            message, status = f"Error: {loader.blame(error)}", TapwalkError.exit_status
        click.echo(message, err=True)
        raise click.exceptions.Exit(status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tapwalk")
def main() -> None:
    """Explore an Android or web app unattended. To see it work at once, run `tapwalk demo`."""
    gc.set_threshold(*_COLLECTION_THRESHOLDS)
