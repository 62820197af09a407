"""The `dumpsys` command. Its output follows the layout of the phone's version of Android."""

from __future__ import annotations

from collections.abc import Callable
from zlib import crc32

from tapwalk_plugins.phone.shell.call import Call, Exit
from tapwalk_plugins.phone.shell.packages import is_hosted
from tapwalk_plugins.phone.system.phone import Phone
from tapwalk_plugins.phone.system.program import in_full


async def dumpsys(call: Call) -> None:
    if not call.args:
        call.print("Currently running services:", *(f"  {name}" for name in _SERVICES))
    elif call.phone.booted and (service := _SERVICES.get(call.args[0])):
        call.print(*service(call.phone, " ".join(call.args[1:])))
    else:
        raise Exit(f"Can't find service: {call.args[0]}", 0)


def _window(phone: Phone, section: str) -> list[str]:
    display, lock = phone.desktop.display, phone.lock
    sections = {
        "policy": [
            "WINDOW MANAGER POLICY STATE (dumpsys window policy)",
            "    KeyguardServiceDelegate",
            f"      showing={_java(lock.locked)}",
            f"      secure={_java(lock.pin is not None)}",
            f"      screenState=SCREEN_STATE_{'ON' if lock.awake else 'OFF'}",
        ],
        "displays": [
            "WINDOW MANAGER DISPLAY CONTENTS (dumpsys window displays)",
            "  Display: mDisplayId=0",
            f"    init={display.natural.width}x{display.natural.height} {display.density}dpi"
            f" cur={display.width}x{display.height}",
        ],
        "windows": [
            "WINDOW MANAGER WINDOWS (dumpsys window windows)",
            f"  Window #0 {_window_name(in_full(phone.desktop.activity_window().activity))}:",
        ],
    }
    sections["displays" if phone.api >= 29 else "windows"] += _focus(phone)
    if not section:
        return [line for lines in sections.values() for line in (*lines, "")]
    return sections.get(section, [f"Bad window command, or no windows match: {section}"])


def _focus(phone: Phone) -> list[str]:
    window = phone.desktop.active()
    focus = _window_name(window.title or in_full(window.activity)) if phone.lock.awake else "null"
    record = _activity_record(phone)
    if phone.api < 29:
        record = f"AppWindowToken{{38600b5 token=Token{{9ea1171 {record}}}}}"
    return [f"  mCurrentFocus={focus}", f"  mFocusedApp={record}"]


def _window_name(title: str) -> str:
    return f"Window{{{_token(title)} u0 {title}}}"


def _activity_record(phone: Phone) -> str:
    activity = phone.desktop.activity_window().activity
    stray_brace = "}" if phone.api == 33 else ""
    return f"ActivityRecord{{{_token(activity)} u{phone.user} {activity}{stray_brace} t285}}"


def _activity(phone: Phone, section: str) -> list[str]:
    if section == "top":
        activity = phone.desktop.activity_window().activity
        pid = phone.app.pid if phone.app.in_front else 1874
        return ["TASK id=285 userId=0", f"  ACTIVITY {activity} {_token(activity)} pid={pid}"]
    record = _activity_record(phone)
    lines = ["ACTIVITY MANAGER ACTIVITIES (dumpsys activity activities)"]
    lines += _app_record(phone)
    if not phone.lock.locked:
        resumed = "mResumedActivity: " if phone.api <= 29 else "topResumedActivity="
        lines.append(f"    {resumed}{record}")
        lines += [f"  ResumedActivity: {record}"] if phone.api >= 29 else []
    if phone.api >= 28:
        lines += ["  KeyguardController:", f"    mKeyguardShowing={_java(phone.lock.locked)}"]
    return lines


def _app_record(phone: Phone) -> list[str]:
    app = phone.app
    if not app.has_task:
        return []
    activity = app.program.window().activity
    has_saved = app.is_stopped or not app.pid
    state = "RESUMED" if app.in_front else "STOPPED" if has_saved else "STOPPING"
    return [
        f"    * Hist #0: ActivityRecord{{{_token(activity)} u0 {activity} t285}}",
        f"      packageName={app.manifest.package} processName={app.manifest.package}",
        f"      {'mHaveState' if phone.api >= 29 else 'haveState'}={_java(has_saved)}",
        f"      state={state} stopped={_java(has_saved)} delayedResume=false finishing=false",
    ]


def _connectivity(phone: Phone, _: str) -> list[str]:
    return [f"Active default network: {100 if phone.conditions.current.network else 'none'}"]


def _package(phone: Phone, package: str) -> list[str]:
    if not is_hosted(phone, package):
        return [f"Unable to find package: {package}"]
    app, manifest = phone.app, phone.app.manifest
    target = manifest.target_api or phone.api
    return [
        "Activity Resolver Table:",
        "  Non-Data Actions:",
        "      android.intent.action.MAIN:",
        f"        {_token(manifest.launcher)} {manifest.launcher} filter a38e087",
        '          Action: "android.intent.action.MAIN"',
        '          Category: "android.intent.category.LAUNCHER"',
        "",
        "Packages:",
        f"  Package [{package}] ({_token(package)}):",
        "    userId=10217",
        f"    versionCode={manifest.version_code} minSdk=24 targetSdk={target}",
        f"    versionName={manifest.version_name}",
        f"    firstInstallTime={app.installed_at:%Y-%m-%d %H:%M:%S}",
        f"    lastUpdateTime={app.updated_at:%Y-%m-%d %H:%M:%S}",
        f"    User {phone.user}: installed=true hidden=false",
        "      runtime permissions:",
        *(
            f"        {permission}: granted={_java(permission in app.granted)}"
            for permission in sorted(app.permissions)
        ),
    ]


def _power(phone: Phone, _: str) -> list[str]:
    return [
        "POWER MANAGER (dumpsys power)",
        f"  mWakefulness={'Awake' if phone.lock.awake else 'Asleep'}",
        f"  mHoldingDisplaySuspendBlocker={_java(phone.lock.awake)}",
    ]


def _battery(phone: Phone, command: str) -> list[str]:
    battery = phone.battery
    match command.split():
        case ["set", key, value]:
            if key not in battery:
                return [f"Unknown set option: {key}"]
            if not value.removeprefix("-").isdecimal():
                return [f"Bad value: {value}"]
            battery.overrides[key] = int(value)
            return []
        case ["reset"]:
            battery.overrides.clear()
            return []
        case [word, *_]:
            return [f"Unknown command: {word}"]
    return [
        "Current Battery Service state:",
        *(["  (UPDATES STOPPED -- use 'reset' to restart)"] if battery.overrides else []),
        f"  AC powered: {_java(bool(battery['ac']))}",
        f"  USB powered: {_java(bool(battery['usb']))}",
        "  Max charging voltage: 5000000",
        f"  status: {battery['status']}",
        "  health: 2",
        f"  present: {_java(bool(battery['present']))}",
        f"  level: {battery['level']}",
        "  scale: 100",
        "  voltage: 4213",
        f"  temperature: {battery['temp']}",
        "  technology: Li-ion",
    ]


def _input_method(phone: Phone, _: str) -> list[str]:
    shown = _java(phone.desktop.keyboard_shown)
    before = "" if phone.api >= 34 else f"mShowRequested={shown} mShowForced=false "
    return ["Current Input Method Manager state:", f"  {before}mInputShown={shown}"]


def _display(phone: Phone, _: str) -> list[str]:
    display = phone.desktop.display
    return [
        "DISPLAY MANAGER (dumpsys display)",
        f"  mViewports=[DisplayViewport{{valid=true, orientation={display.rotation},"
        f" deviceWidth={display.width}, deviceHeight={display.height}}}]",
    ]


def _java(flag: bool) -> str:
    return str(flag).lower()


def _token(name: str) -> str:
    return f"{crc32(name.encode()) >> 4:07x}"


_SERVICES: dict[str, Callable[[Phone, str], list[str]]] = {
    "activity": _activity,
    "battery": _battery,
    "connectivity": _connectivity,
    "display": _display,
    "input_method": _input_method,
    "package": _package,
    "power": _power,
    "window": _window,
}
