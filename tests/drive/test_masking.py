"""What is private stays hidden in the forms that logs give it."""

import json
from pathlib import Path
from urllib.parse import quote

import pytest

from tapwalk import api
from tapwalk.drive.masking import Masker
from tapwalk.settings.tables import PrivacySettings
from tests.screens import page, snapshot, text


def test_a_secret_is_hidden_in_json_and_in_addresses():
    masker, secret = Masker(PrivacySettings()), 'corr"ect h@rsé9'
    masker.keep_secret(secret)
    assert masker.mask_text(f"{json.dumps(secret)} ?pw={quote(secret)}") == '"•••" ?pw=•••'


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
