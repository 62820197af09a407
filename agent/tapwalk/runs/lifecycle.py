"""What exploring and playing share: the folder, the plugins, reopening devices, and the outputs."""

from __future__ import annotations

import gc
import logging
import time
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from tapwalk.device.protocol import Device, DeviceRequest
from tapwalk.drive.events import RunEnded, RunStarted
from tapwalk.drive.extensions import Extension, Extensions
from tapwalk.drive.managed_device import ManagedDevice
from tapwalk.drive.masking import Masker
from tapwalk.errors import Busy, InputError, PluginError, TapwalkError, suggest
from tapwalk.hooks import loader
from tapwalk.report.model import Report
from tapwalk.report.outputs import write_outputs
from tapwalk.report.reader import report_of
from tapwalk.runs import registry
from tapwalk.settings import tables
from tapwalk.settings.loader import Settings
from tapwalk.store.database import Store, StoreError
from tapwalk.store.folder import RunFolder
from tapwalk.store.log import logging_to
from tapwalk.store.records import DeviceRecord, Outcome, Run

log = logging.getLogger(__name__)

_CUT_OFF_DEVICES = """
    select device from actions where result = 'in flight' and purpose != 'check'
    union select 1 from rows where verdict = 'in flight'
"""


def new_folder(out: Path | str | None) -> RunFolder:
    stem = time.strftime("%Y-%m-%d-%H%M%S")
    names = (Path("runs", f"{stem}-{n}" if n > 1 else stem) for n in count(1))
    folder = RunFolder(Path(out) if out else next(name for name in names if not name.exists()))
    folder.require_unused()
    return folder


def extensions_for(settings: Settings) -> Extensions:
    """Load the plugins' functions. One that fails is left out, unless the guard depends on it."""
    chosen, plugins = (
        settings[tables.PluginSettings],
        {each.name: each for each in loader.plugins()},
    )
    for name in sorted(set(chosen.required).difference(chosen.disabled)):
        if fault := plugins[name].error if name in plugins else "it is not installed":
            raise _needed(f"The plugin {name} is required (plugins.required), but {fault}", name)
    named = {(offer.kind, offer.name): offer for offer in reversed(_offers(settings))}
    for offer in _offers(settings):
        first = named[offer.kind, offer.name]
        if offer.kind in ("oracles", "flow_rules") and offer.thing is not first.thing:
            raise InputError(f"{offer} has the name of one in {first.plugin.name}. Rename it.")
    offers = [
        offer
        for offer in reversed(named.values())
        if offer.kind in Extensions.KINDS and offer.kind != "guard_rules" and loader.can_load(offer)
    ]
    for rule in guard_rules(settings):
        try:
            if not callable(rule.thing):
                raise PluginError(f"{rule} is not a function")
        except PluginError as error:
            raise _needed(str(error), rule.name) from error
        offers.append(rule)
    checks = [offer.name for offer in offers if offer.kind == "screen_checks"]
    for name in set(settings[tables.RequireSettings].checks).difference(checks):
        raise InputError(f"require.checks: no check called {name} is on. {suggest(name, checks)}")
    extensions = [Extension(o.kind, o.name, str(o), o.thing, o.plugin.is_built_in) for o in offers]
    return Extensions(settings, extensions)


def check_disabled(settings: Settings, accepted: Collection[str] = ()) -> None:
    """Refuse a name in `plugins.disabled` that switches nothing off, unless it is `accepted`."""
    chosen = settings[tables.PluginSettings]
    plugins = [*loader.plugins(), *(loader.from_file(Path(path)) for path in chosen.files)]
    offers = (offer for each in plugins for offer in each.offers if offer.kind in Extensions.KINDS)
    known = {each.name for each in plugins}.union(offer.name for offer in offers)
    for name in sorted(set(chosen.disabled).difference(known, chosen.required, accepted)):
        raise InputError(f"plugins.disabled: nothing is called {name}. {suggest(name, known)}")


def guard_rules(settings: Settings) -> list[loader.Offered]:
    """Return every plugin's guard rules, even two that have the same name."""
    return [offer for offer in _offers(settings) if offer.kind == "guard_rules"]


def _offers(settings: Settings) -> list[loader.Offered]:
    """Return what the installed plugins and the `--plugin` files offer, unless it is disabled."""
    files = {path: loader.from_file(Path(path)) for path in settings[tables.PluginSettings].files}
    for path, plugin in files.items():
        for kind in {offer.kind for offer in plugin.offers}.difference(Extensions.KINDS):
            raise InputError(f"--plugin {path}: only an installed plugin can have tapwalk_{kind}.")
    offers = (offer for plugin in (*loader.plugins(), *files.values()) for offer in plugin.offers)
    return [offer for offer in offers if _is_on(offer, settings)]


def _is_on(offer: loader.Offered, settings: Settings) -> bool:
    return {offer.name, offer.plugin.name}.isdisjoint(settings[tables.PluginSettings].disabled)


def _needed(fault: str, name: str) -> PluginError:
    return PluginError(f"{fault}. To go on without it, add --set plugins.disabled={name}")


def manage_device(
    device: Device,
    settings: Settings,
    masker: Masker | None = None,
    extensions: Extensions | None = None,
) -> ManagedDevice:
    engine = partial(registry.ocr_engine, settings)
    masker = masker or Masker(settings[tables.PrivacySettings])
    return ManagedDevice(device, settings, engine, masker, extensions or extensions_for(settings))


def request_for(
    address: str, app: str | None, settings: Settings, folder: RunFolder, number: int, total: int
) -> DeviceRequest:
    seed = settings[tables.ExploreSettings].seed + number - 1
    name = f"device-{number}" if total > 1 else None
    return DeviceRequest(address, app, settings, folder.path, seed, name)


def reopen(
    store: Store, folder: RunFolder, settings: Settings, stack: ExitStack, allow_changed_build: bool
) -> list[tuple[DeviceRecord, Device]]:
    """Open the devices of a run that is being resumed. One of them is enough to go on."""
    app, records = store.only(Run).app, list(store.select(DeviceRecord))
    total = len(records)
    was_cut_off = {device for (device,) in store.query(_CUT_OFF_DEVICES)}
    devices, failures = [], []
    for record in records:
        request = request_for(record.address, app or None, settings, folder, record.id, total)
        bookmark = record.bookmark if record.id in was_cut_off else ""
        request = replace(request, bookmark=bookmark, is_resumed=True)
        try:
            device = stack.enter_context(registry.open_device(request))
        except TapwalkError as error:
            failures.append(error)
            continue
        if device.info.build != record.build and not allow_changed_build:
            raise InputError(
                f"{app} on {record.address} is not the build that this run began with: it was "
                f"{record.build}, and is now {device.info.build}. Start a new run, or resume "
                "with --allow-changed-build."
            )
        devices.append((store.put(replace(record, build=device.info.build)), device))
    if not devices:
        # A missing device is not wrong input, so exit with the status that can be resumed.
        raise failures[0] if isinstance(failures[0], Busy) else TapwalkError(str(failures[0]))
    for failure in failures:
        log.warning("Going on with one device fewer. %s", failure)
    store.commit()
    return devices


def run_and_report(
    store: Store, folder: RunFolder, extensions: Extensions, work: Callable[[], tuple[Outcome, str]]
) -> Report:
    """Do a run's work with its log open, and then write its outputs."""

    def started() -> tuple[Outcome, str]:
        for plugin in filter(lambda each: each.error, loader.plugins()):
            log.info("The plugin %s is left out: %s", plugin.name, plugin.error)
        extensions.note(RunStarted(folder.path, store.only(Run).app))
        extensions.tell()
        return work()

    def written(outcome: Outcome, why: str) -> Report:
        store.commit()
        gc.collect()  # free the work's memory, since the report needs as much
        report = report_of(store, folder, replace(store.only(Run), outcome=outcome, why=why))
        write_outputs(report)
        return report

    try:
        with logging_to(folder.log), _older_objects_frozen():
            report = written(*_unless_it_fails(started, store))
            extensions.note(RunEnded(folder.path, report.run.outcome, report.exit_status))
            try:
                extensions.tell()
            except PluginError as error:
                report = written(Outcome.INTERRUPTED, str(error))
        # Save the outcome last, so that a run that was killed before its outputs can resume.
        store.put(report.run)
        store.commit()
    except StoreError as error:
        report = report_of(store, folder)
        why = f"{error}. Nothing that was saved is lost; make room, and resume"
        return replace(report, run=replace(report.run, outcome=Outcome.INTERRUPTED, why=why))
    return report


@contextmanager
def _older_objects_frozen() -> Iterator[None]:
    """Keep the libraries' objects out of garbage collection.

    Python lets garbage grow to a quarter of all that it tracks, and each old snapshot is garbage.
    """
    if gc.get_freeze_count():  # by the program that uses tapwalk, or by another run
        yield
        return
    gc.collect()
    gc.freeze()
    gc.collect()  # it has nothing to collect, but counts what is tracked anew
    try:
        yield
    finally:
        gc.unfreeze()


def _unless_it_fails(work: Callable[[], tuple[Outcome, str]], store: Store) -> tuple[Outcome, str]:
    """Turn a failure of a plugin or of tapwalk itself into an outcome, so that it is reported."""
    try:
        return work()
    except PluginError as error:
        return Outcome.INTERRUPTED, str(error)
    except TapwalkError:
        raise
    except Exception as error:
        # A device is not called through the watchdog, since its calls have deadlines of their own.
        why = loader.blame(error)
        log.info("%s\n%s", why, "".join(traceback.format_tb(error.__traceback__)))
        store.discard()  # half of a step
        return Outcome.INTERRUPTED, why
