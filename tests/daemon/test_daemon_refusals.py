"""Bad input to the daemon: each gets a clear refusal, and changes nothing."""

import socket
import sqlite3
import stat
from contextlib import closing

import pytest

from tapwalk.api import default_settings
from tapwalk.daemon.intake import job_for
from tapwalk.daemon.jobs import JobRequest
from tapwalk.daemon.queue import Queue
from tapwalk.errors import InputError
from tests.harness import flow_file, tapwalk


@pytest.fixture(scope="module")
def idle(start_daemon_for_module):
    with socket.socket() as no_adb_server:
        no_adb_server.bind(("127.0.0.1", 0))
        yield start_daemon_for_module(f"--set=android.adb_port={no_adb_server.getsockname()[1]}")


@pytest.fixture
def daemon(idle):
    yield idle
    assert idle.request("GET", "/api/jobs") == (200, [])


@pytest.fixture
def order(tmp_path):
    yield {"run": str(tmp_path / "run"), "devices": ["virtual:demo"]}
    assert not (tmp_path / "run").exists()


def test_only_the_user_can_read_the_token_and_the_queue(daemon):
    paths = [daemon.home, daemon.home / "token", daemon.home / "queue.db"]
    assert [stat.S_IMODE(path.stat().st_mode) for path in paths] == [0o700, 0o600, 0o600]


@pytest.mark.parametrize(
    ("headers", "status", "message"),
    [
        ({"Authorization": ""}, 401, "token is missing or wrong"),
        ({"Authorization": "Bearer wrong"}, 401, "token is missing or wrong"),
        ({"Authorization": "Bearer é"}, 401, "token is missing or wrong"),
        ({"Host": "example.org"}, 403, "The Host must be"),
        ({"Origin": "http://example.org"}, 403, "other sites"),
        ({"Origin": "http://localhost:1"}, 403, "other sites"),
        ({"Origin": "null"}, 403, "other sites"),
    ],
)
def test_a_stranger_is_refused(daemon, order, headers, status, message):
    answer = daemon.request("POST", "/api/jobs", order, **headers)
    assert answer[0] == status and message in answer[1]["error"]


def test_the_daemons_own_origin_is_accepted(daemon):
    host = f"localhost:{daemon.port}"
    assert daemon.request("GET", "/api/jobs", Host=host, Origin=f"http://{host}")[0] == 200


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"colour": "red"}, "colour: unknown key"),
        ({"kind": "dance"}, "kind: Input should be"),
        ({"run": "runs/a"}, "absolute path"),
        ({"run": "/a\0"}, "NUL"),
        ({"run": "/" + "a" * 300}, "File name too long"),
        ({"run": __file__}, "is a file"),
        ({"devices": "virtual:demo"}, "devices: Input should be"),
        ({"devices": ["virtual:app.py"]}, "absolute path"),
        ({"devices": ["virtual:demo"] * 33}, "at most 32"),
        ({"devices": ["serial"]}, "Name the app"),
        ({"devices": ["serial", "serial"], "app": "org.example"}, "named twice"),
        ({"app": "/no/such.apk"}, "no such file"),
        ({"devices": ["virtual:dmeo"]}, "Did you mean demo?"),
        ({"devices": ["virtaul:demo"]}, "Did you mean virtual:demo?"),
        ({"devices": ["Browser"]}, "Did you mean browser?"),
        ({"devices": ["http://localhost:8000"]}, "not a phone's serial"),
        ({"app": "org.example"}, "brings its own app"),
        ({"app": "http://localhost:8000"}, "brings its own app"),
        ({"devices": ["browser"], "app": "org.example"}, "is not a URL"),
        ({"devices": ["browser"]}, "needs a URL"),
        ({"devices": ["serial"], "app": "http://localhost:8000"}, "A phone takes a package"),
        *(
            ({"devices": [], "app": app}, "begin the address with http://")
            for app in (
                "localhost",
                "127.0.0.1:80",
                "my.example.com",
                "example.de",
                "app.example.io",
                "a.org/b",
            )
        ),
        ({"settings": {"explore": {"max_action": 1}}}, "Did you mean max_actions"),
        ({"settings": {"explore": {"strategy": "frontir"}}}, "Did you mean frontier"),
        ({"kind": "resume"}, "keeps its app and its devices"),
        ({"kind": "resume", "devices": []}, "is not a run"),
    ],
)
def test_a_wrong_order_is_refused(daemon, order, change, message):
    status, answer = daemon.request("POST", "/api/jobs", order | change)
    assert status == 400 and message in answer["error"]


@pytest.mark.parametrize(
    "change",
    [
        {"devices": [], "app": "https://me:sesame@example.org/"},
        {"devices": [], "app": "https://sesame@example.org/"},
        {"devices": [], "app": "me:sesame@example.org/shop"},
        {"devices": ["http://me:sesame@example.org:80"]},
        {"settings": {"browser": {"origins": ["https://me:sesame@example.org"]}}},
        {"settings": {"explore": {"start": ["https://me:sesame@example.org/"]}}},
    ],
)
def test_a_password_in_a_url_is_neither_stored_nor_repeated(daemon, order, change):
    status, answer = daemon.request("POST", "/api/jobs", order | change)
    assert status == 400 and "cannot hold a name or a password" in answer["error"]
    stored = b"".join(path.read_bytes() for path in [*daemon.home.glob("queue.db*"), daemon.log])
    assert "sesame" not in answer["error"] and b"sesame" not in stored


def test_submit_is_checked_as_the_api_is_and_expands_a_tilde(daemon, tmp_path, monkeypatch):
    refused = daemon.command("submit", "localhost:8000")
    assert refused.returncode == 2 and "begin the address with http://" in refused.stderr
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "file").touch()
    refused = daemon.command("submit", "--device=virtual:demo", "--out=~/file")
    assert f"{tmp_path.resolve()}/file is a file" in refused.stderr


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"\xff", b"[" * 5000], ids=len)
def test_a_malformed_body_is_refused(daemon, body):
    status, answer = daemon.request("POST", "/api/jobs", body)
    assert status == 400 and answer["error"].startswith("The request")


@pytest.mark.parametrize("body", [b" " * 2**23, iter([b" " * 2**20] * 2)], ids=["sized", "chunked"])
def test_an_oversized_body_is_refused(daemon, body):
    status, answer = daemon.request("POST", "/api/jobs", body)
    assert status == 413 and "1,048,576 bytes" in answer["error"]


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "/", 404),
        ("GET", "/api/jobs/1", 404),
        ("GET", f"/api/jobs/{10**30}", 404),
        ("POST", "/api/jobs/one/stop", 404),
        ("DELETE", "/api/jobs", 405),
    ],
)
def test_what_does_not_exist_is_refused(daemon, method, path, status):
    answer = daemon.request(method, path)
    assert answer[0] == status and answer[1]["error"]


def test_a_damaged_run_is_not_queued(daemon, tmp_path):
    (tmp_path / "run.db").write_bytes(b"not a database" * 100)
    result = daemon.command("submit", "--resume", tmp_path)
    assert result.returncode == 2 and "run.db" in result.stderr


def test_a_home_has_one_daemon(daemon):
    result = daemon.command("daemon")
    assert result.returncode == 2 and "already running" in result.stderr
    assert daemon.command("status", "--json").json["pid"] == daemon.process.pid


def test_the_port_of_a_dead_daemon_is_sent_nothing(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as stranger:
        (tmp_path / "daemon.json").write_text(f'{{"port": {stranger.getsockname()[1]}}}')
        (tmp_path / "daemon.lock").touch()
        (tmp_path / "token").write_text("secret")
        result = tapwalk("status", "--home", tmp_path)
        stranger.setblocking(False)
        with pytest.raises(BlockingIOError):
            stranger.accept()
    assert result.returncode == 2 and "No daemon is running" in result.stderr


def test_a_damaged_or_newer_queue_is_refused(tmp_path):
    path = tmp_path / "queue.db"
    Queue(path).close()
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("update _sqlite_migrations set name = 'from_the_future'")
    with pytest.raises(InputError, match="newer tapwalk"):
        Queue(path)
    (tmp_path / "damaged.db").write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match="Move it away"):
        Queue(tmp_path / "damaged.db")


def test_an_app_from_a_variable_is_checked_and_not_stored(tmp_path, monkeypatch):
    flow = tmp_path / "flow.toml"
    flow.write_text(
        'app = "${SITE}"\nvariables = { SITE = { env = "SITE" } }\n[[step]]\ndo = "launch"'
    )
    request = JobRequest(kind="play", run=str(tmp_path / "run"), flow=str(flow))
    monkeypatch.setenv("SITE", "http://localhost:1/?key=sesame")
    job = job_for(request, default_settings())
    assert job.devices == ["browser"] and "sesame" not in job.model_dump_json()
    monkeypatch.setenv("SITE", "localhost:1")
    with pytest.raises(InputError, match="begin the address with http://"):
        job_for(request, default_settings())


def test_a_secret_cannot_be_part_of_the_app(tmp_path, monkeypatch):
    monkeypatch.setenv("TOK", "sesame")
    top = {"app": "http://localhost:1/?t=${token}", "variables": {"token": {"env": "TOK"}}}
    flow = flow_file(tmp_path, {"do": "launch"}, **top)
    request = JobRequest(kind="play", run=str(tmp_path / "run"), flow=str(flow))
    with pytest.raises(InputError, match="cannot hold the secret token"):
        job_for(request, default_settings())
