"""The specification's tables for `stable_id` and `stability_score`."""

import pytest

from tapwalk.api import Node, Rect

BOUNDS = Rect(100, 200, 150, 250)


@pytest.mark.parametrize(
    ("node", "expected"),
    [
        (
            Node("Button", BOUNDS, resource_id="com.teams:id/chat", text="Chat"),
            "res:com.teams:id/chat",
        ),
        (Node("Button", BOUNDS, text="Settings"), "txt:Button|Settings"),
        (Node("ImageView", BOUNDS, description="Menu"), "cd:ImageView|Menu"),
        (Node("View", BOUNDS), "pos:View|125:225"),
        (Node("android.view.View", Rect(0, 0, 5, 3)), "pos:android.view.View|2:1"),
    ],
)
def test_stable_id(node, expected):
    assert node.stable_id == expected


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"resource_id": "com.teams:id/chat"}, 100),
        ({"text": "Settings", "description": "Open settings"}, 80),
        ({"text": "Settings"}, 60),
        ({"description": "Menu"}, 40),
        ({}, 0),
    ],
)
def test_stability_score(given, expected):
    assert Node("Button", BOUNDS, **given).stability_score == expected
