"""Starting and stopping the app: `am` and `monkey`."""

from __future__ import annotations

import asyncio

from tapwalk_plugins.phone.shell.call import Call, Exit
from tapwalk_plugins.phone.system.phone import Phone
from tapwalk_plugins.phone.system.program import in_full

_INTENT_FIELDS = {
    "-a": "act={}",
    "-c": "cat=[{}]",
    "-d": "dat={}",
    "-f": "flg={}",
    "-p": "pkg={}",
    "-n": "cmp={}",
}
_CLEAR_TASK = 0x8000


async def am(call: Call) -> None:
    match call.args:
        case ["start" | "start-activity", *_]:
            await _start(call)
        case ["force-stop", package]:
            if package == call.phone.app.manifest.package:
                call.phone.do("stop", call.phone.app.kill)
        case ["kill", package]:  # It prints nothing, even if it spares the app.
            if package == call.phone.app.manifest.package and call.phone.app.is_stopped:
                call.phone.do("kill", call.phone.app.evict)
        case ["get-current-user"]:
            call.print(str(call.phone.user))
        case ["switch-user", user] if user.isdecimal():
            call.phone.user = int(user)
        case ["broadcast", "-a", "android.intent.action.MEDIA_SCANNER_SCAN_FILE", "-d", uri]:
            if call.phone.api <= 29:
                call.phone.media.scan(uri.removeprefix("file://"))
            call.print("Broadcast completed: result=0")
        case _:
            raise call.unknown()


async def monkey(call: Call) -> None:
    phone = call.phone
    package = dict(call.options("p:c:v")[0]).get("-p")
    if package != phone.app.manifest.package or not phone.app.installed_at:
        raise Exit("** No activities found to run, monkey aborted.", 252)
    await _launch(phone)
    phone.put_setting("system", "accelerometer_rotation", "1")  # It releases the rotation lock.
    call.print("Events injected: 1")


async def _start(call: Call) -> None:
    phone, app = call.phone, call.phone.app
    options = dict(call.options("WSa:c:d:f:n:p:", "user=", "activity-clear-task")[0])
    fields = [form.format(options[key]) for key, form in _INTENT_FIELDS.items() if key in options]
    intent = f"Intent {{ {' '.join(fields)} }}"
    call.print(f"Starting: {intent}")
    uri = options.get("-d", "") if _takes_link(phone, options) else ""
    if not uri:
        _check_component(call, intent, in_full(options.get("-n", "")))
    try:
        afresh = "--activity-clear-task" in options or int(options.get("-f", "0"), 0) & _CLEAR_TASK
    except ValueError:
        raise Exit(f"java.lang.NumberFormatException: {options['-f']}", 255) from None
    if app.has_task and (afresh or "-S" in options):
        phone.do("stop", app.kill)
    cold = not app.pid
    if app.has_task and not uri:
        call.print("Warning: Activity not started, its current task has been brought to the front")
    # The launch goes on whether or not anyone waits for it.
    launching = asyncio.shield(_launch(phone, uri))
    if "-W" in options:
        await launching
        if not app.manifest.reports_launch:
            await asyncio.Event().wait()
        call.print(*_launch_report(phone, cold=cold))


def _takes_link(phone: Phone, options: dict[str, str]) -> bool:
    manifest = phone.app.manifest
    return (
        phone.app.installed_at is not None
        and options.get("-a") == "android.intent.action.VIEW"
        and options.get("-p", manifest.package) == manifest.package
        and options.get("-d", "").startswith(manifest.links)
    )


def _check_component(call: Call, intent: str, component: str) -> None:
    manifest = call.phone.app.manifest
    known = map(in_full, [manifest.launcher, *manifest.activities])
    # Recent versions exit with 0 even on failure, so only the output shows the error.
    status = 0 if call.phone.api >= 26 else 1
    if not component:
        raise Exit(f"Error: Activity not started, unable to resolve {intent}", status)
    if not call.phone.app.installed_at or component not in known:
        raise Exit(f"Error type 3\nError: Activity class {{{component}}} does not exist.", status)
    if component != in_full(manifest.launcher):
        raise Exit(
            f"java.lang.SecurityException: Permission Denial: starting {intent} from null"
            " (pid=9311, uid=2000) not exported from uid 10217",
            255,
        )


async def _launch(phone: Phone, uri: str = "") -> None:
    boots = phone.boots
    await phone.pace.spend(phone.pace.costs.launch)
    if phone.boots == boots:
        phone.desktop.close_shade()
        phone.do("launch", lambda: phone.app.launch(uri), **({"uri": uri} if uri else {}))


def _launch_report(phone: Phone, *, cold: bool) -> list[str]:
    ms = round(phone.pace.costs.launch * 1000)
    lines = ["Status: ok"]
    if phone.api >= 29:
        lines.append(f"LaunchState: {'COLD' if cold else 'HOT'}")
    lines.append(f"Activity: {phone.desktop.activity_window().activity}")
    if phone.app.in_front:  # An app that died on the way never drew, and has no time.
        lines += [f"ThisTime: {ms}"] if phone.api <= 28 else []
        lines.append(f"TotalTime: {ms}")
    return [*lines, f"WaitTime: {ms + 4}", "Complete"]
