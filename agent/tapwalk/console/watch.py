"""Follows a run on the terminal: progress, Ctrl-C and the closing summary."""

from __future__ import annotations

import logging
import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from threading import Event

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from tapwalk.console.options import print_json
from tapwalk.console.plain import plain_console
from tapwalk.console.summary import print_summary
from tapwalk.drive.progress import Progress, Watcher, duration
from tapwalk.report.model import Report
from tapwalk.store.log import LOGGERS

_SECONDS_BETWEEN_LINES = 10


def watch_run(start: Callable[[Watcher], Report], *, as_json: bool, verbose: bool) -> Report:
    """Call `start`, show how its run is going, and print how it ended."""
    console = plain_console(stderr=True)
    stop = Event()
    with ExitStack() as stack:
        stack.enter_context(stopping_on_signals(stop))
        stack.enter_context(_warnings_on(console, verbose))
        if console.is_terminal:
            live = Live(Text("Connecting…", "dim"), console=console, transient=True)
            stack.enter_context(live)
            report = start(Watcher(lambda progress: live.update(_panel(progress, stop)), stop))
        else:
            report = start(Watcher(_PlainLines(console), stop))
    if as_json:
        print_json(report.summary())
    print_summary(report, console if as_json else plain_console())
    return report


def _panel(progress: Progress, stop: Event) -> RenderableType:
    bar = Table.grid(padding=(0, 2))
    bar.add_row(ProgressBar(max(progress.total, 1), progress.settled, width=24), str(progress))
    hint = "Stopping after this step…" if stop.is_set() else "Ctrl-C stops; the run can be resumed."
    return Group(
        Text.assemble((progress.app, "bold"), f"  {duration(progress.seconds)}  ", progress.screen),
        bar,
        Text(hint, "dim"),
    )


class _PlainLines:
    """Prints progress for a pipe or a CI log: a line for each new screen, and one now and then."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._screens = 0
        self._printed_at = 0.0

    def __call__(self, progress: Progress) -> None:
        is_due = progress.seconds - self._printed_at >= _SECONDS_BETWEEN_LINES
        if is_due or progress.screens > self._screens:
            self._screens, self._printed_at = progress.screens, progress.seconds
            line = f"{duration(progress.seconds):>7}  {progress}  {progress.screen}"
            self._console.print(Text(line))


class _ConsoleHandler(logging.Handler):
    def __init__(self, console: Console) -> None:
        super().__init__(logging.WARNING)
        self._console = console

    def emit(self, record: logging.LogRecord) -> None:
        self._console.print(Text(record.getMessage(), "yellow"))


@contextmanager
def _warnings_on(console: Console, verbose: bool) -> Iterator[None]:
    handler = _ConsoleHandler(console)
    for name in LOGGERS:
        logging.getLogger(name).addHandler(handler)
        logging.getLogger(name).setLevel(logging.DEBUG if verbose else logging.INFO)
    try:
        yield
    finally:
        for name in LOGGERS:
            logging.getLogger(name).removeHandler(handler)


@contextmanager
def stopping_on_signals(stop: Event) -> Iterator[None]:
    """The first signal stops at the next step, and a second Ctrl-C at once.

    A hangup stops nothing, since the work needs no terminal.
    """

    def on_signal(number: int, frame: object) -> None:
        if stop.is_set() and number == signal.SIGINT:
            raise KeyboardInterrupt
        stop.set()

    earlier = {
        number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGTERM)
    }
    earlier[signal.SIGHUP] = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
