"""What is private stays hidden in the forms that logs give it."""

import json
from pathlib import Path
from urllib.parse import quote

import pytest

from tapwalk import api
from tapwalk.drive.masking import Veil
from tapwalk.settings.tables import PrivacySettings
from tests.screens import page, snapshot, text


def test_a_secret_is_hidden_in_json_and_in_addresses():
    veil, secret = Veil(PrivacySettings()), 'corr"ect h@rsé9'
    veil.keep_secret(secret)
    assert veil.hide(f"{json.dumps(secret)} ?pw={quote(secret)}") == '"•••" ?pw=•••'


def test_a_number_under_a_masked_id_is_hidden_without_its_words():
    veil = Veil(PrivacySettings(mask=[{"id": "balance"}]))
    veil.over(snapshot(page(text("Balance: 91,827.64", id="balance"))))
    assert veil.hide("balance=91827.64 of 3") == "balance=••• of 3"


@pytest.mark.parametrize("shown", ["4556 7375 8689", "4556-7375-8689", "(455) 673\u00a0758689"])
@pytest.mark.parametrize("secret", ["455673758689", "45 56 73 75 86 89"])
def test_a_secret_is_hidden_however_a_field_groups_it(secret, shown):
    veil = Veil(PrivacySettings())
    veil.keep_secret(secret)
    veil.keep_secret(secret[:6])
    assert not any(map(str.isdigit, veil.hide(f"Card {shown}.")))


@pytest.mark.parametrize(
    "amount",
    [
        *("$1,234.56", "Owed:$44.44", "US$ 3,333.33", "USD 5,555.55", "CHF 1'234.50", "-£7"),
        *("1\u202f234,56\u00a0€", "€\u00a04.321,00", "1234567.89 EUR", "12,50 $"),
    ],
)
def test_the_settings_for_a_sensitive_app_hide_amounts_as_locales_write_them(amount):
    settings = api.default_settings().with_file(Path(__file__).parents[2] / "config/sensitive.toml")
    veil, frame = Veil(settings[PrivacySettings]), "at Home$1.lambda$go$2(Home.kt:7)"
    assert not any(map(str.isdigit, veil.hide(amount))) and veil.hide(frame) == frame
