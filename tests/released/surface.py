"""Lists what programs outside the project can rely on, so that two releases can be compared."""

import inspect
import typing
from dataclasses import fields, is_dataclass
from enum import Enum
from importlib.metadata import entry_points

import click

from tapwalk import api
from tapwalk.cli.main import main
from tapwalk_plugins.phone import kit, launcher

_SPECIAL_METHODS = ("__getitem__", "__enter__", "__exit__", "__call__")


def python_names():
    """Map each reachable name to its parameters, to an enum member's value, or to None.

    A private class is listed under the path that leads to it, as in `api.Report.run.app`. It may
    be renamed, but it must keep its attributes.
    """
    exported = {f"api.{name}": getattr(api, name) for name in api.__all__}
    exported |= {f"kit.{name}": getattr(kit, name) for name in kit.__all__}
    exported["start_phone"] = launcher.start_phone
    classes = [thing for thing in exported.values() if isinstance(thing, type)]
    names = {}
    for path, thing in exported.items():
        names[path] = _parameters(thing)
        if isinstance(thing, type):
            names |= _members(path, thing, classes)
        else:
            names |= _reached(path, _hints(thing).get("return"), classes)
    return names


def command_options():
    context = click.Context(main)
    commands = {name: main.get_command(context, name) for name in main.list_commands(context)}
    return {
        name: sorted(word for param in command.params for word in param.opts)
        for name, command in commands.items()
    }


def plugin_modules():
    return {entry.name: entry.value for entry in entry_points(group="tapwalk")}


def _members(path, kind, listed):
    if issubclass(kind, Enum):
        return {f"{path}.{member.name}": member.value for member in kind} | {
            f"{path}.{name}": None for name, own in vars(kind).items() if isinstance(own, property)
        }
    # A function that is annotated with a class can return one of its subclasses.
    subclasses = kind.__subclasses__() if kind is api.Report else []
    names = {}
    for owner in (*subclasses, *reversed(kind.__mro__)):
        if not owner.__module__.startswith("tapwalk"):
            continue
        hints = _hints(owner)
        own = {*vars(owner), *(f.name for f in (fields(owner) if is_dataclass(owner) else ()))}
        for name in sorted(own | vars(owner).get("__annotations__", {}).keys()):
            if name.startswith(("_", "model_")) and name not in _SPECIAL_METHODS:
                continue
            member = None if name in hints else getattr(owner, name)
            getter = getattr(member, "fget", None) or getattr(member, "func", None)
            names[f"{path}.{name}"] = None if getter else _parameters(member)
            gives = hints.get(name) or _hints(getter or member).get("return")
            names |= _reached(f"{path}.{name}", gives, listed)
    return names


def _reached(path, hint, listed):
    names = {}
    if path.startswith("kit."):  # its widgets' methods lead into the phone, which is private
        return names
    if isinstance(hint, type) and hint.__module__.startswith("tapwalk") and hint not in listed:
        names |= _members(path, hint, [*listed, hint])
    for inner in typing.get_args(hint):
        names |= _reached(path, inner, listed)
    return names


def _hints(thing):
    if not (inspect.isclass(thing) or inspect.isroutine(thing)):
        return {}
    only_for_type_checking = {}
    while True:
        try:
            return typing.get_type_hints(thing, localns=only_for_type_checking)
        except NameError as error:
            only_for_type_checking[error.name] = getattr(api, error.name, list)


def _parameters(thing):
    """Write a signature as a list, such as `["app", "*", "device="]`."""
    is_class = inspect.isclass(thing) and not issubclass(thing, Enum | Exception)
    if not (inspect.isroutine(thing) or is_class):
        return None
    written = []
    for each in inspect.signature(thing).parameters.values():
        if each.kind in (each.VAR_POSITIONAL, each.KEYWORD_ONLY) and "*" not in written:
            written.append("*")
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            written.append(each.name if each.default is each.empty else f"{each.name}=")
    return written
