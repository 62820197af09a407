"""Changes a phone's rotation, network, theme, font, permissions and files, and puts them back."""

from __future__ import annotations

import logging
import re
import shlex

from tapwalk.api import DeviceError, InputError, Sample, Verb, samples
from tapwalk_plugins.android.adb import Link
from tapwalk_plugins.android.install import push
from tapwalk_plugins.android.packages import current_user
from tapwalk_plugins.android.undo import UndoList

log = logging.getLogger(__name__)

_OVER_THE_NETWORK = re.compile(r":\d+$|_adb-tls-connect")
_NETWORK = "dumpsys connectivity | grep 'Active default network'"
_NETWORK_SECONDS = 20
_GRANTED = re.compile(r"^\s+([\w.]+): granted=true", re.MULTILINE)


class Conditions:
    """Begins and ends the conditions of one phone. Each change is read back, as some fail silently.

    Creating it undoes all that is on the list, which a killed run has left behind.
    """

    def __init__(
        self, link: Link, undo: UndoList, package: str, api_level: int, *, is_emulator: bool
    ) -> None:
        self._link = link
        self._package = shlex.quote(package)
        self._api = api_level
        self._is_emulator = is_emulator
        self._turns = 0
        self._undo = undo
        self.end_all()

    def __contains__(self, verb: Verb) -> bool:
        return verb in self._undo

    def rotate(self, present_turns: int) -> None:
        if Verb.ROTATE not in self:
            self._turns = 1 - present_turns % 2
            self._undo.save(
                Verb.ROTATE, self._as_it_is("system", "user_rotation", "accelerometer_rotation")
            )
        self._put("accelerometer_rotation", "0")
        self.keep_rotation()

    def keep_rotation(self) -> None:
        """Turn the display again after a launch, since a portrait-only launcher turns it back."""
        if Verb.ROTATE in self:
            self._put("user_rotation", str(self._turns))

    def enlarge_font(self) -> None:
        size = self._get("system", "font_scale")  # deleting this key would not apply the default
        self._undo.save(Verb.LARGE_FONT, [f"settings put system font_scale {_number(size, '1.0')}"])
        self._put("font_scale", "2.0" if self._api >= 34 else "1.3")

    def darken(self) -> None:
        mode = re.search(r"Night mode: (\w+)", self._link.shell("cmd uimode night"))
        if mode is None:
            raise InputError("this version of Android has no dark mode")
        self._undo.save(Verb.DARK_MODE, [f"cmd uimode night {mode[1]}"])
        if "Night mode: yes" not in self._link.shell("cmd uimode night yes"):
            self.end(Verb.DARK_MODE)
            raise InputError("the phone's maker has locked its dark mode")

    def go_offline(self) -> None:
        if _OVER_THE_NETWORK.search(self._link.serial) and not self._is_emulator:
            raise InputError("adb reaches this phone over the network, which must stay on")
        if self._api < 26:
            raise InputError("before Android 8, only root can switch the network off")
        if Verb.OFFLINE in self:
            return
        # Airplane mode can leave Wi-Fi on, so Wi-Fi is switched off too, and first.
        radios = [("wifi_on", "svc wifi disable", "svc wifi enable")]
        if self._api < 28:
            radios.append(("mobile_data", "svc data disable", "svc data enable"))
        changes = [(off, on) for key, off, on in radios if self._get("global", key) in ("1", "2")]
        if self._api >= 28 and self._get("global", "airplane_mode_on") != "1":
            airplane = "cmd connectivity airplane-mode"
            changes.append((f"{airplane} enable", f"{airplane} disable"))
        if not changes:
            raise InputError("the phone has no network to switch off")
        self._undo.save(Verb.OFFLINE, [on for _, on in reversed(changes)])
        self._link.shell("; ".join(off for off, _ in changes))
        if not self._link.wait_for(_NETWORK, lambda said: "none" in said, _NETWORK_SECONDS):
            self.end(Verb.OFFLINE)
            raise InputError("the phone kept its network, with its radios switched off")

    def revoke(self) -> None:
        """Revoke all the runtime permissions. With a part of a group, the app gets it back."""
        user = current_user(self._link)
        facts = self._link.shell(f"dumpsys package {self._package}")
        of_user = re.split(r"\n\s*User \d+:", facts.partition(f"User {user}:")[2])[0]
        names = _GRANTED.findall(of_user.partition("runtime permissions:")[2])
        if not names:
            raise InputError("the app has not been granted any permission")
        whose = f"--user {user} {self._package}"
        self._undo.save(Verb.REVOKE, [f"pm grant {whose} {name}" for name in names])
        if "Exception" in self._link.shell("; ".join(f"pm revoke {whose} {n}" for n in names)):
            self.end(Verb.REVOKE)
            raise InputError("the phone refused to revoke a permission")

    def bring_samples(self, upload: Sample | None) -> None:
        """Copy the samples, or else a flow's own file under a name that marks it as one."""
        paths = {
            f"/sdcard/{'Pictures' if each.mime_type.startswith('image/') else 'Download'}/"
            f"{each.name}": each
            for each in samples()
        }
        if upload:
            plain = re.sub(r"[^\w.-]", "_", upload.name, flags=re.ASCII)  # it goes into commands
            paths = {f"/sdcard/Download/{Sample.STEM}-{plain}": upload}
        scans = [self._scan(path) for path in paths]
        self._undo.save(Verb.SAMPLE_FILES, [f"rm -f {' '.join(paths)}", *scans])
        for path, sample in paths.items():
            push(self._link, sample.content, path)
        self._link.shell("; ".join(scans))

    def end(self, verb: str) -> None:
        if verb not in self._undo:
            return
        self._undo.undo(verb)
        if verb == Verb.OFFLINE:
            self._link.wait_for(_NETWORK, lambda said: "none" not in said, _NETWORK_SECONDS)

    def end_all(self) -> None:
        for verb in self._undo:
            self.end(verb)

    def close(self) -> None:
        try:
            self.end_all()
        except DeviceError:
            left = ", ".join(self._undo)
            log.warning("Not undone: %s. The next run on this phone will undo it.", left)

    def _as_it_is(self, table: str, *keys: str) -> list[str]:
        values = ((key, _number(self._get(table, key), "")) for key in keys)
        return [
            f"settings put {table} {key} {value}" if value else f"settings delete {table} {key}"
            for key, value in values
        ]

    def _get(self, table: str, key: str) -> str:
        value = self._link.shell(f"settings get {table} {key}").strip()
        if not (value == "null" or _number(value, "")):
            raise DeviceError(f"{self._link.serial} did not report {key}. It may be booting.")
        return value

    def _put(self, key: str, value: str) -> None:
        self._link.shell(f"settings put system {key} {value}")
        if self._get("system", key) != value:
            raise InputError(f"the phone refused to change its setting {key}")

    def _scan(self, path: str) -> str:
        if self._api <= 29:
            return f"am broadcast -a android.intent.action.MEDIA_SCANNER_SCAN_FILE -d file://{path}"
        return f"content call --uri content://media --method scan_file --arg {path}"


def _number(text: str, otherwise: str) -> str:
    return text if re.fullmatch(r"\d+(\.\d+)?", text) else otherwise
