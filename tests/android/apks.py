"""Makes APKs that hold a real binary manifest, and sets of them as bundletool does."""

import struct
import zipfile
from io import BytesIO

_ANDROID = "http://schemas.android.com/apk/res/android"


def zipped(files):
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def apk(package, split="", *, abi="", needs_splits=False):
    attributes = [(None, "package", package)] + [(None, "split", split)] * bool(split)
    attributes += [(_ANDROID, "requiredSplitTypes", "base__abi")] * needs_splits
    library = {f"lib/{abi}/libx.so": b"machine code"} if abi else {}
    return zipped({"AndroidManifest.xml": _manifest(attributes), **library})


def bundle(variants):
    """`variants` gives the APKs, by path, for each lowest API level."""
    contents = b""
    for lowest, apks in variants.items():
        targeting = _field(1, _field(1, _field(1, _field(1, bytes([8, lowest])))))
        kind = _field(3 if lowest >= 21 else 4, b"")
        described = b"".join(_field(2, _field(2, path.encode()) + kind) for path in apks)
        contents += _field(1, targeting + _field(2, described))
    files = {path: content for apks in variants.values() for path, content in apks.items()}
    return zipped({"toc.pb": contents, **files})


def _field(number, content):
    high, low = divmod(len(content), 128)
    return bytes([number << 3 | 2, *([low | 128, high] if high else [low])]) + content


def _manifest(attributes):
    strings = ["manifest", "android", _ANDROID, *(text for each in attributes for text in each[1:])]
    offsets, texts = b"", b""
    for text in strings:
        offsets += struct.pack("<I", len(texts))
        texts += struct.pack("<H", len(text)) + text.encode("utf-16-le") + b"\0\0"
    texts += b"\0" * (-len(texts) % 4)
    pool = struct.pack("<5I", len(strings), 0, 0, 28 + len(offsets), 0) + offsets + texts
    start = struct.pack("<iI6H", -1, 0, 20, 20, len(attributes), 0, 0, 0)
    for space, name, value in attributes:
        at = strings.index(value)
        start += struct.pack("<iIIHBBI", 2 if space else -1, strings.index(name), at, 8, 0, 3, at)
    namespace, end = struct.pack("<II", 1, 2), struct.pack("<iI", -1, 0)
    nodes = [(0x100, namespace), (0x102, start), (0x103, end), (0x101, namespace)]
    tree = b"".join(_chunk(kind, 16, struct.pack("<Ii", 1, -1) + body) for kind, body in nodes)
    return _chunk(3, 8, _chunk(1, 28, pool) + tree)


def _chunk(kind, header, body):
    return struct.pack("<HHI", kind, header, 8 + len(body)) + body
