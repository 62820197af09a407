"""Calls a plugin's code so that it can neither hang tapwalk nor end it with a traceback."""

from __future__ import annotations

import importlib
import logging
import os
import pkgutil
import threading
import traceback
import weakref
from collections.abc import Callable
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from tapwalk.errors import InputError, PluginError, SlowPattern

log = logging.getLogger(__name__)

T = TypeVar("T")
_Answer = tuple[Any, BaseException | None]
_NAME = "watched plugin"
_NOT_THE_PLUGINS = ("<", __file__, pkgutil.__file__, *importlib.__path__)
_own = threading.local()
os.register_at_fork(after_in_child=lambda: vars(_own).clear())  # threads do not survive a fork


def watched(
    who: str, seconds: float, call: Callable[..., T], *arguments: object, may_refuse: bool = False
) -> T:
    """Call a plugin's function on another thread, and wait for it for so many seconds.

    A failure or a timeout raises a `PluginError` whose message begins with `who`. With
    `may_refuse`, the plugin's own `InputError` is passed on unchanged.
    """
    if threading.current_thread().name == _NAME:
        return call(*arguments)  # the outer call is watched
    deputy: _Deputy = getattr(_own, "deputy", None) or _Deputy()
    _own.deputy = None  # a thread that is stuck in a call must not be reused
    deputy.calls.put(lambda: call(*arguments))
    try:
        answer: T
        answer, error = deputy.answers.get(timeout=seconds)
    except Empty:
        deputy.dismiss()
        raise PluginError(f"{who} gave no answer in {seconds:g} s") from None
    _own.deputy = deputy
    if isinstance(error, PluginError | SlowPattern) or (
        may_refuse and isinstance(error, InputError)
    ):
        raise error
    if error is not None:
        log.info("%s failed", who, exc_info=error)
        raise PluginError(f"{who} failed: {explained(error)}") from error
    return answer


def explained(error: BaseException) -> str:
    """Describe an error in one line, with the place in the plugin at which it was raised."""
    said = traceback.format_exception_only(error)[-1].strip().partition("\n")[0][:300]
    stack = traceback.extract_tb(error.__traceback__)
    frames = [frame for frame in stack if not frame.filename.startswith(_NOT_THE_PLUGINS)]
    if isinstance(error, SyntaxError):
        return f"{said} ({error.filename}, line {error.lineno})"
    return f"{said} ({frames[-1].filename}, line {frames[-1].lineno})" if frames else said


class _Deputy:
    """A thread that makes the plugin calls of one other thread, and ends when that thread does."""

    def __init__(self) -> None:
        self.calls: SimpleQueue[Callable[[], object] | None] = SimpleQueue()
        self.answers: SimpleQueue[_Answer] = SimpleQueue()
        queues = (self.calls, self.answers)
        self._thread = threading.Thread(target=_serve, args=queues, name=_NAME, daemon=True)
        self._thread.start()
        weakref.finalize(self, self.calls.put, None)

    def dismiss(self) -> None:
        """Interrupt a call that timed out, since an endless loop would keep using the processor."""
        import ctypes

        thread, ending = ctypes.c_ulong(self._thread.ident or 0), ctypes.py_object(SystemExit)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ending)


def _serve(calls: SimpleQueue[Callable[[], object] | None], answers: SimpleQueue[_Answer]) -> None:
    while call := calls.get():
        try:
            answers.put((call(), None))
        except BaseException as error:
            answers.put((None, error))
        del call  # it may hold a whole run in memory
