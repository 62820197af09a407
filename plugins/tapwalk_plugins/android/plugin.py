"""The hooks that register the Android driver."""

from tapwalk.api import Offer, hookimpl


@hookimpl
def tapwalk_devices() -> Offer:
    return {"": "tapwalk_plugins.android.connect:ANDROID"}


@hookimpl
def tapwalk_settings() -> Offer:
    return {"android": "tapwalk_plugins.android.settings:AndroidSettings"}


@hookimpl
def tapwalk_readers() -> Offer:
    return {".xml": "tapwalk_plugins.android.dump:read_dump"}


@hookimpl
def tapwalk_commands() -> Offer:
    return {"devices": "tapwalk_plugins.android.devices_command:devices"}


@hookimpl
def tapwalk_checks() -> Offer:
    return {"adb": "tapwalk_plugins.android.checks:adb_program"}
