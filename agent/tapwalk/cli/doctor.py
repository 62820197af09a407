"""`tapwalk doctor`."""

from __future__ import annotations

import platform
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from importlib.metadata import version

import click

from tapwalk import api
from tapwalk.device.protocol import Checkable
from tapwalk.hooks import loader


@dataclass(frozen=True)
class Verdict:
    check: str
    status: str  # "ok", "warn" or "fail"
    detail: str
    ms: int


@click.command()
@click.argument("app", required=False)
@click.option("--device", metavar="DEVICE", help="Also check this device. No control is touched.")
@api.settings_options
@api.json_option
def doctor(app: str | None, device: str | None, config: api.SettingsSource, as_json: bool) -> None:
    """Check the installation and a phone, for a bug report.

    With APP, it also checks that this package can be started. Exits with 1 if a check fails,
    and with 3 if the phone refuses input.
    """
    if app and api.is_app_file(app):
        raise api.InputError("doctor installs nothing. Give the package name in place of the APK.")
    settings = config.load()
    verdicts, exit_status = [], 0
    with ExitStack() as stack:
        checks = list(_of_installation())
        if device is not None or app:
            request = api.DeviceRequest(device or "", app, settings)
            checks.append(api.Check("device", lambda: _open(request, stack, checks)))
        for check in checks:
            verdict, status = _run(check)
            verdicts.append(verdict)
            exit_status = max(exit_status, status)
            if not as_json:
                _print(verdict)
    if as_json:
        api.print_json(list(map(asdict, verdicts)))
    elif device is None and not app:
        click.echo("\nTo check a phone too, add --device SERIAL. `tapwalk devices` lists them.")
    sys.exit(exit_status)


def _of_installation() -> Iterator[api.Check]:
    import sqlite3

    versions = f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}"
    yield api.Check("tapwalk", lambda: f"{version('tapwalk')}, {versions}, {platform.platform()}")
    yield api.Check("plugins", _plugins)
    for name, offer in loader.usable("checks").items():
        yield api.Check(name, offer.thing)


def _plugins() -> str:
    if broken := [plugin.name for plugin in loader.plugins() if plugin.error]:
        raise api.TapwalkError(f"could not be loaded: {', '.join(broken)}. See `tapwalk plugins`.")
    return ", ".join(plugin.name for plugin in loader.plugins())


def _open(request: api.DeviceRequest, stack: ExitStack, checks: list[api.Check]) -> str:
    """Open the device, and add its own checks to those still to be run."""
    device = stack.enter_context(api.open_device(request))
    if isinstance(device, Checkable):
        checks.extend(device.checks())
    return device.info.address


def _run(check: api.Check) -> tuple[Verdict, int]:
    """Return the check's verdict, and the exit status that it calls for."""
    start, exit_status = time.perf_counter(), 0
    try:
        status, detail = "ok", check.run()
    except api.Caution as caution:
        status, detail = "warn", str(caution)
    except api.TapwalkError as error:
        status, detail = "fail", str(error)
        exit_status = error.exit_status if isinstance(error, api.InputRefused) else 1
    ms = round((time.perf_counter() - start) * 1000)
    return Verdict(check.name, status, detail, ms), exit_status


def _print(verdict: Verdict) -> None:
    colour = {"ok": "green", "warn": "yellow", "fail": "red"}[verdict.status]
    status = click.style(f"{verdict.status:<4}", fg=colour)
    click.echo(f"{status}  {verdict.check:<25}{verdict.ms:>6} ms  {verdict.detail}")
