"""What phone makers change in Android."""

from __future__ import annotations

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Maker:
    """One maker's habits.

    - `launcher`, `keyboard`: the packages of those apps.
    - `permission_dialogs`: the package that asks for permissions, where it is not Android's own.
    - `edge_panel`: the package of a handle that floats at the side of the display.
    - `closed_user`: a user that the shell may not access, such as Secure Folder's.
    - `refuses_input`: the shell may not inject touches or keys.
    - `refuses_changes`: the shell may not write secure settings, clear data or change permissions.
    """

    brand: str = "tapwalk"
    launcher: str = "com.android.launcher3"
    keyboard: str = "com.android.inputmethod.latin"
    permission_dialogs: str | None = None
    edge_panel: str | None = None
    closed_user: int | None = None
    refuses_input: bool = False
    refuses_changes: bool = False


_XIAOMI = Maker(
    "Xiaomi",
    launcher="com.miui.home",
    keyboard="com.facemoji.lite.xiaomi",
    permission_dialogs="com.lbe.security.miui",
)
MAKERS = {
    "stock": Maker(),
    "samsung": Maker(
        "samsung",
        launcher="com.sec.android.app.launcher",
        keyboard="com.samsung.android.honeyboard",
        edge_panel="com.samsung.android.app.cocktailbarservice",
        closed_user=150,
    ),
    "xiaomi": _XIAOMI,
    # As it is sold, with "USB debugging (Security settings)" off.
    "xiaomi-restricted": replace(_XIAOMI, refuses_input=True, refuses_changes=True),
    "oppo": Maker("OPPO", launcher="com.oppo.launcher", refuses_changes=True),
}
