"""Prints docs/commands.md, from the commands' own help."""

from __future__ import annotations

import click

from tapwalk.cli.main import main
from tapwalk.hooks import loader


def reference() -> str:
    top = click.Context(main, info_name="tapwalk", terminal_width=100, **main.context_settings)
    others = {n for n, offer in loader.offered("commands").items() if not offer.plugin.is_built_in}
    parts = ["# Commands\n\n`make docs` writes this page from each command's `--help`.\n"]
    for name in main.list_commands(top):
        if name not in others and (command := main.get_command(top, name)):
            shown = command.get_help(click.Context(command, top, info_name=name))
            parts.append(f"## {name}\n\n```text\n{shown}\n```\n")
    return "\n".join(parts)


if __name__ == "__main__":
    print(reference(), end="")
