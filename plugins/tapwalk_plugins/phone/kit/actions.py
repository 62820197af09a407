"""The actions that a control can perform, such as opening a screen or crashing the app."""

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
    """A basic action. The runtime calls `run` when the action is performed."""

    run: Callable[[Runtime], object]


Action: TypeAlias = "str | Layer | Step | Sequence[Action] | Callable[[], Action] | None"
"""What happens when a control is used.

An action is one of these:

- the name of a screen to open
- a `Dialog`, `Menu` or other `Layer` to show
- a step, such as the result of `go` or `crash`
- a sequence of actions, which are performed in order
- a function without arguments, which is called at that moment and may return another action
- None, which does nothing
"""


def go(screen: str, *args: object) -> Step:
    """Open the screen named `screen` on top of this one, passing `args` to its function."""
    return Step(lambda runtime: runtime.go(screen, args))


def replace(screen: str, *args: object) -> Step:
    """Open the screen named `screen` in place of this page, so that BACK skips this page.

    `args` are passed to the screen's function.
    """
    return Step(lambda runtime: runtime.go(screen, args, closing=1))


def restart(screen: str, *args: object) -> Step:
    """Close every open screen and open the one named `screen`, passing `args` to its function."""
    return Step(lambda runtime: runtime.go(screen, args, closing=len(runtime.stack)))


def back() -> Step:
    """Close the top screen. If it is the only one, go to the launcher instead."""
    return Step(lambda runtime: runtime.close())


def stay() -> Step:
    """Do nothing. As a page's `on_back`, this makes a page that BACK cannot leave."""
    return Step(lambda _: None)


def leave() -> Step:
    """Go to the launcher, and leave the app running in the background."""
    return Step(lambda runtime: runtime.process.leave())


def store(**values: object) -> Step:
    """Write the keyword arguments to `ui.data`, which lasts until the app's data is cleared."""
    return Step(lambda runtime: runtime.data.update(values))


def remember(**values: object) -> Step:
    """Write the keyword arguments to `ui.memory`, which lasts until the app's process ends."""
    return Step(lambda runtime: runtime.memory.update(values))


def effect(word: str) -> Step:
    """Add `word` as the `effect` of this event's journal line, so that a test can check for it."""
    return Step(lambda runtime: runtime.process.phone.note(effect=word))


def toast(text: str) -> Step:
    """Show a toast with this text. Clients read it with `getLastToast`, and it is not drawn."""

    def show(runtime: Runtime) -> None:
        runtime.process.phone.toast = text

    return Step(show)


def log(text: str, *, level: str = "I", tag: str = "App") -> Step:
    """Write `text` to the main buffer of the phone's log, with this logcat `level` and `tag`."""
    return Step(lambda runtime: runtime.process.write_log(level, tag, text))


def crash(
    error: str | None = None, *, native: bool = False, process: str = "", frames: Sequence[str] = ()
) -> Step:
    """Crash the app, and write a trace to the phone's log.

    - `error` is the Java exception line or, if `native` is set, the name of the native function
      that crashes.
    - `process` is the suffix of another process, such as `:sync`. Only that process dies, and the
      app carries on.
    - `frames` are the app's part of a Java trace, such as `a.b.c(SourceFile:3)`, innermost first.
    """
    cause = error or ("render" if native else DEFAULT_ERROR)
    return Step(
        lambda runtime: runtime.process.crash(cause, native=native, suffix=process, frames=frames)
    )


def freeze(seconds: float = math.inf, *, dialog: bool = True) -> Step:
    """Stop responding for `seconds`. It is logged as an ANR once an input has waited 5 seconds.

    With `dialog=False` the system shows no ANR dialog, so reading the screen keeps hanging.
    """
    return Step(lambda runtime: runtime.process.freeze(seconds, dialog=dialog))


def after(seconds: float, action: Action, *, real_time: bool = False) -> Step:
    """Perform `action` after `seconds`, unless this page has been closed by then.

    At the instant pace the wait lasts for one dump instead, unless `real_time` is set.
    """
    return Step(lambda runtime: runtime.after(seconds, action, real_time=real_time))


def ask(permission: str, granted: Action = None, denied: Action = None) -> Step:
    """Request a runtime permission such as `CAMERA`, and then perform `granted` or `denied`.

    If the app already has the permission, no dialog is shown and `granted` is performed at once.
    """
    return Step(lambda runtime: runtime.ask(permission, granted, denied))


def rotate() -> Step:
    """Turn the display from portrait to landscape, or back again, and keep it so."""

    def turn(runtime: Runtime) -> None:
        runtime.asked_rotation = 1 - runtime.display_for(runtime.stack[-1].fields).rotation % 2

    return Step(turn)
