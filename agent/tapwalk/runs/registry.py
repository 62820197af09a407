"""Hands out what the plugins offer: strategies, settings, devices, OCR engines and readers."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, cast

from tapwalk.device.protocol import Scheme
from tapwalk.errors import InputError, PluginError, closest, suggest
from tapwalk.hooks.loader import Offered, offered, usable
from tapwalk.hooks.watchdog import watched
from tapwalk.ui.geometry import Rect
from tapwalk.vision.engine import TextLine

if TYPE_CHECKING:
    from PIL.Image import Image

    from tapwalk.device.protocol import Device, DeviceRequest
    from tapwalk.explore.strategy import Strategy
    from tapwalk.settings.loader import Settings
    from tapwalk.ui.snapshot import Snapshot
    from tapwalk.vision.engine import OcrEngine

log = logging.getLogger(__name__)

_SECONDS_FOR_A_LONG_CALL = 120

_engines: dict[str, OcrEngine] = {}
_loading_an_engine = Lock()


def strategy_names() -> list[str]:
    """Return the names that `--strategy` takes."""
    return sorted(offered("strategies"))


def find_strategy(name: str) -> Offered:
    from tapwalk.explore.strategy import Strategy

    strategies = offered("strategies")
    if name not in strategies:
        raise InputError(f"There is no strategy called {name}. {suggest(name, strategies)}")
    offer = strategies[name]
    if not (isinstance(offer.thing, type) and issubclass(offer.thing, Strategy)):
        raise PluginError(f"{offer} is not a subclass of tapwalk.api.Strategy.")
    if not isinstance(offer.thing.default_max_depth, int | None):
        raise PluginError(f"{offer} must have a whole number or None as its default_max_depth.")
    return offer


def strategy_class(name: str) -> type[Strategy]:
    """Return an installed strategy, such as "frontier", for another to defer to."""
    return cast("type[Strategy]", find_strategy(name).thing)


def default_settings() -> Settings:
    """Return the defaults of every table, including the plugins' tables."""
    from tapwalk.settings.loader import Settings
    from tapwalk.settings.tables import CORE_TABLES

    tables = {name: offer.thing for name, offer in usable("settings").items() if _is_table(offer)}
    return Settings.defaults({**tables, **CORE_TABLES})


def stored_settings(given: Mapping[str, Any], source: object) -> Settings:
    """Load a run's stored settings, without the tables of plugins that have been removed."""
    defaults = default_settings()
    for name in given.keys() - defaults.table_names:
        log.warning("The run's settings [%s] are left out, as no plugin takes them now.", name)
    return defaults.updated({n: given[n] for n in given if n in defaults.table_names}, source)


def _is_table(offer: Offered) -> bool:
    from tapwalk.settings.tables import Table

    is_table = isinstance(offer.thing, type) and issubclass(offer.thing, Table)
    if is_table and not any(key.is_required() for key in offer.thing.model_fields.values()):
        return True
    log.warning("%s is left out: it must be a Table with a default for every key.", offer)
    offer.thing = None
    return False


def has_scheme(address: str) -> bool:
    """Whether the address names a kind of device, as `virtual:demo` does and a serial does not."""
    prefix = address.partition(":")[0]
    return bool(prefix) and prefix in offered("devices")


def _scheme_of(address: str) -> tuple[Scheme, str]:
    prefix, _, rest = address.partition(":") if has_scheme(address) else ("", "", address)
    offer = offered("devices")[prefix]
    if not isinstance(offer.thing, Scheme):
        raise PluginError(f"{offer} is not a tapwalk.api.Scheme.")
    return offer.thing, rest


def address_for(app: str | None, address: str) -> str:
    """Return the device that is meant when none is named. A URL, for example, means the browser."""
    if address or not app:
        return address
    return next((name for name, kind in _schemes().items() if name and kind.claims(app)), "")


def _schemes() -> dict[str, Scheme]:
    return {n: o.thing for n, o in usable("devices").items() if isinstance(o.thing, Scheme)}


def open_device(request: DeviceRequest) -> AbstractContextManager[Device]:
    """Open the device at `request.address`, which is written as for `--device`."""
    scheme, rest = _scheme_of(address_for(request.app, request.address))
    return scheme.open(replace(request, address=rest))


def check_address(address: str) -> None:
    """Refuse an address that no device can have. It need not be attached."""
    scheme, rest = _scheme_of(address)
    prefix = address.partition(":")[0]
    is_network_address = address.rpartition(":")[2].isdigit()
    meant = closest(prefix.lower(), filter(None, offered("devices")))
    if meant and not (has_scheme(address) or is_network_address):
        hint = f"Did you mean {meant}{address.removeprefix(prefix)}?"
        raise InputError(f"There is no kind of device called {prefix}. {hint}")
    scheme.check_address(rest)


def check_app(request: DeviceRequest) -> None:
    """Refuse an app that the device cannot run, without opening the device."""
    scheme, rest = _scheme_of(address_for(request.app, request.address))
    scheme.check_app(replace(request, address=rest))


def portable_address(address: str) -> str:
    scheme, rest = _scheme_of(address)
    return address.removesuffix(rest) + scheme.portable(rest)


def attached_devices(settings: Settings) -> list[str]:
    return [address for scheme in _schemes().values() for address in scheme.attached(settings)]


def check_ocr_engine(settings: Settings) -> str:
    """Return the name of the chosen OCR engine, or refuse one that no plugin offers."""
    from tapwalk.settings.tables import VisionSettings

    name, engines = settings[VisionSettings].engine, offered("ocr_engines")
    if name not in engines:
        raise InputError(f"There is no OCR engine called {name}. {suggest(name, engines)}")
    return name


def ocr_engine(settings: Settings) -> OcrEngine:
    """Return the chosen OCR engine. It is loaded again only if its settings change."""
    name, given = check_ocr_engine(settings), settings.given()
    vision = given.get("vision", {})
    key = repr((name, vision.get("threads"), vision.get("providers"), given.get(name)))
    with _loading_an_engine:
        if key not in _engines:
            _engines[key] = _WatchedEngine(offered("ocr_engines")[name], settings)
    return _engines[key]


class _WatchedEngine:
    """Calls a plugin's OCR engine under the watchdog, and validates what it returns."""

    def __init__(self, offer: Offered, settings: Settings) -> None:
        self._who = str(offer)
        self._engine: OcrEngine = watched(
            self._who, _SECONDS_FOR_A_LONG_CALL, offer.thing, settings, may_refuse=True
        )

    def read(self, image: Image, area: Rect) -> list[TextLine]:
        lines = watched(
            self._who,
            _SECONDS_FOR_A_LONG_CALL,
            lambda: list(self._engine.read(image, area)),
            may_refuse=True,
        )
        if not all(isinstance(line, TextLine) for line in lines):
            raise PluginError(f"{self._who} must return a list of TextLine")
        return lines


def written_as(name: str, report: object) -> str | Mapping[str, bytes]:
    """Write a report in a plugin's format, which gives a text or the files of a folder."""
    offer = offered("reports")[name]
    written = watched(str(offer), _SECONDS_FOR_A_LONG_CALL, offer.thing, report, may_refuse=True)
    files = written.items() if isinstance(written, dict) else ()
    if isinstance(written, str) or {(type(a), type(b)) for a, b in files} == {(str, bytes)}:
        return cast("str | Mapping[str, bytes]", written)
    raise PluginError(f"{offer} must give a text, or a dict from paths to bytes.")


def read_screens(path: Path) -> Iterable[tuple[str, Snapshot]]:
    """Return the screens that are saved in a dump or a recording, each with its name."""
    from tapwalk.ui.snapshot import Snapshot

    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    readers = offered("readers")
    ending = "/" if path.is_dir() else path.suffix.lower()
    if ending not in readers:
        known = " or ".join(sorted(name for name in readers if name != "/"))
        raise InputError(f"{path}: expected a folder, or a file that ends in {known}")
    offer = readers[ending]
    screens: list[Any] = watched(
        str(offer), _SECONDS_FOR_A_LONG_CALL, lambda: list(offer.thing(path)), may_refuse=True
    )
    if not all(type(each) is tuple and [*map(type, each)] == [str, Snapshot] for each in screens):
        raise PluginError(f"{offer} must give pairs of a name and a Snapshot.")
    return screens
