"""Maps Android's class names and ids to platform-neutral roles."""

from __future__ import annotations

import re
from functools import lru_cache

from tapwalk.api import Rect, Role

# The first pattern that matches the end of a class name gives the role.
_BY_CLASS = [
    (re.compile(f"({endings})$"), role)
    for endings, role in [
        ("EditText|AutoCompleteTextView|SearchAutoComplete", Role.FIELD),
        ("RadioButton|CheckedTextView", Role.CHOICE),
        ("Switch|SwitchCompat|SwitchMaterial|CheckBox|ToggleButton|CompoundButton", Role.TOGGLE),
        ("SeekBar|RatingBar|Slider", Role.SLIDER),
        ("ProgressBar|ProgressIndicator", Role.SPINNER),
        ("Button|Chip", Role.BUTTON),
        ("ListView|RecyclerView|GridView", Role.LIST),
        ("ViewPager2?", Role.PAGER),
        ("HorizontalScrollView", Role.STRIP),
        ("ScrollView", Role.SCROLL),
        ("DrawerLayout", Role.DRAWER_FRAME),
        ("WebView", Role.WEB),
        ("TextView", Role.TEXT),
        ("Image|ImageView", Role.IMAGE),
    ]
]
_CONTAINERS_OF_NOTICES = ("snackbar_text", "snackbar_action")
# A closed drawer can leave a sliver on screen.
_NARROWEST_DRAWER = 0.3


@lru_cache(maxsize=1024)
def _class_role(class_name: str) -> Role:
    return next((role for pattern, role in _BY_CLASS if pattern.search(class_name)), Role.GROUP)


def role_of(class_name: str, resource_id: str, text: str, *, scrollable: bool) -> Role:
    role = _class_role(class_name)
    if resource_id.endswith(_CONTAINERS_OF_NOTICES):
        return Role.NOTICE
    if role is Role.SPINNER and text:
        return Role.IMAGE  # only a bar that measures something reports a value
    if role is Role.TEXT and resource_id == "android:id/title":
        return Role.OPTION
    if role is Role.GROUP and scrollable and class_name == "android.view.View":
        return Role.LIST  # Compose and Flutter report their lists this way
    return role


def is_open_drawer(bounds: Rect, parent_role: Role, parent_bounds: Rect) -> bool:
    share = bounds.width / max(parent_bounds.width, 1)
    return parent_role is Role.DRAWER_FRAME and _NARROWEST_DRAWER < share < 1
