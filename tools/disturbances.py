"""Does each disturbance to an app on an attached phone, and checks its effect and its undoing.

Usage: python -m tools.disturbances PACKAGE [--device SERIAL] [--may-refuse VERB]... It touches no
control, and exits with 1 if a disturbance has no effect, is not undone, or is refused.
"""

from __future__ import annotations

import shlex
import time
from collections.abc import Callable
from typing import Any

import click

from tapwalk import api
from tapwalk.api import Verb
from tapwalk_plugins.android.adb import AdbServer, Link
from tapwalk_plugins.android.settings import AndroidSettings
from tools.common import Targets

WAIT_SECONDS = 30


class Failed(Exception):
    """A disturbance did not do what it should."""


class Trials:
    """Tries the disturbances of one device. Effects are read from the phone, not the driver."""

    def __init__(self, device: Any, link: Link) -> None:
        self._device = device
        self._shell = link.shell
        self._package = shlex.quote(device.info.app)

    def run(self, verb: Verb) -> None:
        device = self._device
        device.stop()
        device.launch()
        _expect("the app did not come up", self._is_in_front)
        match verb:
            case Verb.DOUBLE_TAP:
                if not device.double_tap(*self._idle_spot()):
                    raise api.InputError("the second tap came too late")
            case Verb.TAP_AND_BACK:
                device.tap_and_back(*self._idle_spot())
                _expect("BACK did not leave the first screen", self._is_at_home)
            case Verb.HOME | Verb.KILL | Verb.RESUME:
                self._leave_and_return(verb)
            case _:
                self._begin_and_end(verb)

    def _leave_and_return(self, verb: Verb) -> None:
        process = self._shell(f"pidof {self._package}")
        self._device.disturb(Verb.HOME)
        _expect("the launcher did not show", self._is_at_home)
        if verb is Verb.KILL:
            self._device.disturb(verb)
            _expect("the process lives", lambda: self._shell(f"pidof {self._package}") != process)
        if verb is not Verb.HOME:
            self._device.disturb(Verb.RESUME)
            _expect("the app did not come back", self._is_in_front)

    def _begin_and_end(self, verb: Verb) -> None:
        before = self._state(verb)
        try:
            self._device.disturb(verb)
            _expect(f"nothing changed from {before!r}", lambda: self._state(verb) != before)
        finally:
            self._device.undo(verb)
        _expect(f"it did not go back to {before!r}", lambda: self._state(verb) == before)

    def _state(self, verb: Verb) -> object:
        match verb:
            case Verb.ROTATE:
                return self._device.snapshot().display
            case Verb.OFFLINE:
                return "none" in self._shell("dumpsys connectivity | grep 'Active default network'")
            case Verb.DARK_MODE:
                return self._shell("cmd uimode night")
            case Verb.LARGE_FONT:
                return self._shell("settings get system font_scale").replace("null", "1.0")
            case Verb.REVOKE:
                return self._shell(f"dumpsys package {self._package}").count("granted=true")
            case Verb.SAMPLE_FILES:
                return api.Sample.STEM in self._shell("ls /sdcard/Pictures")
        raise Failed("this script has no check for it")

    def _idle_spot(self) -> tuple[api.Node, api.Point]:
        shown = self._device.snapshot()
        surface = api.Surface(shown)
        for node in reversed(shown.nodes):
            if (point := surface.point_on(node)) and surface.control_at(point) is None:
                return node, point
        raise Failed("the screen has no place that is free of controls")

    def _is_in_front(self) -> bool:
        shown = self._device.snapshot()
        return bool(shown.in_app and shown.has_loaded)

    def _is_at_home(self) -> bool:
        front = self._device.snapshot().front
        return front is not None and front.kind is api.WindowKind.HOME


def _expect(otherwise: str, holds: Callable[[], bool]) -> None:
    give_up_at = time.monotonic() + WAIT_SECONDS
    while not holds():
        if time.monotonic() > give_up_at:
            raise Failed(otherwise)
        time.sleep(0.2)


@click.command()
@click.argument("package")
@click.option("--device", "serial", default="", help="The phone's adb serial.")
@click.option("--may-refuse", multiple=True, help="A verb that this phone or app may refuse.")
@api.settings_options
def main(
    package: str, serial: str, may_refuse: tuple[str, ...], config: api.SettingsSource
) -> None:
    settings, targets = config.load(), Targets()
    android = settings[AndroidSettings]
    device: Any
    with api.open_device(api.DeviceRequest(serial, package, settings)) as device:
        link = Link(AdbServer.of(android), device.info.address, android.call_timeout_s)
        device.snapshot()
        device.key("wake")
        for verb in device.disturbances:
            try:
                Trials(device, link).run(verb)
                figure, is_met = "works", True
            except api.InputError as refusal:
                figure, is_met = f"refused: {refusal}", verb in may_refuse
            except (Failed, api.DeviceError) as failure:
                figure, is_met = str(failure), False
            target = "works, or is refused" if verb in may_refuse else "works"
            targets.check(verb, figure, target, is_met)
    targets.exit()


if __name__ == "__main__":
    main()
