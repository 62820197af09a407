"""The rules by which a recording is played, and the phone's awkward habits."""

import pytest
from PIL import Image

from tests.phone.recordings import PACKAGE, move, node, state, write_recording

STATES = {
    "main": state(
        "main",
        [
            node(100, kind="ListView", height=400, scrollable=True),
            node(100, "Open"),
            node(200, "Dead"),
            node(300, "Plain", kind="TextView"),
            node(500, "Form"),
            node(600, "Crash"),
            node(700, "Freeze"),
            node(800, "Web \U0001f600"),
        ],
        [
            move("tap", "loading", 1),
            move("scroll_down", "scrolled", 1),
            move("scroll_right", "photo", 1),
            move("tap", "detail", 2),
            move("long_tap", "photo", 2),
            move("tap", "scrolled", box=[400, 100, 540, 150], effect="boxed"),
            move("tap", "form", 5),
            move("tap", "crash", 6, error="java.lang.IllegalStateException: empty"),
            move("tap", "anr", 7),
            move("tap", "browser", 8),
        ],
    ),
    "scrolled": state("main", [node(100, "Open")], [move("tap", "detail", 1)]),
    "loading": state(None, [node(100, "Loading", kind="TextView")], then="detail"),
    "detail": state(
        "detail",
        [node(100, "Deeper"), node(200, "Top")],
        [move("tap", "deeper", 1), move("tap", "main", 2)],
    ),
    "deeper": state("deeper", moves=[move("back", "main")]),
    "browser": state(None, package="org.example.browser"),
    "photo": state("photo"),
    "form": state(
        "form",
        [
            node(100, "Name", kind="EditText", hint="Name"),
            node(200, kind="EditText", password=True, description="secret"),
            node(800, "Send"),
        ],
        [move("type", "detail", 1, text="open sesame"), move("tap", "detail", 3)],
    ),
}


@pytest.fixture(scope="module")
def running(boot_for_module, tmp_path_factory):
    folder = write_recording(tmp_path_factory.mktemp("notes"), STATES)
    Image.new("RGB", (600, 1000), "red").save(folder / "states" / "photo.jpg")
    return boot_for_module(folder)


@pytest.fixture
def phone(running):
    return running.afresh()


def test_a_tap_goes_to_the_last_node_that_would_take_it(phone):
    assert phone.tap(10, 250).items() >= {"node": 3, "from": "main", "to": "main"}.items()
    assert phone.tap(10, 350).items() >= {"node": 1, "to": "loading"}.items()


def test_left_and_top_edges_are_inside(phone):
    assert phone.tap(540, 100)["node"] is None
    assert phone.tap(0, 200)["node"] == 3
    assert phone.tap(0, 100)["to"] == "detail"


def test_a_box_comes_before_any_node_and_its_effect_is_journaled(phone):
    assert phone.tap(450, 120).items() >= {"to": "scrolled", "effect": "boxed"}.items()


def test_holding_is_a_long_tap(phone):
    phone.u2.long_click(10, 150, 0.6)
    assert phone.last.items() >= {"event": "long_tap", "node": 2, "to": "photo"}.items()


@pytest.mark.parametrize(
    ("end", "event", "to"),
    [
        ((300, 50), "scroll_down", "scrolled"),
        ((300, 900), "scroll_up", "main"),
        ((20, 260), "scroll_right", "photo"),
        ((530, 240), "scroll_left", "main"),
    ],
)
def test_a_scroll_is_named_for_what_comes_into_view(phone, end, event, to):
    phone.u2.swipe(300, 250, *end)
    assert phone.last.items() >= {"event": event, "x": 300, "y": 250, "to": to}.items()


def test_a_loading_state_lasts_one_dump(phone):
    phone.tap(10, 350)
    assert "Loading" in phone.texts()
    assert phone.last.items() >= {"event": "then", "from": "loading", "to": "detail"}.items()


def test_typed_text_shows_and_takes_the_move_that_wants_it(phone):
    phone.tap(10, 550)
    name = phone.u2(className="android.widget.EditText")
    name.set_text("né <1>")
    assert phone.last.items() >= {"event": "type", "node": 1, "text": "né <1>"}.items()
    assert phone.dump().xpath("//node[@focused='true']/@text") == ["né <1>"]
    name.clear_text()
    assert "Name" in phone.texts()
    name.set_text("open sesame")
    assert phone.last["to"] == "detail"


def test_a_password_is_masked_and_a_positional_selector_does_not_tap(phone):
    phone.tap(10, 550)
    phone.u2(className="android.widget.EditText", instance=1).set_text("hunter2")
    assert [line["event"] for line in phone.journal[-3:]] == ["launch", "tap", "type"]
    assert phone.last["text"] == "•" * 7
    assert "•" * 7 in phone.texts()


def test_the_keyboard_takes_touches_and_the_first_back(phone):
    phone.tap(10, 550)
    phone.tap(10, 150)
    assert "mInputShown=true" in phone.shell("dumpsys input_method")
    assert "Send" in phone.texts()
    assert phone.tap(10, 850).items() >= {"window": "keyboard", "to": "form"}.items()
    assert phone.back()["to"] == "form"
    assert phone.tap(10, 850)["to"] == "detail"


def test_back_returns_to_the_last_state_of_the_screen_before(phone):
    phone.tap(450, 120)
    phone.tap(10, 150)
    assert [phone.back()["to"], phone.back()["to"]] == ["scrolled", "home"]


def test_a_back_move_wins_and_a_known_screen_cuts_the_history(phone):
    phone.tap(10, 150)
    phone.tap(10, 150)
    assert [phone.back()["to"], phone.back()["to"]] == ["main", "home"]


def test_another_app_is_in_front_until_back(phone):
    phone.tap(10, 850)
    assert phone.u2.info["currentPackageName"] == "org.example.browser"
    assert phone.back()["to"] == "main"


def test_launching_resumes_unless_the_app_was_stopped(phone):
    phone.tap(10, 150)
    phone.u2.press("home")
    assert "brought to the front" in phone.launch()
    assert phone.last.items() >= {"event": "launch", "from": "home", "to": "detail"}.items()
    phone.u2.app_stop(PACKAGE)
    phone.u2.app_start(PACKAGE)
    assert phone.last["to"] == "main"


def test_the_display_is_as_large_as_the_photo_or_else_the_root(phone):
    assert phone.u2.screenshot().size == phone.u2.window_size() == (540, 960)
    phone.input("swipe 10 150 10 150 900")
    picture = phone.u2.screenshot()
    assert picture.size == phone.u2.window_size() == (600, 1000)
    assert picture.getpixel((300, 500))[0] > 250


def test_a_crash_is_logged_and_only_a_repeat_shows_a_dialog(phone):
    traces = []
    for dialog in (False, True):
        pid = phone.afresh().shell(f"pidof {PACKAGE}")
        assert phone.tap(10, 650)["to"] == "crash"
        head, process, *trace = phone.shell("logcat -d -b crash -v raw").splitlines()
        assert (head, process) == ("FATAL EXCEPTION: main", f"Process: {PACKAGE}, PID: {pid}")
        assert f"[{pid},0,{PACKAGE}," in phone.shell("logcat -d -b events -s am_crash")
        assert ("Application Error" in phone.shell("dumpsys window")) is dialog
        traces.append(trace)
    assert traces[0] == traces[1]
    assert traces[0][0] == "java.lang.IllegalStateException: empty"
    assert phone.press("Close app").items() >= {"window": "dialog", "to": "home"}.items()


def test_an_anr_is_logged_and_its_dialog_works(phone):
    assert phone.tap(10, 750)["to"] == "anr"
    assert f"ANR in {PACKAGE}" in phone.shell("logcat -d -b system")
    assert "Open" not in phone.texts()
    assert phone.press("Wait")["to"] == "main"
    assert phone.press("Freeze", "Close app")["to"] == "home"


def test_windows_come_in_any_order_unless_only_the_active_one_is_asked_for(phone):
    orders = {tuple(phone.dump().xpath("node/@package")) for _ in range(8)}
    assert orders == {(PACKAGE, "com.android.systemui"), ("com.android.systemui", PACKAGE)}
    assert phone.dump(root_in_active=True, max_depth=0).xpath("//node/@package") == [PACKAGE]


def test_emoji_are_lost_in_dumps_but_not_to_selectors(phone):
    assert "Web .." in phone.texts()
    assert phone.u2(text="Web \U0001f600").exists
    assert not phone.u2(text="Web ..").exists


def test_a_swipe_from_the_status_bar_opens_the_shade(phone):
    assert phone.input("swipe 200 5 200 600")["window"] == "status"
    phone.press("Wi-Fi")
    assert phone.shell("settings get global wifi_on") == "0"
    phone.back()
    assert "Open" in phone.texts()


def test_the_status_bar_gives_way_to_a_full_screen_app(boot, tmp_path):
    phone = boot(write_recording(tmp_path / "game", {"a": state("a", [node(2, "Pause")])}))
    phone.launch()
    assert phone.tap(10, 3)["node"] == 1
