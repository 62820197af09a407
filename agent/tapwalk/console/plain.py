"""The console that tapwalk's summaries are printed on."""

from __future__ import annotations

from rich.console import Console


def plain_console(*, stderr: bool = False) -> Console:
    """It adds no colours of its own, and never breaks a line, so a command can be copied."""
    return Console(stderr=stderr, highlight=False, soft_wrap=True)
