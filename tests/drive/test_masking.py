"""What is private stays hidden in the forms that logs give it."""

import json
from functools import partial
from pathlib import Path
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tapwalk import api
from tapwalk.drive.masking import Masker
from tapwalk.settings.tables import PrivacySettings
from tests.screens import page, snapshot, text

# As Python, a form and encodeURIComponent do it.
ESCAPES = [quote, partial(quote_plus, safe="*"), partial(quote, safe="!*'()")]


def test_a_secret_is_hidden_in_json_and_in_addresses():
    masker, secret = Masker(PrivacySettings()), 'corr"ect h@rsé9'
    masker.keep_secret(secret)
    assert masker.mask_text(f"{json.dumps(secret)} ?pw={quote(secret)}") == '"•••" ?pw=•••'


@given(
    st.text("ab +%!*~'(/&=é2", min_size=8, max_size=12).filter(lambda s: s == s.strip()),
    st.lists(st.sampled_from(ESCAPES), min_size=1, max_size=4),
)
def test_a_secret_is_hidden_however_often_it_is_escaped(secret, escapes):
    masker, link = Masker(PrivacySettings()), f"START{secret}END"
    masker.keep_secret(secret)
    for escape in escapes:
        link = escape(link)
    assert masker.mask_text(link) == "START•••END"


def test_an_excerpt_is_short_and_printable_and_splits_no_secret():
    masker = Masker(PrivacySettings())
    masker.keep_secret("hunter2secret")
    excerpt = masker.excerpt("\x1b[2J\0\ud83c\tbad\n" + "-" * 9000 + " hunter2secret" * 30_000)
    assert excerpt.startswith("\ufffd[2J\ufffd\ufffd\tbad\n") and len(excerpt) < 64_000
    assert set(excerpt[20:]) == set("- •[…]")


def test_a_pattern_that_backtracks_for_ever_is_named(monkeypatch):
    monkeypatch.setattr("tapwalk.settings.patterns.LONGEST_SEARCH_S", 0.1)
    masker = Masker(PrivacySettings(mask=[{"pattern": r"(\w+\s?)+@example"}, r"(a|aa)+$"]))
    assert masker.mask_text("Your order has been sent to the warehouse in Kiel!").endswith("Kiel!")
    with pytest.raises(api.TapwalkError, match=r"privacy.mask: the pattern \(a\|aa.* took over"):
        masker.mask_text("a" * 80 + "!")


def test_a_number_under_a_masked_id_is_hidden_without_its_words():
    masker = Masker(PrivacySettings(mask=[{"id": "balance"}]))
    masker.mask_snapshot(snapshot(page(text("Balance: 91,827.64", id="balance"))))
    assert masker.mask_text("balance=91827.64 of 3") == "balance=••• of 3"


@pytest.mark.parametrize("shown", ["4556 7375 8689", "4556-7375-8689", "(455) 673\u00a0758689"])
@pytest.mark.parametrize("secret", ["455673758689", "45 56 73 75 86 89"])
def test_a_secret_is_hidden_however_a_field_groups_it(secret, shown):
    masker = Masker(PrivacySettings())
    masker.keep_secret(secret)
    masker.keep_secret(secret[:6])
    assert not any(map(str.isdigit, masker.mask_text(f"Card {shown}.")))


@pytest.mark.parametrize(
    "amount",
    [
        *("$1,234.56", "Owed:$44.44", "US$ 3,333.33", "USD 5,555.55", "CHF 1'234.50", "-£7"),
        *("1\u202f234,56\u00a0€", "€\u00a04.321,00", "1234567.89 EUR", "12,50 $"),
    ],
)
def test_the_settings_for_a_sensitive_app_hide_amounts_as_locales_write_them(amount):
    settings = api.default_settings().with_file(Path(__file__).parents[2] / "config/sensitive.toml")
    masker, frame = Masker(settings[PrivacySettings]), "at Home$1.lambda$go$2(Home.kt:7)"
    assert not any(map(str.isdigit, masker.mask_text(amount))) and masker.mask_text(frame) == frame
