"""Makes a copy of a run fit the host that it has come to."""

from __future__ import annotations

from dataclasses import replace

from tapwalk.daemon.jobs import JobRequest
from tapwalk.device.protocol import DeviceRequest, is_app_file
from tapwalk.errors import InputError
from tapwalk.hosts.order import settings_of
from tapwalk.runs import registry
from tapwalk.store.database import Store
from tapwalk.store.records import DeviceRecord, Play, Run, Setup


def move_paths(store: Store, request: JobRequest) -> None:
    """Replace the last host's settings and paths with those of this request."""
    run = store.only(Run)
    settings = settings_of(request)
    if required := run.settings.get("plugins", {}).get("required"):  # the run has added these
        settings = settings.updated({"plugins": {"required": required}})
    store.put(replace(run, settings=settings.given()))
    for play in store.select(Play):
        store.put(replace(play, flow=request.flow or play.flow, csv=request.csv or ""))
    for address in request.devices:
        store.put(replace(store.only(DeviceRecord), address=address))
    store.commit()


def move_to_phone(store: Store, request: JobRequest) -> None:
    """Install the app if the job brought it, and forget what held only for the last phone."""
    run, (address,) = store.only(Run), request.devices
    app = request.app if request.app and is_app_file(request.app) else run.app or None
    wanted = DeviceRequest(address, app, settings_of(request), is_resumed=True)
    with registry.open_device(wanted) as device:
        info = device.info
    if info.app_version != run.app_version and not request.allow_changed_build:
        raise InputError(
            f"The run began on {run.app} {run.app_version}, and {address} has {info.app_version}. "
            "Give every phone of a pool the same version, or submit an APK."
        )
    before = store.only(DeviceRecord)
    now = DeviceRecord(before.id, info.address, info.model, info.system, info.build)
    store.put(replace(now, strategy=before.strategy))
    for setup in store.select(Setup):
        store.put(replace(setup, passed_on=()))
    store.commit()
