"""The hooks that a plugin can implement.

Each returns a mapping from a name to the thing itself, or to `"module:attribute"`, which is
imported only when that name is used. Plugins are found in the entry-point group `tapwalk`.
"""

from collections.abc import Mapping

import pluggy

hookspec = pluggy.HookspecMarker("tapwalk")
hookimpl = pluggy.HookimplMarker("tapwalk")

Offer = Mapping[str, object]


@hookspec
def tapwalk_strategies() -> Offer:
    """Subclasses of `Strategy`, by the name that `--strategy` takes."""
    return {}


@hookspec
def tapwalk_devices() -> Offer:
    """A `Scheme` for each prefix of `--device`. `""` takes every address that has no other."""
    return {}


@hookspec
def tapwalk_ocr_engines() -> Offer:
    """Functions or classes that make an `OcrEngine` from the `Settings`, by `--engine` name."""
    return {}


@hookspec
def tapwalk_settings() -> Offer:
    """Subclasses of `Table`, by the name of their table in the settings file."""
    return {}


@hookspec
def tapwalk_readers() -> Offer:
    """Functions that read saved screens, by the file ending that they take, or `/` for a folder.

    Each takes a path and yields pairs of a name and a `Snapshot`.
    """
    return {}


@hookspec
def tapwalk_commands() -> Offer:
    """Click commands, by name."""
    return {}


@hookspec
def tapwalk_reports() -> Offer:
    """Functions from a `Report` to text, by the name that `tapwalk report --format` takes.

    One that makes a folder returns a dict from the paths within it to bytes.
    """
    return {}


@hookspec
def tapwalk_checks() -> Offer:
    """Checks of the installation for `tapwalk doctor`, by name: the `run` of a `Check`."""
    return {}


@hookspec
def tapwalk_guard_rules() -> Offer:
    """Functions `(sight, verb, node)` that give a reason to leave a control alone, or None."""
    return {}


@hookspec
def tapwalk_input_values() -> Offer:
    """Functions `(sight, field)` that give the text to type into a field, or None."""
    return {}


@hookspec
def tapwalk_screen_checks() -> Offer:
    """Functions `(sight)` that yield a `Remark` for each flaw that they see on a screen."""
    return {}


@hookspec
def tapwalk_oracles() -> Offer:
    """Functions `(step)` that yield a `Problem` or a `Remark` for what went wrong in a step.

    One that needs a memory is a class instead. Each device and each replay gets a new instance.
    """
    return {}


@hookspec
def tapwalk_flow_rules() -> Offer:
    """The results of `whenever`, which each name a flow whose `expect` steps must hold."""
    return {}


@hookspec
def tapwalk_listeners() -> Offer:
    """Functions `(event, settings)` that hear each `Event` of a run, once it is saved."""
    return {}
