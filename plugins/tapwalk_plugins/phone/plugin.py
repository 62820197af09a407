"""The hooks that register the virtual phone, its commands and the recording format."""

from tapwalk.api import Offer, hookimpl


@hookimpl
def tapwalk_devices() -> Offer:
    return {"virtual": "tapwalk_plugins.phone.device:VIRTUAL"}


@hookimpl
def tapwalk_settings() -> Offer:
    return {"phone": "tapwalk_plugins.phone.device:PhoneSettings"}


@hookimpl
def tapwalk_readers() -> Offer:
    reader = "tapwalk_plugins.phone.device:read_recording"
    return {"/": reader, ".json": reader}


@hookimpl
def tapwalk_commands() -> Offer:
    return {
        "bench": "tapwalk_plugins.phone.bench_command:bench",
        "check-strategy": "tapwalk_plugins.phone.trial_command:check_strategy",
        "demo": "tapwalk_plugins.phone.demo_command:demo",
        "phone": "tapwalk_plugins.phone.command:phone",
    }


@hookimpl
def tapwalk_reports() -> Offer:
    return {"recording": "tapwalk_plugins.phone.export:recording_of"}
