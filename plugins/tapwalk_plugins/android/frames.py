"""Normalises the names in stack frames, so that a crash looks the same after a rebuild."""

from __future__ import annotations

import re

# Matches compiler-generated classes and methods that only forward a call.
_BRIDGE = re.compile(
    r"\$\$(?:External|Internal)Synthetic|\$\$Lambda|\$r8\$|-\$\$Nest\$|\.access\$|\$Proxy\d"
)
_LAMBDA = re.compile(
    r"(lambda\$[^$\d-][^$]*)\$\d+.*"
)  # R8 appends the class: `$0$org-example-Main`
_COUNTER = re.compile(r"(?:\$-?|(?<=\$lambda)[-_])\d+")
_NATIVE_COUNTER = re.compile(
    r"\.(?:llvm|__uniq|cold|part|isra|constprop)(?:\.\d+)?|\$_\d+|::h[0-9a-f]{16}"
    r"|(?<=anonymous:)[0-9a-f]+|0x[0-9a-f]+|^\S*\.apk!"
)


def is_bridge(frame: str) -> bool:
    return _BRIDGE.search(frame) is not None


def lasting_name(name: str) -> str:
    """Return a Java name without the numbers that the compiler generated.

    Lambdas and anonymous classes are numbered in order, so adding one renumbers the rest.
    """
    return _COUNTER.sub("", _LAMBDA.sub(r"\1", name))


def lasting_native_name(frame: str) -> str:
    return _NATIVE_COUNTER.sub("", frame)
