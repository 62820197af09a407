"""What makes a new screen, and what does not."""

from statistics import fmean

import pytest

from tapwalk import api
from tapwalk_plugins.phone.scoring import b_cubed, identity_score
from tests.screens import (
    button,
    dialog,
    field,
    keyboard,
    listing,
    page,
    row,
    setting,
    snapshot,
    status_bar,
    text,
    view,
)


def screen(*windows, **more):
    return api.identify(snapshot(*windows, **more)).id


def inbox(first, last):
    rows = [row(f"Letter {number}", "Yesterday") for number in range(first, last)]
    return page(listing(*rows, scrollable=True), title="Inbox")


def long_settings(title, *names):
    return page(listing(*map(setting, names), scrollable=True), title=title, up=True)


def tabs(chosen):
    return page(
        view(
            "LinearLayout",
            "",
            *(
                row(name, selected=name == chosen, at=(300 * n, 200, 300 * n + 300, 300))
                for n, name in enumerate(["Calls", "Chats"])
            ),
        )
    )


def drawer(is_open):
    content = view("FrameLayout", "", button("Play"), at=(0, 0, 1080, 2400))
    panel = [view("FrameLayout", "", row("Albums"), at=(0, 0, 700, 2400))] * is_open
    return page(
        view(
            "androidx.drawerlayout.widget.DrawerLayout", "", content, *panel, at=(0, 0, 1080, 2400)
        )
    )


def switch(is_on):
    return view("Switch", "ON" if is_on else "OFF", checkable=True, checked=is_on, clickable=True)


SAME = {
    "other data": (inbox(0, 9), inbox(50, 52)),
    "no data": (inbox(0, 9), page(listing(at=(0, 300, 1080, 2400)), title="Inbox")),
    "scroll position": (
        long_settings("Sound", "Ring", "Alarm"),
        long_settings("Sound", "Alarm", "Media"),
    ),
    "a toggle": (page(switch(True)), page(switch(False))),
    "a button that toggles": (page(button("Start", id="run")), page(button("Stop", id="run"))),
    "a clock": (page(text("9:59"), button("3 new")), page(text("10:00"), button("12 new"))),
    "typed text": (page(field("Name")), page(field("Name", "Fern"))),
    "detail pages": (
        page(text("A sour fruit"), button("Like"), title="Lime", up=True),
        page(text("A sweet fruit"), button("Like"), title="Pear", up=True),
    ),
    "a name in a dialog": (
        dialog(text("Rename “Lime”?"), button("OK")),
        dialog(text("Rename “Pear”?"), button("OK")),
    ),
    "an unnamed button that toggles": (page(button("Play")), page(button("Pause"))),
    "a link that is data": (
        page(row("By Ann"), button("Like")),
        page(row("By Kim"), button("Like")),
    ),
    "a snackbar": (page(button("Go")), page(button("Go"), button("Undo", id="snackbar_action"))),
}
DIFFERENT = {
    "a dialog": (page(button("OK")), dialog(button("OK"))),
    "two dialogs": (dialog(text("Theme"), button("OK")), dialog(text("Units"), button("OK"))),
    "two menus": (
        dialog(listing(row("Sort"), row("Help"))),
        dialog(listing(row("Copy"), row("Move"))),
    ),
    "two menu pages": (
        page(listing(row("Sound"), row("Display"))),
        page(listing(row("Ring"), row("Alarm"))),
    ),
    "two settings pages": (
        page(listing(setting("Ring"), setting("Alarm")), title="Settings"),
        page(listing(setting("Theme"), setting("Font")), title="Settings"),
    ),
    "two long settings pages": (
        long_settings("Sound", "Ring", "Alarm"),
        long_settings("Display", "Theme", "Font"),
    ),
    "two numbered menus": (
        page(button("Part 1"), button("Part 2")),
        page(button("Part 3"), button("Part 4")),
    ),
    "two submenus with details": (
        page(listing(row("Ring", "Loud"), row("Alarm", "Soft")), title="Chapter 1", up=True),
        page(listing(row("Font", "Large"), row("Theme", "Dark")), title="Chapter 2", up=True),
    ),
    "a numbered step": (page(button("Next"), title="Step 1"), page(button("Next"), title="Step 2")),
    "a tab": (tabs("Calls"), tabs("Chats")),
    "a drawer": (drawer(False), drawer(True)),
    "other controls": (page(button("Play")), page(button("Record"))),
}


@pytest.mark.parametrize("difference", SAME)
def test_makes_no_new_screen(difference):
    assert screen(SAME[difference][0]) == screen(SAME[difference][1])


@pytest.mark.parametrize("difference", DIFFERENT)
def test_makes_a_new_screen(difference):
    assert screen(DIFFERENT[difference][0]) != screen(DIFFERENT[difference][1])


def test_the_keyboard_the_status_bar_and_their_order_make_no_new_screen():
    assert screen(page(field("Name"))) == screen(
        keyboard(), page(field("Name")), status_bar("9:41")
    )


def test_another_activity_is_another_screen():
    assert screen(page(), activity=".One") != screen(page(), activity=".Two")


def test_identity_agrees_with_the_labels_of_real_apps(corpus):
    assert fmean(map(identity_score, (corpus / "apps").iterdir())) >= 0.97


def test_b_cubed_weighs_each_screen_the_same():
    assert b_cubed([("a", "1")] * 9 + [("b", "2")]) == 1
    assert b_cubed([("a", "1")] * 9 + [("b", "1")]) == pytest.approx(2 / 3)
    assert b_cubed([("a", "1"), ("a", "2"), ("b", "3")]) == pytest.approx(6 / 7)


def test_a_menu_that_is_titled_by_its_row_is_one_screen_and_keeps_its_former_ids():
    def menu(title, *entries):
        heading = text(title, id="android:id/alertTitle")
        return api.identify(snapshot(dialog(heading, listing(*map(row, entries)))))

    soup, bread = (menu(title, "Rename", "Share", "Delete") for title in ("Soup", "Bread"))
    assert soup.id == bread.id != menu("Soup", "Edit", "Copy").id
    assert soup.former_id != bread.former_id and soup.answers_to(soup.former_id)
