"""The package manager: `pm` and `cmd package`."""

from __future__ import annotations

from tapwalk_plugins.phone.shell import installer
from tapwalk_plugins.phone.shell.call import Call, Exit
from tapwalk_plugins.phone.system.furniture import KEYBOARD, LAUNCHER
from tapwalk_plugins.phone.system.parts import SYSTEM_UI
from tapwalk_plugins.phone.system.phone import Phone

SYSTEM_PACKAGES = ("android", KEYBOARD, LAUNCHER, "com.android.settings", SYSTEM_UI)
_HOME = "android.intent.category.HOME"


def is_hosted(phone: Phone, package: str) -> bool:
    return package == phone.app.manifest.package and phone.app.installed_at is not None


async def pm(call: Call) -> None:
    phone, app = call.phone, call.phone.app
    match call.args:
        case ["list", "packages", *_]:
            _list(call)
        case ["path", package]:
            if is_hosted(phone, package):
                names = ["base", *(f"split_{split}" for split in app.splits)]
                call.print(*(f"package:/data/app/{package}-1/{name}.apk" for name in names))
            elif package in SYSTEM_PACKAGES:
                call.print(f"package:/system/app/{package}.apk")
            else:
                raise Exit
        case ["clear", package]:
            if not is_hosted(phone, package):
                raise Exit("Failed")
            if not app.manifest.clearable:
                raise Exit(
                    "Exception occurred while executing 'clear':\njava.lang.SecurityException:"
                    f" Cannot clear data for a protected package: {package}\n"
                    "\tat com.android.server.am.ActivityManagerService.clearApplicationUserData",
                    255,
                )
            phone.do("stop", app.wipe, cleared=True)
            call.print("Success")
        case ["install", *_]:
            await installer.install(call)
        case ["install-create", *_]:
            installer.create(call)
        case ["install-write", *_]:
            await installer.write(call)
        case ["install-commit", session]:
            installer.commit(call, session)
        case ["install-abandon", session]:
            installer.abandon(call, session)
        case ["uninstall", package]:
            if not is_hosted(phone, package):
                raise Exit("Failure [DELETE_FAILED_INTERNAL_ERROR]")
            phone.do("stop", app.wipe, cleared=True)
            app.installed_at = app.updated_at = None
            call.print("Success")
        case ["grant" | "revoke", *_]:
            _change_permission(call)
        case ["resolve-activity" | "query-activities", *_]:
            _resolve(call)
        case _:
            raise call.unknown()


def _change_permission(call: Call) -> None:
    phone, app = call.phone, call.phone.app
    match call.options("", "user=")[1]:
        case [_, package, name] if not is_hosted(phone, package) or name not in app.permissions:
            raise Exit(
                f"java.lang.SecurityException: Package {package} has not requested"
                f" permission {name}",
                255,
            )
        case ["grant", _, name]:
            app.granted.add(name)
        case ["revoke", _, name]:
            if name in app.granted and app.pid:  # Android kills an app that loses a permission.
                phone.do("kill", app.evict, revoked=name)
            app.granted.discard(name)
        case _:
            raise call.unknown()


def _list(call: Call) -> None:
    options, (_, _, *wanted) = call.options("3se", "user=")
    app, flags = call.phone.app, dict(options)
    names = [] if "-3" in flags else list(SYSTEM_PACKAGES)
    if app.installed_at and "-s" not in flags:
        names.append(app.manifest.package)
    call.print(*(f"package:{name}" for name in names if all(part in name for part in wanted)))


def _resolve(call: Call) -> None:
    options, (verb, *operands) = call.options("a:c:p:", "brief", "components", "user=")
    flags, manifest = dict(options), call.phone.app.manifest
    package = operands[0] if operands else flags.get("-p", manifest.package)
    if flags.get("-c") == _HOME:
        component = f"{LAUNCHER}/.Launcher"
    elif is_hosted(call.phone, package):
        component = manifest.launcher
    else:
        call.print("No activity found" if verb == "resolve-activity" else "No activities found")
        return
    match = "priority=0 preferredOrder=0 match=0x108000 specificIndex=-1 isDefault=false"
    if "--components" in flags:
        call.print(component)
    elif verb == "resolve-activity":
        call.print(match, component)
    else:
        call.print("1 activities found:", "  Activity #0:", f"    {match}", f"    {component}")
