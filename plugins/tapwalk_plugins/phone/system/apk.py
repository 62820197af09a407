"""Builds the hosted app's APK: a zip that holds its manifest in Android's binary XML."""

from __future__ import annotations

import struct
import zipfile
from io import BytesIO

from tapwalk_plugins.phone.system.program import Manifest

_ANDROID = "http://schemas.android.com/apk/res/android"
_NOTHING = -1
_DOCUMENT, _STRING_POOL = 0x003, 0x001
_OPEN_NAMESPACE, _CLOSE_NAMESPACE, _OPEN_TAG, _CLOSE_TAG = range(0x100, 0x104)
_STRING_VALUE = 3


def build_apk(manifest: Manifest) -> bytes:
    xml = _BinaryXml()
    components = sorted({manifest.launcher, *manifest.activities})
    activities = b"".join(
        xml.element("activity", name=component.partition("/")[2]) for component in components
    )
    root = xml.element("manifest", xml.element("application", activities), package=manifest.package)
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("AndroidManifest.xml", xml.document(root))
    return packed.getvalue()


class _BinaryXml:
    """Encodes elements, and collects the strings that they refer to by number."""

    def __init__(self) -> None:
        self._strings: dict[str, int] = {}

    def element(self, tag: str, content: bytes = b"", **attributes: str) -> bytes:
        """Every attribute but `package` is in Android's namespace."""
        name = struct.pack("<iI", _NOTHING, self._number(tag))
        opening = name + struct.pack("<6H", 20, 20, len(attributes), 0, 0, 0)
        for key, text in attributes.items():
            space = _NOTHING if key == "package" else self._number(_ANDROID)
            value = self._number(text)
            opening += struct.pack("<iII", space, self._number(key), value)
            opening += struct.pack("<HBBI", 8, 0, _STRING_VALUE, value)
        return _node(_OPEN_TAG, opening) + content + _node(_CLOSE_TAG, name)

    def document(self, root: bytes) -> bytes:
        namespace = struct.pack("<II", self._number("android"), self._number(_ANDROID))
        tree = _node(_OPEN_NAMESPACE, namespace) + root + _node(_CLOSE_NAMESPACE, namespace)
        return _chunk(_DOCUMENT, b"", self._pool() + tree)

    def _number(self, text: str) -> int:
        return self._strings.setdefault(text, len(self._strings))

    def _pool(self) -> bytes:
        offsets, texts = bytearray(), bytearray()
        for text in self._strings:
            encoded = text.encode("utf-16-le")
            offsets += struct.pack("<I", len(texts))
            texts += struct.pack("<H", len(encoded) // 2) + encoded + bytes(2)
        header = struct.pack("<5I", len(self._strings), 0, 0, 28 + len(offsets), 0)
        return _chunk(_STRING_POOL, header, bytes(offsets + texts) + bytes(-len(texts) % 4))


def _node(kind: int, body: bytes) -> bytes:
    return _chunk(kind, struct.pack("<Ii", 1, _NOTHING), body)  # on line 1, with no comment


def _chunk(kind: int, header: bytes, body: bytes) -> bytes:
    size = 8 + len(header)
    return struct.pack("<HHI", kind, size, size + len(body)) + header + body
