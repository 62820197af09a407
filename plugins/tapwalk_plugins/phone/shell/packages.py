"""The package manager: `pm` and `cmd package`."""

from __future__ import annotations

from tapwalk_plugins.phone.shell import installer
from tapwalk_plugins.phone.shell.call import Call, Exit
from tapwalk_plugins.phone.system.parts import SYSTEM_UI
from tapwalk_plugins.phone.system.phone import Phone

_HOME = "android.intent.category.HOME"


def is_hosted(phone: Phone, package: str) -> bool:
    return package == phone.app.manifest.package and phone.app.installed_at is not None


def _system_packages(phone: Phone) -> list[str]:
    maker = phone.maker
    return ["android", maker.keyboard, maker.launcher, "com.android.settings", SYSTEM_UI]


async def pm(call: Call) -> None:
    phone, app = call.phone, call.phone.app
    match call.args:
        case ["list", "packages", *_]:
            _list(call)
        case ["path", *_]:
            _path(call)
        case ["clear", *_]:
            _clear(call)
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


def _user_and_package(call: Call) -> tuple[str, str]:
    """Without `--user`, these commands are for user 0 and not for the current one."""
    options, (_, *packages) = call.options("", "user=")
    return dict(options).get("--user", "0"), "".join(packages)


def _path(call: Call) -> None:
    phone, app = call.phone, call.phone.app
    _, package = _user_and_package(call)
    if is_hosted(phone, package):
        splits = (app.apk_path.replace("base.apk", f"split_{name}.apk") for name in app.splits)
        call.print(*(f"package:{path}" for path in (app.apk_path, *splits)))
    elif package in _system_packages(phone):
        call.print(f"package:/system/app/{package}.apk")
    else:
        raise Exit


def _clear(call: Call) -> None:
    phone = call.phone
    user, package = _user_and_package(call)
    call.require("CLEAR_APP_USER_DATA")
    if not is_hosted(phone, package):
        raise Exit("Failed")
    if not phone.app.manifest.clearable:
        raise call.denied(f"Cannot clear data for a protected package: {package}")
    if user == str(phone.user):  # Another user's copy of the app is not simulated.
        phone.do("stop", phone.app.wipe, cleared=True)
    call.print("Success")


def _change_permission(call: Call) -> None:
    call.require("GRANT_RUNTIME_PERMISSIONS")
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
    app, flags, closed = call.phone.app, dict(options), call.phone.maker.closed_user
    # From Android 13 it lists every user's packages, unless it is told whose.
    if closed and call.phone.api >= 33 and "--user" not in flags:
        raise call.denied(f"Shell does not have permission to access user {closed}")
    names = [] if "-3" in flags else _system_packages(call.phone)
    if app.installed_at and "-s" not in flags:
        names.append(app.manifest.package)
    call.print(*(f"package:{name}" for name in names if all(part in name for part in wanted)))


def _resolve(call: Call) -> None:
    options, (verb, *operands) = call.options("a:c:p:", "brief", "components", "user=")
    flags, manifest = dict(options), call.phone.app.manifest
    package = operands[0] if operands else flags.get("-p", manifest.package)
    if flags.get("-c") == _HOME:
        component = f"{call.phone.maker.launcher}/.Launcher"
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
