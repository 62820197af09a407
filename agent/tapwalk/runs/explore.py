"""Starts an exploration, and resumes a run of any kind."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from tapwalk.device.protocol import Device
from tapwalk.drive.progress import Watcher
from tapwalk.errors import InputError
from tapwalk.explore.run import run_exploration
from tapwalk.explore.state.run_state import RunState
from tapwalk.explore.user_flows.loading import UserFlows, load_user_flows
from tapwalk.explore.work.earlier_run import EarlierRun, read_earlier_run
from tapwalk.flows.file import load_flow
from tapwalk.flows.secrets import Secrets
from tapwalk.hooks import loader
from tapwalk.report.model import Report
from tapwalk.report.outputs import write_outputs
from tapwalk.report.reader import report_of
from tapwalk.runs import borrowing, lifecycle, registry
from tapwalk.runs.play import resume_play
from tapwalk.settings.loader import Settings
from tapwalk.settings.tables import ExploreSettings, PluginSettings
from tapwalk.store.database import Store
from tapwalk.store.folder import RunFolder
from tapwalk.store.records import DeviceRecord, Outcome, Play, Run
from tapwalk.ui.text import one_line

log = logging.getLogger(__name__)

MOST_DEVICES = 32
LONGEST_LINK = 4000  # for a phone, whose shell must carry it


def explore(
    app: str | None = None,
    *,
    device: str | Device | Sequence[str | Device] = "",
    out: Path | str | None = None,
    settings: Settings | None = None,
    watcher: Watcher | None = None,
    from_here: bool = False,
) -> Report:
    """Explore an app until its checklist is done. Arguments are as for `tapwalk explore`.

    A `device` that is already open keeps its app and its data, and is left open.
    """
    settings = settings or registry.default_settings()
    if from_here:
        settings = settings.updated({"explore": {"from_here": True}})
    given = [device] if isinstance(device, str) or not isinstance(device, Sequence) else device
    for each in given:
        borrowing.check_app(each, app)
    lifecycle.check_disabled(settings)
    _check_links(app, settings)
    flows = _checked(settings, borrowing.secrets_for(given, settings))
    learn_from = settings[ExploreSettings].learn_from
    earlier = read_earlier_run(learn_from) if learn_from else None
    settings = _keeping_guard_rules(settings.with_absolute_paths())
    wanted = list(given) or [""]
    if len(wanted) > MOST_DEVICES:
        raise InputError(f"A run can have at most {MOST_DEVICES} devices.")
    folder = lifecycle.new_folder(out)
    with ExitStack() as stack:
        devices = []
        for number, each in enumerate(wanted, start=1):
            address = borrowing.address_of(each)
            request = lifecycle.request_for(address, app, settings, folder, number, len(wanted))
            opened = stack.enter_context(borrowing.open_or_borrow(each, request))
            info = opened.info
            record = DeviceRecord(number, info.address, info.model, info.system, info.build)
            devices.append((record, opened))
        run = _new_run([opened for _, opened in devices], settings)
        if earlier and earlier.app != run.app and "://" not in run.app:  # a site can move
            raise InputError(
                f"--from {learn_from} is a run of {earlier.app}, and not of {run.app}."
            )
        stack.enter_context(folder.owned())
        folder.require_unused()
        folder.create(run, *(record for record, _ in devices))
        store = stack.enter_context(folder.open())
        return _carry_on(store, folder, settings, flows, earlier, devices, watcher or Watcher())


def resume(
    run: Path | str,
    *,
    change: Callable[[Settings], Settings] = lambda settings: settings,
    allow_changed_build: bool = False,
    watcher: Watcher | None = None,
) -> Report:
    """Carry on with a run, on its own devices and settings. `change` can alter those settings."""
    folder = RunFolder(Path(run))
    with folder.open() as store, folder.owned(), ExitStack() as stack:
        folder.require_here()
        store.check_integrity()
        run_record = store.only(Run)
        stored = registry.stored_settings(run_record.settings, folder.database)
        settings = change(without_spent_budget(stored, run_record)).with_absolute_paths()
        lifecycle.check_disabled(settings, accepted=stored[PluginSettings].disabled)
        if run_record.outcome is Outcome.COMPLETE:
            return _judged_again(store, folder, stored, settings)
        if settings[ExploreSettings].start != stored[ExploreSettings].start:
            _check_links(run_record.app, settings)
        if list(store.select(Play)):
            return resume_play(store, folder, settings, allow_changed_build, watcher)
        flows = _checked(settings, Secrets(settings))
        devices = lifecycle.reopen(store, folder, settings, stack, allow_changed_build)
        if settings[ExploreSettings].strategy != stored[ExploreSettings].strategy:
            devices = [(replace(record, strategy={}), device) for record, device in devices]
        earlier = _earlier_run_again(settings)
        return _carry_on(store, folder, settings, flows, earlier, devices, watcher or Watcher())


def _judged_again(store: Store, folder: RunFolder, stored: Settings, settings: Settings) -> Report:
    """Report on a finished run. Of its settings, only those that judge it can still change."""
    given, kept = settings.given(), stored.given()
    changed = [
        (table, key)
        for table, values in given.items()
        for key, value in values.items()
        if value != kept.get(table, {}).get(key)
    ]
    for table, key in changed:
        if table == "require" or (table, key) == ("findings", "known"):
            kept.setdefault(table, {})[key] = given[table][key]
        else:
            log.warning("The run is finished, so %s.%s is not changed.", table, key)
    if any(table == "require" for table, _ in changed):
        lifecycle.extensions_for(settings)  # a misspelt check would pass
    run = store.only(Run)
    report = report_of(store, folder, replace(run, settings=run.settings | kept))
    write_outputs(report)
    store.put(report.run)
    store.commit()
    return report


def _check_links(app: str | None, settings: Settings) -> None:
    for link in settings[ExploreSettings].start if "://" not in (app or "") else ():
        if not link.isprintable() or len(link.encode()) > LONGEST_LINK:
            fault = f"a link is one line of at most {LONGEST_LINK:,} bytes"
            raise InputError(f"--start {one_line(link, 40)}: {fault}.")


def _checked(settings: Settings, secrets: Secrets) -> UserFlows:
    """Refuse wrong settings before any device is touched, and load the user's flows."""
    registry.find_strategy(settings[ExploreSettings].strategy)
    registry.check_ocr_engine(settings)
    chosen = settings[ExploreSettings]
    if chosen.keep_going and chosen.max_actions is None and chosen.max_minutes is None:
        raise InputError("--keep-going spends a budget. Give --max-actions or --max-minutes.")
    if chosen.from_here and chosen.clear_data:
        raise InputError("--clear-data would lose the place that --from-here begins at. Give one.")
    for rule in lifecycle.extensions_for(settings).named("flow_rules").values():
        Secrets(settings).require(load_flow(rule.call.flow))
    return load_user_flows(settings, secrets)


def _keeping_guard_rules(settings: Settings) -> Settings:
    """Require the plugins that have guard rules, so that no resume goes on without them."""
    # A `--plugin` file needs no such entry, since a run does not start without its files.
    installed = (rule.plugin for rule in lifecycle.guard_rules(settings))
    guarding = {plugin.name for plugin in installed if any(plugin is p for p in loader.plugins())}
    required = sorted(guarding.union(settings[PluginSettings].required))
    return settings.updated({"plugins": {"required": required}}) if guarding else settings


def _earlier_run_again(settings: Settings) -> EarlierRun | None:
    learn_from = settings[ExploreSettings].learn_from
    try:
        return read_earlier_run(learn_from) if learn_from else None
    except InputError as error:
        log.warning("Going on without the earlier run. %s", error)
        return None


def _new_run(devices: list[Device], settings: Settings) -> Run:
    apps = list(dict.fromkeys((device.info.app, device.info.app_version) for device in devices))
    if not all(app for app, _ in apps):
        raise InputError("Name the app: `tapwalk explore PACKAGE` or `tapwalk explore APP.apk`.")
    if len(apps) > 1:
        found = ", ".join(" ".join(app) for app in apps)
        raise InputError(f"The devices of one run must have the same app and version: {found}.")
    return Run(*apps[0], time.time(), settings.given(), activities=devices[0].info.activities)


def without_spent_budget(settings: Settings, run: Run) -> Settings:
    """Lift the limit that ended a run, since resuming it means going past that limit."""
    if run.outcome is not Outcome.BUDGET:
        return settings
    limit = "max_minutes" if "minutes" in run.why else "max_actions"
    return settings.updated({"explore": {limit: None, "keep_going": False}})


def _carry_on(
    store: Store,
    folder: RunFolder,
    settings: Settings,
    flows: UserFlows,
    earlier: EarlierRun | None,
    devices: list[tuple[DeviceRecord, Device]],
    watcher: Watcher,
) -> Report:
    chosen = settings[ExploreSettings]
    strategy, extensions = (
        registry.find_strategy(chosen.strategy),
        lifecycle.extensions_for(settings),
    )
    depth = strategy.thing.default_max_depth if chosen.max_depth is None else chosen.max_depth

    def work() -> tuple[Outcome, str]:
        state = RunState(store, folder, settings, depth, flows, earlier, extensions, watcher)
        masker = flows.secrets.masker
        manage = partial(lifecycle.manage_device, settings=settings, masker=masker)
        managed = [(record, manage(device, extensions=extensions)) for record, device in devices]
        for _, device in managed:
            device.selectors = flows.selectors
        return run_exploration(state, managed, strategy)

    return lifecycle.run_and_report(store, folder, extensions, work)
