"""Reads toc.pb, in which bundletool says which APKs go together on which version of Android."""

from __future__ import annotations

from collections.abc import Iterator
from io import BytesIO

# Paths of field numbers, from bundletool's commands.proto and targeting.proto.
_VARIANTS = (1,)
_LOWEST_API = (1, 1, 1, 1, 1)  # of a variant
_APKS = (2, 2)  # of a variant
_ASSET_PACKS = (3,)
_DELIVERY = (1, 4)  # of an asset pack
_AT_INSTALL = 1
_PATH, _SPLIT, _STANDALONE = 2, 3, 4  # of an APK


def names_for(contents: bytes, api_level: int) -> list[str]:
    """Return the names of the APKs in the newest variant that this API level can run.

    Asset packs that are delivered at install time are included. Raise `ValueError` if the table is
    damaged or lists no APK.
    """
    variants = []
    for variant in _messages(contents, *_VARIANTS):
        lowest = next((v for v in _values(variant, *_LOWEST_API) if isinstance(v, int)), 1)
        apks = _messages(variant, *_APKS)
        splits = [apk for apk in apks if _messages(apk, _SPLIT)]
        if chosen := splits or [apk for apk in apks if _messages(apk, _STANDALONE)]:
            # If no variant fits, choose the oldest, so that the phone reports why it refuses.
            fit = (lowest <= api_level, bool(splits), -abs(api_level - lowest))
            variants.append((fit, chosen))
    if not variants:
        raise ValueError("it lists no APK")
    apks = max(variants, key=lambda variant: variant[0])[1]
    for pack in _messages(contents, *_ASSET_PACKS):
        apks += _messages(pack, 2) if _AT_INSTALL in _values(pack, *_DELIVERY) else []
    return [path.decode() for apk in apks for path in _messages(apk, _PATH)]


def _messages(message: bytes, *path: int) -> list[bytes]:
    return [value for value in _values(message, *path) if isinstance(value, bytes)]


def _values(message: bytes, number: int, *deeper: int) -> Iterator[bytes | int]:
    stream = BytesIO(message)
    while stream.tell() < len(message):
        field, kind = divmod(_varint(stream), 8)
        value: bytes | int
        if kind == 0:
            value = _varint(stream)
        else:
            size = {1: 8, 5: 4}.get(kind) or _varint(stream)
            if kind not in (1, 2, 5) or size > len(message) - stream.tell():
                raise ValueError("it is damaged")
            value = stream.read(size)
        if field == number and not deeper:
            yield value
        elif field == number and isinstance(value, bytes):
            yield from _values(value, *deeper)


def _varint(stream: BytesIO) -> int:
    value = 0
    for shift in range(0, 70, 7):
        if not (byte := stream.read(1)):
            break
        value |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            return value
    raise ValueError("it is damaged")
