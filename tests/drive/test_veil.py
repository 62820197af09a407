"""What is private stays hidden in the forms that logs give it."""

import json
from urllib.parse import quote

from tapwalk.drive.veil import Veil
from tapwalk.tables import PrivacySettings
from tests.screens import page, snapshot, text


def test_a_secret_is_hidden_in_json_and_in_addresses():
    veil, secret = Veil(PrivacySettings()), 'corr"ect h@rsé9'
    veil.keep_secret(secret)
    assert veil.hide(f"{json.dumps(secret)} ?pw={quote(secret)}") == '"•••" ?pw=•••'


def test_a_number_under_a_masked_id_is_hidden_without_its_words():
    veil = Veil(PrivacySettings(mask=[{"id": "balance"}]))
    veil.over(snapshot(page(text("Balance: 91,827.64", id="balance"))))
    assert veil.hide("balance=91827.64 of 3") == "balance=••• of 3"
