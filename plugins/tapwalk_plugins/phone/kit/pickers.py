"""The system's file picker, photo picker and camera. They are `other:NAME` in the journal."""

from __future__ import annotations

from collections.abc import Callable

from tapwalk_plugins.phone.kit.actions import Action, Step, back, effect
from tapwalk_plugins.phone.kit.containers import Card, Row
from tapwalk_plugins.phone.kit.controls import Button
from tapwalk_plugins.phone.kit.labels import Picture
from tapwalk_plugins.phone.kit.layout import Visit, Widget
from tapwalk_plugins.phone.kit.page import Page
from tapwalk_plugins.phone.kit.runtime import Runtime
from tapwalk_plugins.phone.system.media import MediaFile

Picked = Callable[[str], Action]
"""A function that is given the name of the chosen file, and returns what the app does with it."""

_FILES = "com.google.android.documentsui/com.android.documentsui.picker.PickActivity"
_PHOTOS = "com.google.android.providers.media.module/.photopicker.PhotoPickerActivity"
_CAMERA = "com.android.camera2/com.android.camera.CaptureActivity"


def pick_file(picked: Picked, cancelled: Action = None) -> Step:
    """Open the document picker. It lists the owner's files, and those that were scanned."""

    def rows(runtime: Runtime) -> list[Widget]:
        files = runtime.process.phone.media.newest_first()
        return [Row(each.name, _handing_over(each, picked), id="item_root") for each in files]

    return _picker("files", _FILES, "Recent", rows, cancelled)


def pick_photo(picked: Picked, cancelled: Action = None) -> Step:
    """Open the photo picker. It shows when each photo was taken, but not its name."""

    def cells(runtime: Runtime) -> list[Widget]:
        return [
            Card(
                Picture("camera", f"Photo taken on {photo.taken_at:%b %d, %Y, %I:%M %p}", tall=96),
                on_tap=_handing_over(photo, picked),
                id="icon_thumbnail",
            )
            for photo in runtime.process.phone.media.newest_first()
            if photo.is_photo
        ]

    return _picker("photos", _PHOTOS, "Photos", cells, cancelled)


def take_photo(picked: Picked, cancelled: Action = None) -> Step:
    """Open the camera. It hands a photo over after a tap on its shutter, and then on Done."""

    def controls(runtime: Runtime) -> list[Widget]:
        state = runtime.stack[-1].positions if runtime.stack[-1].name == "other:camera" else {}
        if state.get("shots"):
            return [Button("Done", [back(), lambda: picked("IMG_0001.jpg")], id="done_button")]
        return [Button("Shutter", lambda: state.update(shots=1), id="shutter_button")]

    return _picker("camera", _CAMERA, None, controls, cancelled)


def _handing_over(file: MediaFile, picked: Picked) -> Action:
    word = "private-file-shared" if file.is_private else "file-picked"
    return [effect(word), back(), lambda: picked(file.name)]


def _picker(
    name: str,
    activity: str,
    title: str | None,
    body: Callable[[Runtime], list[Widget]],
    cancelled: Action,
) -> Step:
    def show(runtime: Runtime) -> None:
        def build() -> Page:
            return Page(title, *body(runtime), up=False, on_back=[back(), cancelled])

        runtime.open(Visit(f"other:{name}", build, activity, "#455a64"))

    return Step(show)
