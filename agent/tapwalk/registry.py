"""Finds plugins, and hands out what they offer."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name
from threading import Lock
from typing import TYPE_CHECKING, Any

import pluggy

from tapwalk import hookspecs
from tapwalk.errors import InputError, suggest

if TYPE_CHECKING:
    from tapwalk.device.protocol import Device, DeviceRequest, Scheme
    from tapwalk.settings import Settings
    from tapwalk.ui.snapshot import Snapshot
    from tapwalk.vision.engine import OcrEngine

log = logging.getLogger(__name__)

_engines: dict[str, OcrEngine] = {}
_loading_an_engine = Lock()


@cache
def _manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager("tapwalk")
    manager.add_hookspecs(hookspecs)
    # One by one, because pluggy's own loader gives up at the first plugin that fails.
    for entry in entry_points(group="tapwalk"):
        try:
            manager.register(entry.load(), entry.name)
            manager.check_pending()
        except Exception as error:
            if manager.has_plugin(entry.name):
                manager.unregister(name=entry.name)
            log.warning("The plugin %s was left out: %s", entry.name, error)
    return manager


def plugins() -> dict[str, bool]:
    """Each installed plugin, and whether it loaded."""
    return {e.name: _manager().has_plugin(e.name) for e in entry_points(group="tapwalk")}


def offered(kind: str) -> dict[str, object]:
    """What the plugins return from the hook `tapwalk_<kind>`, with nothing imported yet."""
    offers = getattr(_manager().hook, f"tapwalk_{kind}")()
    return {name: thing for offer in offers for name, thing in offer.items()}


def load(thing: object) -> Any:
    return resolve_name(thing) if isinstance(thing, str) else thing


def strategy_names() -> list[str]:
    return sorted(offered("strategies"))


def find_strategy(name: str) -> Any:
    strategies = offered("strategies")
    if name not in strategies:
        raise InputError(f"There is no strategy called {name}. {suggest(name, strategies)}")
    return load(strategies[name])


def default_settings() -> Settings:
    """The defaults of every table, the plugins' included."""
    from tapwalk.settings import CORE_TABLES, Settings  # pydantic is too slow for `--help`

    tables = {name: load(table) for name, table in offered("settings").items()}
    return Settings.defaults({**tables, **CORE_TABLES})


def has_scheme(address: str) -> bool:
    """Whether the address names a kind of device, as `virtual:demo` does and a serial does not."""
    prefix = address.partition(":")[0]
    return bool(prefix) and prefix in offered("devices")


def _scheme_of(address: str) -> tuple[Scheme, str]:
    prefix, _, rest = address.partition(":") if has_scheme(address) else ("", "", address)
    return load(offered("devices")[prefix]), rest


def address_for(app: str | None, address: str) -> str:
    """The device that is meant when none is named: a URL is for the browser."""
    if address or not app:
        return address
    return next(
        (name for name, kind in offered("devices").items() if name and load(kind).claims(app)), ""
    )


def open_device(request: DeviceRequest) -> AbstractContextManager[Device]:
    """Open the device at `request.address`, which is written as for `--device`."""
    scheme, rest = _scheme_of(address_for(request.app, request.address))
    return scheme.open(replace(request, address=rest))


def portable_address(address: str) -> str:
    scheme, rest = _scheme_of(address)
    return address.removesuffix(rest) + scheme.portable(rest)


def attached_devices(settings: Settings) -> list[str]:
    schemes: list[Scheme] = list(map(load, offered("devices").values()))
    return [address for scheme in schemes for address in scheme.attached(settings)]


def check_ocr_engine(settings: Settings) -> str:
    """The name of the chosen engine, which must be one that a plugin offers."""
    from tapwalk.settings import VisionSettings

    name, engines = settings[VisionSettings].engine, offered("ocr_engines")
    if name not in engines:
        raise InputError(f"There is no OCR engine called {name}. {suggest(name, engines)}")
    return name


def ocr_engine(settings: Settings) -> OcrEngine:
    """The chosen engine. It is loaded once, and again only if the settings it rests on change."""
    name, given = check_ocr_engine(settings), settings.given()
    vision = given.get("vision", {})
    key = repr((name, vision.get("threads"), vision.get("providers"), given.get(name)))
    with _loading_an_engine:
        if key not in _engines:
            _engines[key] = load(offered("ocr_engines")[name])(settings)
    return _engines[key]


def read_screens(path: Path) -> Iterable[tuple[str, Snapshot]]:
    """The screens saved in a dump or a recording, each with its name."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    readers = offered("readers")
    ending = "/" if path.is_dir() else path.suffix.lower()
    if ending not in readers:
        known = " or ".join(sorted(name for name in readers if name != "/"))
        raise InputError(f"{path}: expected a folder, or a file that ends in {known}")
    screens: Iterable[tuple[str, Snapshot]] = load(readers[ending])(path)
    return screens
