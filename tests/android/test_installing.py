"""Split APKs, and APKs that are damaged or refused."""

from functools import partial

import pytest

from tapwalk import api
from tapwalk_plugins.android.adb import AdbServer, Link
from tests.android import apks
from tests.android.apks import bundle, zipped
from tests.apps.bank import PACKAGE
from tests.harness import attached

apk = partial(apks.apk, PACKAGE)
BASE = apk(needs_splits=True)
SPLITS = {
    f"{name}.apk": apk(name, abi=abi)
    for name, abi in {
        "config.arm64_v8a": "arm64-v8a",
        "config.armeabi_v7a": "armeabi-v7a",
        "config.x86": "x86",
        "config.hdpi": "",
        "config.xxhdpi": "",
        "config.xxxhdpi": "",
        "config.de": "",
        "maps": "",
        "maps.config.mdpi": "",
    }.items()
}
FITTING = ["config.arm64_v8a", "config.de", "config.xxhdpi", "maps", "maps.config.mdpi"]


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    with attached(tmp_path_factory.mktemp("phone"), "bank", installed=False) as phone:
        link = Link(AdbServer("127.0.0.1", phone.adb_port, False), phone.serial, 10)

        def install(path, *assignments):
            """The splits that the phone then has."""
            settings = phone.settings.with_assignments(assignments)
            try:
                with api.open_device(api.DeviceRequest("", str(path), settings)) as device:
                    assert device.info.app == PACKAGE
            finally:
                assert "apk" not in link.shell("ls /data/local/tmp")
            _, *paths = link.shell(f"pm path {PACKAGE}").split()
            return [path.rpartition("/split_")[2].removesuffix(".apk") for path in paths]

        yield install


def written(path, content):
    if isinstance(content, dict):
        path.mkdir()
        for name, each in content.items():
            (path / name).write_bytes(each)
    else:
        path.write_bytes(content)
    return path


@pytest.mark.parametrize("name", ["my folder", "app.xapk", "app.APKM"])
def test_the_splits_that_fit_are_installed(install, tmp_path, name):
    files = {**SPLITS, "base.apk": BASE, "icon.png": b""}
    assert install(written(tmp_path / name, zipped(files) if "." in name else files)) == FITTING


def test_a_bundletool_set_gives_the_newest_variant_that_the_phone_can_run(install, tmp_path):
    variants = {
        19: {"standalones/standalone.apk": apk()},
        21: {"splits/base-master.apk": BASE, "splits/old.apk": apk("old")},
        29: {"splits/base-master_2.apk": BASE} | {f"splits/{n}": a for n, a in SPLITS.items()},
        99: {"splits/base-master_3.apk": BASE, "splits/new.apk": apk("new")},
    }
    assert install(written(tmp_path / "app.apks", bundle(variants))) == FITTING
    assert install(written(tmp_path / "one.apks", bundle({1: {"universal.apk": apk()}}))) == []


def test_splits_can_be_named_in_the_settings(install, tmp_path):
    split = written(tmp_path / "it's.apk", SPLITS["config.de.apk"])
    assert install(written(tmp_path / "base.apk", BASE), f"android.splits={split}") == ["config.de"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.apk", BASE[:200], "a.apk: not an APK, or a damaged one"),
        ("a.apk", apk(abi="x").replace(b"machine", b"damaged"), "refused it.*did not verify"),
        ("a.apk", BASE, "refused it: Failure .INSTALL_FAILED_MISSING_SPLIT"),
        ("a", {"a.apk": BASE, "b.apk": SPLITS["config.x86.apk"]}, "refused it.*NO_MATCHING_ABIS"),
        ("a", SPLITS, "refused it.*must include a base package"),
        ("a", {}, "it holds no APK"),
        ("a", {"debug.apk": BASE, "release.apk": BASE}, "several builds: debug.apk, release.apk"),
        ("a", {"a.apk": BASE, "b.apk": apks.apk("org.other")}, "several apps"),
        ("a.apkm", b"encrypted", "not a zip of APKs"),
        ("a.xapk", zipped({"../b.apk": b""}), "a.xapk: ../b.apk: not an APK"),
        ("a.apks", zipped({"toc.pb": b"\x0a\x7f", "a.apk": BASE, "b.apk": BASE}), "toc.pb: it is"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_damaged_or_refused_is_explained(install, tmp_path, name, content, message):
    with pytest.raises(api.InputError, match=message):
        install(written(tmp_path / name, content))
