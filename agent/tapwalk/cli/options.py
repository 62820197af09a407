"""The options that several of the core's commands share."""

import click

max_actions_option = click.option(
    "--max-actions",
    type=click.IntRange(min=1),
    metavar="N",
    help="Stop once the whole run has sent N actions.",
)
max_minutes_option = click.option(
    "--max-minutes",
    type=click.FloatRange(min=0, min_open=True),
    metavar="M",
    help="Stop once the whole run has taken M minutes.",
)
plugin_option = click.option(
    "--plugin",
    "plugins__files",
    multiple=True,
    metavar="FILE.py",
    help="Load your own rules from this file. May be repeated.",
)
secrets_option = click.option(
    "--secrets",
    "flows__secrets",
    metavar="FILE",
    help="Take a flow's secrets from the NAME=value lines of FILE. Only its path is stored.",
)
clear_data_option = click.option(
    "--clear-data", is_flag=True, default=None, help="Delete the app's data before starting."
)


def _as_table(
    _: click.Context, __: click.Parameter, given: tuple[str, ...]
) -> dict[str, str] | None:
    if not all("=" in each for each in given):
        raise click.BadParameter("write it as NAME=VALUE")
    return {name: value for name, _, value in (each.partition("=") for each in given)} or None


variables_option = click.option(
    "--var",
    "flows__variables",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_as_table,
    help="Give a value to a variable of the flows. It is stored with the run. May be repeated.",
)
