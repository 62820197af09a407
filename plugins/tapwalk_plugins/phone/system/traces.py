"""What Android logs when an app crashes or stops responding."""

from __future__ import annotations

from collections.abc import Sequence
from zlib import crc32

from tapwalk_plugins.phone.system.log import SYSTEM_SERVER_PID, Log

DEFAULT_ERROR = "java.lang.RuntimeException: unexpected state"
_APP_FLAGS = 550026822
_CLASSES = ("Presenter", "Repository", "Adapter", "Controller", "ViewModel", "Store", "Loader")
_METHODS = ("bind", "load", "refresh", "render", "submit", "update", "resolve", "apply")
_FRAMEWORK_FRAMES = (
    "android.view.View.performClick(View.java:7659)",
    "android.view.View$PerformClick.run(View.java:30156)",
    "android.os.Handler.handleCallback(Handler.java:958)",
    "android.os.Handler.dispatchMessage(Handler.java:99)",
    "android.os.Looper.loop(Looper.java:294)",
    "android.app.ActivityThread.main(ActivityThread.java:8177)",
    "java.lang.reflect.Method.invoke(Native Method)",
    "com.android.internal.os.ZygoteInit.main(ZygoteInit.java:971)",
)


def log_java_crash(
    log: Log, process: str, pid: int, error: str, frames: Sequence[str] = ()
) -> None:
    # The default frames are derived from the error, so equal errors give equal traces.
    mark = crc32(error.encode(errors="replace"))
    package = process.partition(":")[0]
    owner, method, line = _CLASSES[mark % 7], _METHODS[mark % 8], 20 + mark % 877
    frames = frames or (
        f"{package}.ui.{owner}.{method}({owner}.kt:{line})",
        f"{package}.ui.Screen.onClick(Screen.kt:{20 + mark % 311})",
    )
    trace = ["FATAL EXCEPTION: main", f"Process: {process}, PID: {pid}", error]
    trace += [f"\tat {frame}" for frame in (*frames, *_FRAMEWORK_FRAMES)]
    log.write("crash", pid, "E", "AndroidRuntime", "\n".join(trace))
    exception, _, message = error.partition("\n")[0].partition(": ")
    _log_crash_event(log, process, pid, f"{exception},{message or 'NULL'},{owner}.kt,{line}")


def log_native_crash(log: Log, process: str, pid: int, function: str, api: int) -> None:
    signal = "signal 11 (SIGSEGV), code 1 (SEGV_MAPERR), fault addr 0x0"
    name = process[-15:]
    library = f"/data/app/{process.partition(':')[0]}-1/lib/arm64/libnative.so"
    address = crc32(function.encode(errors="replace")) % 0xFFFFF
    log.write(
        "crash", pid, "F", "libc", f"Fatal {signal} in tid {pid} ({name}), pid {pid} ({name})"
    )
    parent = "ppid: 902, " if api >= 36 else ""
    tombstone = (
        " ".join(["***"] * 16),
        "ABI: 'arm64'",
        f"pid: {pid}, {parent}tid: {pid}, name: {name}  >>> {process} <<<",
        signal,
        "Cause: null pointer dereference",
        "backtrace:",
        f"      #00 pc {address:016x}  {library} ({function}+16)",
        "      #01 pc 0000000000351e30  /apex/com.android.art/lib64/libart.so"
        " (art_quick_generic_jni_trampoline+144)",
    )
    # The tombstone comes from crash_dump, which is another process.
    log.write("crash", pid + 31, "F", "DEBUG", "\n".join(tombstone))
    _log_crash_event(log, process, pid, "Native crash,Segmentation fault,unknown,0")


def log_anr(log: Log, package: str, pid: int, activity: str) -> None:
    reason = (
        f"Input dispatching timed out ({activity} (server) is not responding."
        " Waited 5001ms for MotionEvent)"
    )
    event = f"[0,{pid},{package},{_APP_FLAGS},{reason}]"
    log.write("events", SYSTEM_SERVER_PID, "I", "am_anr", event)
    report = f"ANR in {package} ({activity})\nPID: {pid}\nReason: {reason}\nLoad: 4.1 / 3.8 / 3.2"
    log.write("system", SYSTEM_SERVER_PID, "E", "ActivityManager", report)


def _log_crash_event(log: Log, process: str, pid: int, cause: str) -> None:
    event = f"[{pid},0,{process},{_APP_FLAGS},{cause}]"
    log.write("events", SYSTEM_SERVER_PID, "I", "am_crash", event)
