"""Checks the app and the devices of a new job, so that none waits for what can never come."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tapwalk.daemon.device_monitor import DeviceList
from tapwalk.daemon.jobs import Job, JobRequest, with_full_stop
from tapwalk.device.protocol import DeviceRequest, is_app_file
from tapwalk.errors import InputError
from tapwalk.runs import registry
from tapwalk.settings.loader import Settings
from tapwalk.settings.tables import CORE_TABLES, ExploreSettings

# A URL may have been typed without its scheme, and then taken for a path.
_CREDENTIALS = re.compile(r"^[\w+.-]+://[^/?#]*@|^(?!.*://).*:/?[^/]*@")
_WEB_URL = re.compile(r'(?:https?|wss?)://[^"]*', re.IGNORECASE)
_FOR_A_SITE = "For a site, begin the address with http:// or https://."


class WrongValue(InputError):
    """One key of a request is at fault, so a form can explain it beside that key's field."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


@contextmanager
def blaming(key: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise WrongValue(key, str(error)) from error


def check_target(request: JobRequest, settings: Settings) -> None:
    """Refuse an app or a device that is miswritten, or that does not fit the other."""
    with blaming("devices"):
        for address in request.devices:
            check_address(address)
    with blaming("app"):
        check_app_name(request.app)
        for address in request.devices or [""]:
            registry.check_app(DeviceRequest(address, request.app, settings))


def check_urls(settings: Settings) -> None:
    """Refuse a password in a link to start from, or in any setting of a plugin."""
    tables = [table for name, table in settings.given().items() if name not in CORE_TABLES]
    for url in _WEB_URL.findall(json.dumps([settings[ExploreSettings].start, tables])):
        _refuse_credentials(url)


def check_phones(job: Job, seen: DeviceList, *, may_wait: bool) -> None:
    """Refuse a choice of phones that does not fit those attached, or set `job.why` it waits."""
    if job.devices == [""] and len(seen.phones) > 1:
        raise WrongValue("devices", seen.ambiguity)
    if job.devices == [""] and not seen.phones:
        job.why = f"{(seen.error or seen.absence_of('')).rstrip('.')}. {_FOR_A_SITE}"
        if not may_wait:
            raise WrongValue("devices", job.why[:1].upper() + job.why[1:])
    if absent := next((phone for phone in job.phones if phone and phone not in seen.phones), None):
        job.why = seen.absence_of(absent)
        if not may_wait:
            raise WrongValue("devices", with_full_stop(job.why))


def require_absolute(path: str) -> None:
    if not Path(path).is_absolute():
        raise InputError(f"{path}: give an absolute path, as the daemon runs in another folder.")


def check_app_name(app: str | None) -> None:
    _refuse_credentials(app or "")
    if app and is_app_file(app):
        if not Path(app).exists():
            raise InputError(f"{app}: no such file. {_FOR_A_SITE}")
        require_absolute(app)


def check_address(address: str) -> None:
    _refuse_credentials(address)
    if registry.portable_address(address) != address:
        try:
            require_absolute(address.partition(":")[2])
        except InputError as error:
            raise InputError(f"{error}{_other_fault_of(address)}") from None
    registry.check_address(address)


def _other_fault_of(address: str) -> str:
    """What is taken for a relative path may be a misspelt name."""
    try:
        registry.check_address(address)
    except InputError as error:
        return f" {error}"
    return ""


def _refuse_credentials(address: str) -> None:
    is_file = any(map(os.path.exists, (address, address.partition(":")[2])))
    if _CREDENTIALS.search(address) and not is_file:
        raise InputError("A URL is stored with the run, so it cannot hold a name or a password.")
