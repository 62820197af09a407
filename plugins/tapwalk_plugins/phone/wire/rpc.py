"""JSON-RPC as uiautomator2's server speaks it: batches, overloads and Java exceptions."""

from __future__ import annotations

import json
import time
import traceback
from typing import Any

from tapwalk_plugins.phone.system.input import InjectionRefused
from tapwalk_plugins.phone.system.phone import Phone
from tapwalk_plugins.phone.wire.methods import METHODS
from tapwalk_plugins.phone.wire.nonsense import spoil
from tapwalk_plugins.phone.wire.selector import JavaException


async def answer(phone: Phone, body: str) -> bytes:
    reply: dict[str, object] | list[dict[str, object]]
    try:
        request = json.loads(body)
    except ValueError:
        reply = {"jsonrpc": "2.0", "id": None, **_error(-32700, "JSON parse error")}
    else:
        if isinstance(request, list):
            reply = [await _reply(phone, call) for call in request]
        else:
            reply = await _reply(phone, request)
            if "nonsense-dumps" in phone.ailments and _is_dump(reply):
                return spoil(reply, phone.pace.dice("nonsense"))
    return json.dumps(reply, ensure_ascii=False).encode(errors="replace")


def _is_dump(reply: dict[str, object]) -> bool:
    return str(reply.get("result")).startswith("<?xml")


async def _reply(phone: Phone, call: object) -> dict[str, object]:
    if not (isinstance(call, dict) and isinstance(call.get("method"), str)):
        return {"jsonrpc": "2.0", "id": None, **_error(-32600, "invalid request")}
    began = time.monotonic()
    outcome = await _invoke(phone, call["method"], call.get("params") or [])
    await phone.pace.spend(began + phone.pace.costs.call - time.monotonic())
    return {"jsonrpc": "2.0", "id": call.get("id"), **outcome}


async def _invoke(phone: Phone, name: str, params: Any) -> dict[str, object]:
    if name not in METHODS:
        return _error(-32601, "method not found")
    for types, method in METHODS[name]:
        if isinstance(params, list) and len(params) == len(types):
            if not all(map(_fits, params, types)):
                continue
            # Java truncates 5.5 to 5 for an int parameter.
            values = [int(p) if kind is int else p for p, kind in zip(params, types, strict=True)]
            try:
                return {"result": await method(phone, *values)}
            except JavaException as error:
                return _error(-32001, error.class_name, data=error.detail)
            except InjectionRefused as error:
                name = "java.lang.SecurityException"
                return _error(-32001, name, data=f"{name}: {error}")
            except Exception:
                return _error(-32001, "java.lang.RuntimeException", data=traceback.format_exc())
    return _error(-32602, "method parameters invalid")


def _fits(value: Any, kind: type) -> bool:
    if kind is int:
        return type(value) in (int, float) and abs(value) < 2**63
    return isinstance(value, kind)


def _error(code: int, message: str, **more: str) -> dict[str, object]:
    return {"error": {"code": code, "message": message, **more}}
