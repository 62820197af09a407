"""Loads the app that a user names: a shipped app, a Python file or a recording.

The modules for each kind of app are imported only when needed, because imports delay the phone's
start-up.
"""

from __future__ import annotations

import importlib
import pkgutil
import sys
import traceback
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from tapwalk.api import InputError, absolute_path, suggest
from tapwalk_plugins.phone import apps
from tapwalk_plugins.phone.system.program import Program


def shipped_apps() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(apps.__path__)]


def check_exists(app: str) -> None:
    shipped = shipped_apps()
    if not (app in shipped or (app and absolute_path(app).exists())):
        raise InputError(
            f"{app!r} is neither the path of a recording or Python app, nor a shipped app."
            f" {suggest(Path(app).name, shipped)}"
        )


def load_program(app: str, toolkit: str) -> Program:
    check_exists(app)
    if app in shipped_apps():
        return _python_app(importlib.import_module(f"{apps.__name__}.{app}"), toolkit)
    path = Path(app).expanduser()
    if path.suffix == ".py":
        return _python_app(_import(path), toolkit)
    if toolkit != "views":
        raise InputError(f"{path}: a recording keeps its own trees, so it cannot use {toolkit}")
    return _recording(path)


def _recording(path: Path) -> Program:
    from tapwalk_plugins.phone.player import Player
    from tapwalk_plugins.phone.recording import load_recording

    return Player(load_recording(path))


def _python_app(module: ModuleType, toolkit: str) -> Program:
    from tapwalk_plugins.phone.kit import App
    from tapwalk_plugins.phone.kit.runtime import Runtime

    app = getattr(module, "app", None)
    if not isinstance(app, App):
        raise InputError(f"{module.__file__}: it must define `app = App(...)`")
    if not app.screens:
        raise InputError(f"{module.__file__}: the app has no screens: add one with @app.screen")
    return Runtime(app, toolkit)


def _import(path: Path) -> ModuleType:
    spec = spec_from_file_location("hosted_app", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except SyntaxError as error:
        raise InputError(f"{path}: line {error.lineno}: {error.msg}") from None
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f"line {frame.lineno}: " for frame in frames if frame.filename == spec.origin]
        raise InputError(f"{path}: {''.join(lines[-1:])}{type(error).__name__}: {error}") from None
    return module
