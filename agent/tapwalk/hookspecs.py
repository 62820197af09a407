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
    """Functions from a `Report` to text, by the name that `tapwalk report --format` takes."""
    return {}


@hookspec
def tapwalk_checks() -> Offer:
    """Checks of the installation for `tapwalk doctor`, by name: the `run` of a `Check`."""
    return {}
