"""Getting into a site by a saved session, headers, HTTP Basic and a certificate of its own."""

import json
import ssl
import subprocess
from base64 import b64encode

import pytest

from tapwalk import api
from tapwalk_plugins.browser.access import read_access
from tests.browser.small_sites import serving
from tests.harness import files_holding, settings_with

COOKIE, STORED, TOKEN, PASSWORD = "c00kie-8f2a91d7", "st0red-77b3e4a0", "t0ken-51c9", "pa55-w0rd"
AS_JSON = {"name": "sid", "value": COOKIE, "domain": "127.0.0.1", "path": "/"}


@pytest.fixture
def self_signed(tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    making = "openssl req -x509 -nodes -subj /CN=127.0.0.1 -newkey ec -pkeyopt"
    files = ["-keyout", key, "-out", certificate]
    subprocess.run([*making.split(), "ec_paramgen_curve:P-256", *files], check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context


def test_secrets_reach_the_site_alone_and_are_stored_nowhere(tmp_path, monkeypatch, self_signed):
    monkeypatch.setenv("SITE_TOKEN", f"Bearer {TOKEN}")
    monkeypatch.setenv("SITE_LOGIN", f"ann:{PASSWORD}")
    basic = b64encode(f"ann:{PASSWORD}".encode()).decode()
    own, foreign = {}, {}

    def answer(path, form):
        return f"""<h1>Inside</h1><p>{COOKIE} {TOKEN} {PASSWORD} {basic}<img src={other}logo>
            <input type=radio name={TOKEN}><script>const {{token}} = JSON.parse(localStorage.user);
            fetch("/stored/" + token); document.write(token); console.log(token)</script>"""

    with (
        serving(lambda *_: "", heard=foreign, tls=self_signed) as other,
        serving(answer, heard=own, tls=self_signed) as url,
    ):
        user = {"name": "user", "value": json.dumps({"token": STORED})}
        storage = {"origin": url[:-1], "localStorage": [user]}
        saved = tmp_path / "state.json"
        saved.write_text(json.dumps({"cookies": [AS_JSON], "origins": [storage]}))
        settings = settings_with(
            f"browser.session={saved}",
            "browser.headers.X-Token=SITE_TOKEN",
            "browser.basic_auth=SITE_LOGIN",
        )
        with pytest.raises(api.TapwalkError, match="accept_any_certificate"):
            api.explore(url, out=tmp_path / "refused", settings=settings)
        trusting = settings.with_assignments(["browser.accept_any_certificate=true"])
        report = api.explore(url, out=tmp_path / "run", settings=trusting)
    assert report.run.outcome == "complete"
    for headers in (own["/"], own[f"/stored/{STORED}"]):
        sent = [headers[name] for name in ("Cookie", "X-Token", "Authorization")]
        assert sent == [f"sid={COOKIE}", f"Bearer {TOKEN}", f"Basic {basic}"]
    assert not (foreign["/logo"]["X-Token"] or foreign["/logo"]["Authorization"])
    assert not files_holding(tmp_path / "run", COOKIE, STORED, TOKEN, PASSWORD, basic)


def read(tmp_path, text):
    (tmp_path / "saved").write_text(text, encoding="utf-8", newline="")
    return read_access(settings_with(f"browser.session={tmp_path / 'saved'}"))


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([AS_JSON | {"sameSite": "unspecified", "hostOnly": True, "session": True}]),
        "\ufeff" + json.dumps({"cookies": [AS_JSON], "origins": []}, indent=2),
        f"# Netscape HTTP Cookie File\r\n\r\n127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t{COOKIE}\r\n",
    ],
)
def test_cookies_are_read_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == read(tmp_path, json.dumps([AS_JSON]))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"sid={COOKIE}", "line 1: a cookie is seven columns"),
        (f'[{{"name": "sid", "value": "{COOKIE}"}}]', "domain"),
        (f'{{"cookies": [{{"value": "{COOKIE}"', "JSON"),
        ("[]", "no cookie"),
    ],
)
def test_a_bad_session_is_refused_without_quoting_it(tmp_path, text, cause):
    with pytest.raises(api.InputError, match=f"saved: .*{cause}") as refusal:
        read(tmp_path, text)
    assert COOKIE not in str(refusal.value)


def test_a_secret_typed_in_place_of_a_variable_is_refused_without_quoting_it():
    with pytest.raises(api.InputError, match="environment variable") as refusal:
        read_access(settings_with(f"browser.basic_auth=ann:{PASSWORD}"))
    assert PASSWORD not in str(refusal.value)
