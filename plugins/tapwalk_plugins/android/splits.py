"""Chooses the APKs of a set that fit a phone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from tapwalk.api import InputError
from tapwalk_plugins.android.apk import CONTENTS, Apk, ApkSet
from tapwalk_plugins.android.bundle import names_for

_ABIS = {"armeabi", "armeabi_v7a", "arm64_v8a", "x86", "x86_64", "mips", "mips64", "riscv64"}
_DENSITIES = {
    "ldpi": 120, "mdpi": 160, "tvdpi": 213, "hdpi": 240,
    "xhdpi": 320, "xxhdpi": 480, "xxxhdpi": 640,
}  # fmt: skip


@dataclass(frozen=True)
class Hardware:
    api_level: int
    abis: Sequence[str]  # best first
    density: int


def fitting(found: ApkSet, phone: Hardware) -> list[Apk]:
    """Return the APKs to install on this phone.

    Of the splits, one ABI is chosen, and one density for each module. All others are included, so
    the app has every language and feature.
    """
    apks = _of_variant(found, phone.api_level) if found.contents else found.apks
    offered = {_config(apk) for apk in apks}
    abi = next((name for abi in phone.abis if (name := abi.replace("-", "_")) in offered), None)

    def fits(apk: Apk) -> bool:
        config = _config(apk)
        if config in _DENSITIES:
            rivals = {_config(each) for each in apks if _module(each) == _module(apk)}
            return config == _best_density(rivals, phone.density)
        return config not in _ABIS or abi in (config, None)  # if none fits, the phone says so

    return list(filter(fits, apks))


def _of_variant(found: ApkSet, api_level: int) -> list[Apk]:
    by_name = {apk.name: apk for apk in found.apks}
    try:
        return [by_name[name] for name in names_for(found.contents, api_level)]
    except ValueError as error:
        raise InputError(f"{found.source}: {CONTENTS}: {error}") from None
    except KeyError as error:
        raise InputError(f"{found.source}: {CONTENTS} lists {error}, which is missing") from None


def _config(apk: Apk) -> str:
    """Return `xhdpi` for a split called `config.xhdpi` or `MODULE.config.xhdpi`."""
    return f".{apk.split}".partition(".config.")[2]


def _module(apk: Apk) -> str:
    return f".{apk.split}".partition(".config.")[0]


def _best_density(configs: set[str], density: int) -> str:
    """Return the lowest density that is at least the phone's, or else the highest.

    Android prefers scaling a picture down to scaling it up.
    """
    return min(
        configs & _DENSITIES.keys(),
        key=lambda name: (_DENSITIES[name] < density, abs(_DENSITIES[name] - density)),
    )
