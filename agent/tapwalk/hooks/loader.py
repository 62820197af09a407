"""Finds the installed plugins, and what each of them offers."""

from __future__ import annotations

import logging
import sys
import traceback
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.metadata import EntryPoint, entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pluggy

from tapwalk.errors import InputError, PluginError, TapwalkError, suggest
from tapwalk.hooks import specs
from tapwalk.hooks.watchdog import explained, watched

log = logging.getLogger(__name__)

_PREFIX = "tapwalk_"
_BUILT_IN = "tapwalk_plugins"
_SECONDS_TO_IMPORT = 30
_NOUNS = {"strategies": "strategy", "ocr_engines": "OCR engine", "settings": "settings table"}


@dataclass
class Offered:
    """One thing that a hook returned, such as a strategy or a guard rule."""

    plugin: Plugin = field(repr=False)
    kind: str  # the name of the hook, less its prefix
    name: str
    _thing: object

    @cached_property
    def thing(self) -> Any:
        """The thing itself, imported on first use. Raises `PluginError`."""
        if not isinstance(self._thing, str):
            return self._thing
        return watched(str(self), _SECONDS_TO_IMPORT, resolve_name, self._thing)

    def __str__(self) -> str:
        noun = _NOUNS.get(self.kind, self.kind.removesuffix("s").replace("_", " "))
        return f"The {noun} {self.name} of the plugin {self.plugin.name}"


@dataclass
class Plugin:
    """An installed entry point, with what it offers or why it could not be loaded."""

    entry: EntryPoint
    offers: list[Offered] = field(default_factory=list)
    error: str | None = None  # why it was left out

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def is_built_in(self) -> bool:
        return self.entry.module.partition(".")[0] == _BUILT_IN


@cache
def plugins() -> list[Plugin]:
    """Load every plugin once. The built-in ones come first, so no other can take their names."""
    found = sorted(
        map(Plugin, entry_points(group="tapwalk")), key=lambda p: (not p.is_built_in, p.name)
    )
    for plugin in found:
        try:
            plugin.offers = watched("it", _SECONDS_TO_IMPORT, _offers_of, plugin)
        except TapwalkError as error:
            plugin.error = str(error)
            log.warning("The plugin %s was left out: %s", plugin.name, error)
    return found


def from_file(path: Path) -> Plugin:
    """Load a file that was given with `--plugin`. Raises `InputError`."""
    if path.suffix != ".py" or not path.is_file():
        cause = "a plugin is a .py file" if path.exists() else "no such file"
        raise InputError(f"--plugin {path}: {cause}")
    return _load_file(path.resolve(), path.stat().st_mtime_ns)


@cache
def _load_file(path: Path, version: int) -> Plugin:
    name = f"tapwalk_file_{abs(hash((path, version)))}"
    spec = spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = module_from_spec(spec)
    plugin = Plugin(EntryPoint(path.stem, name, "tapwalk"))
    try:
        watched("it", _SECONDS_TO_IMPORT, spec.loader.exec_module, module)
        rules = [
            Offered(plugin, kind, key, thing)
            for key, thing in vars(module).items()
            if (kind := getattr(type(thing), "offered_as", None))
        ]
        plugin.offers = rules + watched("it", _SECONDS_TO_IMPORT, _offers_of, plugin, not rules)
    except PluginError as error:
        raise InputError(f"--plugin {path}: {error}") from None
    return plugin


def offered(kind: str) -> dict[str, Offered]:
    """Return the offers of one kind by name, without importing any of them."""
    offers: dict[str, Offered] = {}
    for plugin in plugins():
        for offer in plugin.offers:
            if offer.kind == kind:
                offers.setdefault(offer.name, offer)
    return offers


def usable(kind: str) -> dict[str, Offered]:
    """Import every offer of one kind, and return those that could be imported."""
    return {name: offer for name, offer in offered(kind).items() if can_load(offer)}


def can_load(offer: Offered) -> bool:
    try:
        return offer.thing is not None
    except TapwalkError as error:
        log.warning("%s. It was left out.", error)
        offer.thing = None
        return False


def blame(error: Exception) -> str:
    """Say whose failure an unexpected error is: a third-party plugin's, or tapwalk's own."""
    others = {p.entry.module.partition(".")[0]: p for p in plugins() if not p.is_built_in}
    frames = reversed([frame for frame, _ in traceback.walk_tb(error.__traceback__)])
    packages = (str(frame.f_globals.get("__name__")).partition(".")[0] for frame in frames)
    if plugin := next((others[package] for package in packages if package in others), None):
        return f"The plugin {plugin.name} failed: {explained(error)}"
    # Its message is left out, because that may quote a secret.
    what = error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__
    last = traceback.extract_tb(error.__traceback__)[-1]
    return f"tapwalk itself failed, and not the app: {what} ({last.filename}, line {last.lineno})"


def _offers_of(plugin: Plugin, needs_hooks: bool = True) -> list[Offered]:
    # Each plugin gets its own manager, so that a fault in one cannot hide another.
    manager = pluggy.PluginManager("tapwalk")
    manager.add_hookspecs(specs)
    manager.register(plugin.entry.load())
    hooks = {name: hook for name, hook in vars(manager.hook).items() if hook.get_hookimpls()}
    if needs_hooks and not hooks:
        raise PluginError(
            "it has no function that is marked with @hookimpl or @rule, "
            "and no `whenever` that is assigned to a name"
        )
    offers = []
    for name, hook in hooks.items():
        if not hook.has_spec():
            raise PluginError(f"there is no hook called {name}. {suggest(name, _hook_names())}")
        for things in hook():
            if not (isinstance(things, Mapping) and all(isinstance(key, str) for key in things)):
                raise PluginError(f"{name} must return a dict from names to things")
            kind = name.removeprefix(_PREFIX)
            offers += [Offered(plugin, kind, key, thing) for key, thing in things.items()]
    return offers


def _hook_names() -> list[str]:
    return [name for name in vars(specs) if name.startswith(_PREFIX)]
