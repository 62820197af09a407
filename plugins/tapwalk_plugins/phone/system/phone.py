"""The phone as a whole. It holds the parts, and journals everything that happens to them."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta

from tapwalk_plugins.phone.makers import MAKERS
from tapwalk_plugins.phone.options import API_LEVELS, Options
from tapwalk_plugins.phone.system.battery import Battery
from tapwalk_plugins.phone.system.conditions import Conditions
from tapwalk_plugins.phone.system.desktop import Desktop
from tapwalk_plugins.phone.system.files import Files
from tapwalk_plugins.phone.system.input import Input
from tapwalk_plugins.phone.system.journal import Journal
from tapwalk_plugins.phone.system.lock import Lock
from tapwalk_plugins.phone.system.log import BUFFERS, Log
from tapwalk_plugins.phone.system.media import Media
from tapwalk_plugins.phone.system.pace import Pace
from tapwalk_plugins.phone.system.panel import Panel
from tapwalk_plugins.phone.system.process import AppProcess
from tapwalk_plugins.phone.system.program import Program
from tapwalk_plugins.phone.system.schedule import Schedule
from tapwalk_plugins.phone.system.traces import log_java_crash

_SETTINGS = {
    "system": {"accelerometer_rotation": "1", "screen_off_timeout": "30000", "user_rotation": "0"},
    "secure": {"android_id": "7a9d3c51e0b2f468", "location_mode": "3"},
    "global": {
        "airplane_mode_on": "0",
        "animator_duration_scale": "1.0",
        "bluetooth_on": "1",
        "mobile_data": "1",
        "stay_on_while_plugged_in": "0",
        "transition_animation_scale": "1.0",
        "wifi_on": "1",
        "window_animation_scale": "1.0",
    },
}
_VOICE_TYPING = "com.google.android.tts/.VoiceInputMethodService"
_TIMEOUTS = {
    "waitForIdleTimeout": 0,
    "waitForSelectorTimeout": 0,
    "actionAcknowledgmentTimeout": 500,
    "scrollAcknowledgmentTimeout": 200,
    "keyInjectionDelay": 0,
}


@dataclass
class AutomationServer:
    """The running uiautomator2 server."""

    pid: int
    command: str
    port: int | None
    timeouts: dict[str, int] = field(default_factory=_TIMEOUTS.copy)
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    hung: bool = False
    is_blank: bool = False


class Phone:
    """All the state of one virtual phone. Shell commands and RPC methods act on it.

    Make a change inside `event` or `do` to have it journalled.
    """

    def __init__(self, program: Program, options: Options, journal: Journal, port: int) -> None:
        self.api = API_LEVELS[options.android]
        self.maker = MAKERS[options.maker]
        self.user = 0
        self.properties = _properties(options.android, self.maker.brand)
        self.properties["ro.serialno"] = f"TAPWALK{port:05}"
        self.settings = {table: dict(values) for table, values in _SETTINGS.items()}
        self.long_press_ms = 400 if self.api >= 34 else 500
        self.settings["secure"]["long_press_timeout"] = str(self.long_press_ms)
        keyboard = f"{self.maker.keyboard}/.Keyboard"
        self.settings["secure"]["default_input_method"] = keyboard
        self.settings["secure"]["enabled_input_methods"] = f"{keyboard};-921088104:{_VOICE_TYPING}"
        self.pace = Pace(options.pace, options.seed)
        self.schedule = Schedule(options.faults, options.fault_every, self.pace.dice("schedule"))
        self.ailments: set[str] = set()
        """The kinds of fault that are active at this moment."""
        self.boots = 1
        self.log = Log(self.properties)
        self.files = Files()
        self.media = Media(self.files)
        self.conditions = Conditions(self)
        self.battery = Battery()
        self.install_sessions: dict[str, dict[str, bytes]] = {}
        """For each install session, the APKs written to it so far, by name."""
        self.app = AppProcess(self, program, installed=options.installed)
        self.lock = Lock(self, options.pin, asleep=options.asleep)
        self.desktop = Desktop(self)
        self.input = Input(self)
        self.panel = Panel(self)
        self.automation: AutomationServer | None = None
        self.toast: str | None = None
        self._journal = journal
        self._notes: dict[str, object] = {}
        self._last_pid = 4000
        log_java_crash(
            self.log, "com.example.weather", self.new_pid(), "java.lang.NullPointerException: city"
        )
        self.log.backdate(timedelta(minutes=47))

    @property
    def place(self) -> str:
        return self.app.program.state if self.app.in_front else "home"

    @property
    def booted(self) -> bool:
        return "sys.boot_completed" in self.properties

    def new_pid(self) -> int:
        self._last_pid += self.pace.dice("pid").randrange(40, 120)
        return self._last_pid

    @contextmanager
    def event(self, name: str, *, only_if_noticed: bool = False) -> Iterator[None]:
        """Journal what the block does as one line, and then update the display.

        With `only_if_noticed`, write no line unless the screen changed or a note was added.
        """
        self.input.catch_up()
        origin = self.place
        before = self.desktop.content() if only_if_noticed or not self.pace.instant else None
        self._notes = {}
        yield
        self.conditions.deliver()
        changed = before is not None and before != self.desktop.content()
        # Typed text appears at once. Any other change is animated.
        self.desktop.follow(animated=changed and (name != "type" or origin != self.place))
        if changed or self._notes or origin != self.place or not only_if_noticed:
            arrival = self._notes.pop("to", self.place)
            self._journal.write({"event": name, **self._notes, "from": origin, "to": arrival})
        if name not in ("then", "fault"):
            self.schedule.count_input()

    def note(self, **details: object) -> None:
        """Add to the journal line of the event under way."""
        self._notes |= details

    def do(self, name: str, act: Callable[[], object], **details: object) -> None:
        with self.event(name):
            self.note(**details)
            act()

    def record_fault(self, kind: str, harm: Callable[[], object] = lambda: None) -> None:
        self.do("fault", harm, fault=kind)

    def put_setting(self, table: str, key: str, value: str | None) -> None:
        if value is None:
            self.settings[table].pop(key, None)
        else:
            self.settings[table][key] = value

    def log_from_server(self, tag: str, text: str) -> None:
        if self.automation:
            self.log.write("main", self.automation.pid, "D", tag, text)

    def end_automation(self) -> None:
        if self.automation:
            self.automation.ended.set()
            self.automation = None

    def begin_boot(self) -> None:
        """Start a reboot: end the processes, clear the log and lock the screen.

        Files and settings are kept.
        """
        self.boots += 1
        for name in [name for name in self.properties if name.startswith(("sys.", "log."))]:
            del self.properties[name]
        self.end_automation()
        self.app.kill()
        self.desktop.close_shade()
        self.toast = None
        self.battery.overrides.clear()
        self.log.clear(set(BUFFERS))
        self.lock.sleep()
        self.lock.wake()

    def finish_boot(self) -> None:
        self.properties["sys.boot_completed"] = "1"

    def power_off(self) -> None:
        self.input.catch_up()
        self._journal.close()


def _properties(android: int, brand: str) -> dict[str, str]:
    release = f"{android}.0" if android < 9 else str(android)
    return {
        "persist.sys.locale": "en-US",
        "persist.sys.timezone": "Etc/GMT+5",
        "ro.build.fingerprint": f"tapwalk/virtual/virtual:{release}/TW1A/1:user/release-keys",
        "ro.build.version.release": release,
        "ro.build.version.sdk": str(API_LEVELS[android]),
        "ro.kernel.qemu": "1",  # As on an emulator, adb does not depend on the network.
        "ro.product.brand": brand,
        "ro.product.cpu.abi": "arm64-v8a",
        "ro.product.cpu.abilist": "arm64-v8a,armeabi-v7a,armeabi",
        "ro.product.device": "virtual",
        "ro.product.manufacturer": brand,
        "ro.product.model": "Virtual Phone",
        "ro.product.name": "virtual",
        "sys.boot_completed": "1",
    }
