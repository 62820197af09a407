"""What a control can do."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from tapwalk_plugins.phone.system.traces import DEFAULT_ERROR

if TYPE_CHECKING:
    from tapwalk_plugins.phone.kit.layout import Layer
    from tapwalk_plugins.phone.kit.runtime import Runtime


@dataclass(frozen=True)
class Step:
    run: Callable[[Runtime], object]


Action: TypeAlias = "str | Layer | Step | Sequence[Action] | Callable[[], Action] | None"
"""A screen's name, a dialog or menu to show, a step, several actions, or a function.

A function is called when the control is used, and may return another action.
"""


def go(screen: str, *args: object) -> Step:
    """Open a screen, passing `args` to its function."""
    return Step(lambda runtime: runtime.go(screen, args))


def replace(screen: str, *args: object) -> Step:
    """Open a screen in place of this page, so that BACK skips it."""
    return Step(lambda runtime: runtime.go(screen, args, closing=1))


def restart(screen: str, *args: object) -> Step:
    """Open a screen in place of all others."""
    return Step(lambda runtime: runtime.go(screen, args, closing=len(runtime.stack)))


def back() -> Step:
    return Step(lambda runtime: runtime.close())


def stay() -> Step:
    """Do nothing. As a page's `on_back`, it makes a trap."""
    return Step(lambda _: None)


def leave() -> Step:
    """Give way to the launcher."""
    return Step(lambda runtime: runtime.process.leave())


def store(**values: object) -> Step:
    """Set keys of `ui.data`."""
    return Step(lambda runtime: runtime.data.update(values))


def remember(**values: object) -> Step:
    """Set keys of `ui.memory`."""
    return Step(lambda runtime: runtime.memory.update(values))


def effect(word: str) -> Step:
    """Put a word in the journal's line for this event."""
    return Step(lambda runtime: runtime.process.phone.note(effect=word))


def toast(text: str) -> Step:
    def show(runtime: Runtime) -> None:
        runtime.process.phone.toast = text

    return Step(show)


def log(text: str, *, level: str = "I", tag: str = "App") -> Step:
    """Write to the main buffer of the phone's log."""
    return Step(lambda runtime: runtime.process.write_log(level, tag, text))


def crash(
    error: str | None = None, *, native: bool = False, process: str = "", frames: Sequence[str] = ()
) -> Step:
    """Crash with a Java exception line, or if `native`, in the function of that name.

    With a `process` such as `:sync`, only that process dies and the app carries on.
    `frames` are the app's part of a Java trace, such as `a.b.c(SourceFile:3)`, innermost first.
    """
    cause = error or ("render" if native else DEFAULT_ERROR)
    return Step(
        lambda runtime: runtime.process.crash(cause, native=native, suffix=process, frames=frames)
    )


def freeze(seconds: float = math.inf, *, dialog: bool = True) -> Step:
    """Stop responding. Without the system's `dialog`, reading the screen just keeps hanging."""
    return Step(lambda runtime: runtime.process.freeze(seconds, dialog=dialog))


def after(seconds: float, action: Action, *, real_time: bool = False) -> Step:
    """Act later, unless this page has been closed by then.

    At the instant pace the wait lasts one dump, unless it is to be in `real_time`.
    """
    return Step(lambda runtime: runtime.after(seconds, action, real_time=real_time))


def ask(permission: str, granted: Action = None, denied: Action = None) -> Step:
    """Request a runtime permission such as `CAMERA`, unless it has been granted already."""
    return Step(lambda runtime: runtime.ask(permission, granted, denied))


def rotate() -> Step:
    """Turn the display between portrait and landscape."""

    def turn(runtime: Runtime) -> None:
        runtime.landscape = not runtime.landscape

    return Step(turn)
