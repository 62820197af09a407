"""A toolkit for writing apps that the virtual phone runs. See docs/virtual-phone.md."""

from tapwalk_plugins.phone.kit.actions import (
    Action,
    after,
    ask,
    back,
    crash,
    effect,
    freeze,
    go,
    leave,
    log,
    remember,
    replace,
    restart,
    rotate,
    stay,
    store,
    toast,
)
from tapwalk_plugins.phone.kit.app import App, Ui
from tapwalk_plugins.phone.kit.canvas import Canvas
from tapwalk_plugins.phone.kit.containers import Across, Card, Column, Row
from tapwalk_plugins.phone.kit.controls import (
    Button,
    Checkbox,
    Dropdown,
    Fab,
    IconButton,
    Switch,
    TextField,
)
from tapwalk_plugins.phone.kit.labels import Divider, Gap, Heading, Picture, Spinner, Text
from tapwalk_plugins.phone.kit.layout import Layer, Widget
from tapwalk_plugins.phone.kit.other_apps import open_browser, open_settings
from tapwalk_plugins.phone.kit.overlays import Dialog, Drawer, Item, Menu
from tapwalk_plugins.phone.kit.page import Page
from tapwalk_plugins.phone.kit.pickers import pick_file, pick_photo, take_photo
from tapwalk_plugins.phone.kit.scrolling import Carousel, List, Pager, Tabs

__all__ = [
    "Across", "Action", "App", "Button", "Canvas", "Card", "Carousel", "Checkbox", "Column",
    "Dialog", "Divider", "Drawer", "Dropdown", "Fab", "Gap", "Heading", "IconButton", "Item",
    "Layer", "List", "Menu", "Page", "Pager", "Picture", "Row", "Spinner", "Switch", "Tabs", "Text",
    "TextField", "Ui", "Widget", "after", "ask", "back", "crash", "effect", "freeze", "go", "leave",
    "log", "open_browser", "open_settings", "pick_file", "pick_photo", "remember", "replace",
    "restart", "rotate", "stay", "store", "take_photo", "toast",
]  # fmt: skip
