"""The package manager: `pm` and `cmd package`."""

from __future__ import annotations

import zipfile
import zlib
from io import BytesIO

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
                call.print(f"package:/data/app/{package}-1/base.apk")
            elif package in SYSTEM_PACKAGES:
                call.print(f"package:/system/app/{package}.apk")
            else:
                raise Exit
        case ["clear", package]:
            if not is_hosted(phone, package):
                raise Exit("Failed")
            phone.do("stop", app.wipe, cleared=True)
            call.print("Success")
        case ["install", *_]:
            await _install(call)
        case ["uninstall", package]:
            if not is_hosted(phone, package):
                raise Exit("Failure [DELETE_FAILED_INTERNAL_ERROR]")
            phone.do("stop", app.wipe, cleared=True)
            app.installed_at = app.updated_at = None
            call.print("Success")
        case ["grant" | "revoke" as verb, package, permission]:
            if not is_hosted(phone, package) or permission not in app.manifest.permissions:
                raise Exit(
                    f"java.lang.SecurityException: Package {package} has not requested"
                    f" permission {permission}",
                    255,
                )
            (app.granted.add if verb == "grant" else app.granted.discard)(permission)
        case ["resolve-activity" | "query-activities", *_]:
            _resolve(call)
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


async def _install(call: Call) -> None:
    app = call.phone.app
    options, (_, *paths) = call.options("rtgdS:", "user=")
    flags = dict(options)
    if flags.get("-S", "").isdecimal():
        apk = await call.pipes.stdin.readexactly(int(flags["-S"]))
    elif not paths or (stored := call.phone.files.read(paths[0])) is None:
        raise Exit(f"Error: Can't open file: {' '.join(paths)}", 255)
    else:
        apk = stored
    if failure := _install_failure(call.phone, apk, replace="-r" in flags):
        call.print(f"Failure [{failure}]")
        raise Exit
    if app.pid:
        call.phone.do("stop", app.kill)
    app.install()
    if "-g" in flags:
        app.granted |= app.manifest.permissions
    call.print("Success")


def _install_failure(phone: Phone, apk: bytes, *, replace: bool) -> str | None:
    package = phone.app.manifest.package
    try:
        with zipfile.ZipFile(BytesIO(apk)) as archive:
            manifest = archive.read("AndroidManifest.xml")
    except (zipfile.BadZipFile, zlib.error):
        return "INSTALL_PARSE_FAILED_NOT_APK: Failed to parse base.apk: Failed to load asset path"
    except KeyError:
        return "INSTALL_PARSE_FAILED_UNEXPECTED_EXCEPTION: Failed to parse base.apk: no manifest"
    if not any(package.encode(encoding) in manifest for encoding in ("utf-8", "utf-16-le")):
        return f"INSTALL_FAILED_INVALID_APK: this phone can only run {package}"
    if phone.app.installed_at and not replace and phone.api < 28:
        return f"INSTALL_FAILED_ALREADY_EXISTS: Attempt to re-install {package}"
    return None
