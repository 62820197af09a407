"""The rotation, network, dark mode and font size, and how a change of them reaches the app."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tapwalk_plugins.phone.system.phone import Phone

# The values of the setting `wifi_on`, as Android's WifiSettingsStore writes them.
_WIFI_OFF, _WIFI_ON, _WIFI_ON_IN_FLIGHT, _WIFI_OFF_FOR_FLIGHT = "0123"


class Configuration(NamedTuple):
    """What the app is told. Each field's name is the journal's event for a change of it."""

    rotate: int
    network: bool
    dark_mode: bool
    font: float


class Conditions:
    """Works out the `Configuration` from the phone's settings and radios.

    A shell command that may have changed it calls `announce`.
    """

    def __init__(self, phone: Phone) -> None:
        self._phone = phone
        self.night = "no"
        self.is_in_flight = False  # the setting `airplane_mode_on` alone changes no radio
        self._keeps_wifi_in_flight = False
        self.current = self._read()

    def announce(self) -> None:
        """If the configuration has changed, write that in the journal and tell the app."""
        self._phone.input.catch_up()
        for name, old, new in zip(Configuration._fields, self.current, self._read(), strict=True):
            if old != new:
                self._phone.do(name, lambda: None, value=new)

    def deliver(self) -> None:
        """Tell the app of a change. `Phone.event` calls this at the end of every event."""
        before, self.current = self.current, self._read()
        if before != self.current and self._phone.app.in_front:
            self._phone.app.program.reconfigure()

    def set_wifi(self, *, on: bool) -> None:
        if self.is_in_flight:
            self._keeps_wifi_in_flight = on
        value = (_WIFI_ON_IN_FLIGHT if self.is_in_flight else _WIFI_ON) if on else _WIFI_OFF
        self._phone.put_setting("global", "wifi_on", value)

    def set_airplane_mode(self, *, on: bool) -> None:
        """Wi-Fi goes off too, unless it was last switched on during airplane mode."""
        table = self._phone.settings["global"]
        self.is_in_flight, table["airplane_mode_on"] = on, str(int(on))
        in_flight = _WIFI_ON_IN_FLIGHT if self._keeps_wifi_in_flight else _WIFI_OFF_FOR_FLIGHT
        if table.get("wifi_on") != _WIFI_OFF:
            table["wifi_on"] = in_flight if on else _WIFI_ON

    def _read(self) -> Configuration:
        system, table = self._phone.settings["system"], self._phone.settings["global"]
        # The phone stands upright, so only a locked rotation turns it.
        turns = system.get("user_rotation") if system.get("accelerometer_rotation") == "0" else "0"
        has_wifi = table.get("wifi_on") in (_WIFI_ON, _WIFI_ON_IN_FLIGHT)
        has_data = table.get("mobile_data") == "1" and not self.is_in_flight
        try:
            font = float(system.get("font_scale", "1"))
        except ValueError:
            font = 1
        return Configuration(
            int(turns) if turns in ("1", "2", "3") else 0,
            has_wifi or has_data,
            self.night == "yes",
            font,
        )
