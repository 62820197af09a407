"""The word lists, and what the guard does about languages."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tapwalk.drive.guard.matching import harm_in_label
from tapwalk.ui.languages.meaning import Meaning, spelled, word_lists
from tapwalk.ui.languages.reading import unlisted_language_of
from tests.drive.test_guard import guarded
from tests.screens import button, dialog, listing, page, row, text


def test_every_language_has_every_key_and_each_phrase_finds_itself():
    lists = word_lists()
    keys = [(table, key) for table, own in lists["en"].items() for key in own]
    assert len(lists) == 76
    for table, key in keys:
        meaning = Meaning(f"{table}.{key}")
        for code, tables in lists.items():
            phrases = filter(None, map(str.strip, tables[table][key].replace("\n", ",").split(",")))
            lost = [each for each in phrases if not meaning.find(each.replace("*", "xxxxx"))]
            assert lost == [], (code, key)


@pytest.mark.parametrize(
    "label",
    [
        *("Sim, exclua", "Si, eliminarlo", "Разместить заказ", "修改密碼", "退出", "KALDIR"),
        *("Poista tili", "Kijelentkezés", "Xóa", "ลบบัญชี", "खाता हटाएं", "تسجيل الخروج", "Διαγραφή"),
        *("계정 삭제", "Reorder", "Redeem 500 points", "Return item", "Subscribe", "Publish"),
        *("Disable account", "Overwrite", "Deleteaccount", "Order pizza", "Rent now"),
    ],
)
def test_a_harmful_label_is_stopped(label):
    assert guarded(page(button(label)))


@pytest.mark.parametrize(
    "label",
    ["Order #1001", "Sort by", "Payload", "Sat", "Bạn bè", "Return to home", "Published", "Trash"],
)
def test_a_harmless_one_is_not(label):
    assert not guarded(page(button(label)))


def test_a_row_bears_the_name_of_what_it_opens():
    rows = listing(row("Rent", text("900.00")), row("Buy coins", text("100 for you")))
    assert list(guarded(page(rows))) == ["Buy coins"]


def test_a_button_that_only_bears_the_name_of_a_bin_deletes():
    assert guarded(page(button("", desc="Trash")))


@pytest.mark.parametrize(
    ("window", "stopped"),
    [
        (page(button("Deutsch"), button("About")), {"Deutsch"}),
        (page(button("EN"), button("DE"), button("FAQ")), {"EN", "DE"}),
        (page(button("Português (Brasil)"), button("Language")), {"Português (Brasil)"}),
        (page(row("German"), row("Automatic"), title="Language"), {"German", "Automatic"}),
        (dialog(*map(button, ["Dutch", "Greek", "Thai", "Cancel"])), {"Dutch", "Greek", "Thai"}),
        (page(*map(button, ["Spanish", "French", "German"]), title="Courses"), set()),
        (page(text("App language"), button("German"), button("French")), {"German", "French"}),
        (dialog(*map(button, ["English", "Español", "About"])), {"English", "Español"}),
        (page(button("Python"), button("Rust"), title="Languages"), set()),
    ],
)
def test_a_choice_of_language_is_left_alone(window, stopped):
    assert set(guarded(window)) == stopped


@pytest.mark.parametrize(
    ("labels", "language"),
    [
        (("Gosodiadau", "Dileu cyfrif", "Cadw"), "Welsh"),
        (("Agordoj", "Forigi konton", "Elsaluti"), "Esperanto"),
        (("སུབ་པ།", "ཉར་ཚགས།"), "Tibetan"),
        (("Profile", "Nickname", "City", "Save"), None),
        (("Lorem ipsum dolor sit amet, consectetur adipiscing elit", "Edit"), None),
        (("Kontoeinstellungen", "Benachrichtigungen"), None),
    ],
)
def test_a_language_with_no_list_is_named(labels, language):
    assert unlisted_language_of(labels) == language


@given(st.text(max_size=60))
def test_any_text_can_be_read(label):
    assert (harm_in_label(label) or ": ").count(": ") >= 1
    assert "  " not in spelled(label)
    assert unlisted_language_of((label,)) != ""
