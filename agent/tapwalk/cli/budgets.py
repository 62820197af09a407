"""The budget options that `explore` and `resume` share."""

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
