"""Commands that list, start and end processes. Only uiautomator2's server can be started."""

from __future__ import annotations

import re
from typing import NamedTuple

from tapwalk_plugins.phone.shell.call import Call, Exit
from tapwalk_plugins.phone.system.log import SYSTEM_SERVER_PID
from tapwalk_plugins.phone.system.parts import SYSTEM_UI
from tapwalk_plugins.phone.system.phone import AutomationServer, Phone

_SERVER_CLASS = "com.wetest.uia2.Main"


class _Process(NamedTuple):
    """A running process, as `ps`, `pidof` and `pkill` see it."""

    user: str
    pid: int
    command: str

    @property
    def name(self) -> str:
        return self.command.split()[0]


async def app_process(call: Call) -> None:
    phone = call.phone
    jar = phone.files.read(call.variables.get("CLASSPATH", ""))
    if jar is None or _SERVER_CLASS not in call.args:
        raise Exit("Aborted", 134)
    call.print("[server] INFO: [UiAutomator2Server] Starting Server")
    if not phone.booted:
        raise Exit("java.lang.IllegalStateException: Can't find service: accessibility")
    if phone.automation or "other-client" in phone.ailments:
        raise Exit(
            "java.lang.IllegalStateException: UiAutomationService android.accessibilityservice."
            "IAccessibilityServiceClient$Stub$Proxy@5deffd5already registered!"
        )
    command = " ".join([call.name, *call.args])
    port = re.search(r" -p (\d+)", command)
    server = AutomationServer(phone.new_pid(), command, int(port[1]) if port else 9008)
    phone.automation = server
    try:
        await server.ended.wait()
    finally:  # The server also ends when the stream that started it is closed.
        if phone.automation is server:
            phone.end_automation()
    raise Exit("Terminated", 143)


async def ps(call: Call) -> None:
    call.print(
        "USER           PID  PPID     VSZ    RSS WCHAN  ADDR S NAME",
        *(
            f"{process.user:<12} {process.pid:>5}     1 1482040  98304 0         0 S {process.name}"
            for process in _running(call.phone)
        ),
    )


async def pidof(call: Call) -> None:
    pids = [str(process.pid) for process in _running(call.phone) if process.name in call.args]
    if not pids:
        raise Exit
    call.print(" ".join(pids))


async def pkill(call: Call) -> None:
    operands = [arg for arg in call.args if not arg.startswith("-")]
    try:
        pattern = re.compile(operands[0])
    except (IndexError, re.error):
        raise Exit("pkill: bad pattern", 2) from None
    whole = "-f" in call.args
    _signal(
        call, [p for p in _running(call.phone) if pattern.search(p.command if whole else p.name)]
    )


async def kill(call: Call) -> None:
    _signal(call, [process for process in _running(call.phone) if str(process.pid) in call.args])


def _signal(call: Call, processes: list[_Process]) -> None:
    if not processes:
        raise Exit
    for process in processes:
        if process.user != "shell" or not call.phone.automation:
            raise Exit(f"{call.name}: {process.pid}: Operation not permitted")
        call.phone.end_automation()


def _running(phone: Phone) -> list[_Process]:
    processes = [
        _Process("system", SYSTEM_SERVER_PID, "system_server"),
        _Process("u0_a142", 1530, SYSTEM_UI),
        _Process("u0_a139", 1874, phone.maker.launcher),
    ]
    if phone.app.pid:
        processes.append(_Process("u0_a217", phone.app.pid, phone.app.manifest.package))
    if phone.automation:
        processes.append(_Process("shell", phone.automation.pid, phone.automation.command))
    return processes
