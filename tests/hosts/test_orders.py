"""What a job is made of before it reaches the store or Temporal."""

import pytest

from tapwalk.daemon.jobs import request_of
from tapwalk.errors import InputError
from tapwalk.hosts.activity import _without_queries
from tapwalk.hosts.inputs import KEY, Inputs
from tapwalk.hosts.order import kind_of_device
from tapwalk.hosts.submission import _order_for
from tests.harness import flow_file


@pytest.fixture
def ordered(tmp_path, monkeypatch):
    monkeypatch.setenv(KEY, "k" * 32)
    monkeypatch.chdir(tmp_path)

    def order(flow=None, **more):
        kind = {"kind": "play", "flow": str(flow)} if flow else {}
        request = _order_for(request_of(run=str(tmp_path / "run"), **kind, **more)).request
        return request, Inputs.of(request)

    return order


def test_a_flows_own_app_chooses_the_device_and_is_sent_along(ordered, tmp_path):
    web = flow_file(tmp_path, {"do": "launch"}, name="web.toml", app="http://127.0.0.1:1/")
    assert kind_of_device(ordered(web)[0]) == "browser"
    (tmp_path / "my.apk").touch()
    request, inputs = ordered(flow_file(tmp_path, {"do": "launch"}, app="my.apk"))
    assert kind_of_device(request) == "phone" and inputs.app == [tmp_path / "my.apk"]


def test_only_the_apks_of_a_folder_go_unencrypted(ordered, tmp_path):
    for name in ("base.apk", "login.toml"):
        (tmp_path / name).touch()
    assert ordered(app=str(tmp_path))[1].app == [tmp_path / "base.apk"]


def test_a_secret_in_the_settings_is_refused_before_it_is_stored(ordered, tmp_path):
    step = {"do": "type", "on": "Word", "value": "${password}"}
    flow = flow_file(tmp_path, step, variables={"password": {}})
    with pytest.raises(InputError, match="cannot give the secret password"):
        ordered(flow, settings={"flows": {"variables": {"password": "sesame"}}})
    with pytest.raises(InputError, match="a name or a password"):
        ordered(app="org.example", settings={"explore": {"start": ["http://a:b@127.0.0.1/"]}})


def test_no_query_reaches_the_history():
    told = {"app": "http://h/a?token=1#x", "why": ['Cannot load "https://h/?t=2" now?']}
    assert _without_queries(told) == {"app": "http://h/a", "why": ['Cannot load "https://h/" now?']}
