"""Mapping files, and fingerprints that outlast a build."""

import gzip
import tracemalloc

import pytest

from tapwalk import api
from tapwalk_plugins.android.logcat import find_problems, parse_lines
from tapwalk_plugins.android.mapping import open_mapping
from tapwalk_plugins.android.retrace import retrace

MAPPING = """\
# compiler: R8
# {"id":"com.android.tools.r8.mapping","version":"2.2"}
org.x.Oops -> a:
org.x.Cart$Line -> b.c:
# {"id":"sourceFile","fileName":"Cart.kt"}
    int count -> a
    1:4:void add(int):10:13 -> a
    5:6:void add(java.lang.String):20 -> a
    7:7:int org.x.MathKt.half(int):3:3 -> a
    7:7:void total():31 -> a
      # {"id":"com.android.tools.r8.rewriteFrame","conditions":\
["throws(Ljava/lang/NullPointerException;)"],"actions":["removeInnerFrames(1)"]}
    8:8:void total():33:33 -> a
    9:9:void total():0:0 -> a
      # {"id":"com.android.tools.r8.outlineCallsite","positions":{"1":8}}
    void open() -> b
    void close() -> b
    50:59:void kept() -> kept
org.x.Main$$ExternalSyntheticLambda0 -> d:
    1:1:void org.x.Main.pay():70:70 -> run
    1:1:void run():0 -> run
      # {"id":"com.android.tools.r8.synthesized"}
org.x.Main$$ExternalSyntheticOutline0 -> e:
    1:2:void m():0:1 -> a
      # {"id":"com.android.tools.r8.outline"}
"""


@pytest.fixture(scope="module", params=["utf-8", "utf-8-sig"])
def mapping(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("r8") / "mapping.txt"
    path.write_text(MAPPING, request.param, newline="\r\n" if "sig" in request.param else "\n")
    with open_mapping(path) as opened:
        yield opened


@pytest.mark.parametrize(
    ("trace", "expected"),
    [
        ("Caused by: a: b.c", "Caused by: org.x.Oops: b.c"),
        ("at b.c.a(SourceFile:3)", "at org.x.Cart$Line.add(Cart.kt:12)"),
        ("at b.c.a(Unknown Source:6)", "at org.x.Cart$Line.add(Cart.kt:20)"),
        ("at b.c.kept(r8-map-id-9f:52)", "at org.x.Cart$Line.kept(Cart.kt:52)"),
        ("at b.c.a(:7)", "at org.x.MathKt.half(Math.kt:3)|at org.x.Cart$Line.total(Cart.kt:31)"),
        (
            "java.lang.NullPointerException|at b.c.a(:7)",
            "java.lang.NullPointerException|at org.x.Cart$Line.total(Cart.kt:31)",
        ),
        (
            "at b.c.b(SourceFile)",
            "at org.x.Cart$Line.close(Cart.kt)|\t<OR> at org.x.Cart$Line.open(Cart.kt)",
        ),
        ("at d.run(SourceFile:1)", "at org.x.Main.pay(Main.java:70)"),
        ("at e.a(SourceFile:1)|at b.c.a(SourceFile:9)", "at org.x.Cart$Line.total(Cart.kt:33)"),
        ("at a.<init>(Native Method)", "at org.x.Oops.<init>(Oops.java)"),
        ("at android.os.Looper.loop(Looper.java:1)", "at android.os.Looper.loop(Looper.java:1)"),
    ],
)
def test_a_trace_is_restored(mapping, trace, expected):
    restored = retrace(trace.split("|"), mapping)
    assert "|".join(line for lines in restored for line in lines) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "line 1: .* without having named a class"),
        (b"a.B -> a:\n    nonsense\n", "line 2: .* expected a member"),
        (gzip.compress(MAPPING.encode(), mtime=0), "line 1: .* unpack it"),
        (MAPPING.encode("utf-16"), "line 1: .* not UTF-8"),
        (b"a.B -> a:\n" * 200_000 + b"org.x.Cut -", "line 200001: .* expected a class"),
        (None, "No such file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_mapping(tmp_path, content, message):
    path = tmp_path / "mapping.txt"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(api.InputError, match=f"mapping.txt: {message}"), open_mapping(path):
        pass


def test_a_large_mapping_is_not_held_in_memory(tmp_path):
    path, members = tmp_path / "mapping.txt", "    1:4:void add(int):10:13 -> a\n" * 500
    path.write_text("".join(f"org.x.C{n} -> c{n}:\n{members}" for n in range(2000)))
    tracemalloc.start()
    with open_mapping(path) as mapping:
        assert mapping.find("c1999").name == "org.x.C1999"
        peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 4


def fingerprint(tag, *texts):
    log = "\n".join(f"01-02 03:04:05.678 7 7 E {tag}: {text}" for text in texts)
    (logged,) = find_problems(parse_lines(log), "org.x")
    return logged.problem.fingerprint


def java(frames):
    head = ("FATAL EXCEPTION: main", "Process: org.x, PID: 7", "java.lang.Error")
    return fingerprint("AndroidRuntime", *head, *(f"\tat org.x.{f}(A:1)" for f in frames.split()))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("A.lambda$onCreate$0", "A.lambda$onCreate$12$org-x-A"),
        ("A.onCreate$lambda$3$lambda$1", "A.onCreate$lambda$4$lambda$2"),
        ("A$1.run", "A$2.run"),
        ("A$load$1$2.invokeSuspend", "A$load$3$1.invokeSuspend"),
        ("A.f A.access$000 A$1.run", "A.f A.-$$Nest$mf A$1.run"),
        ("A.f A.$r8$lambda$Zx_9 A$$ExternalSyntheticLambda3.run B.g", "A.f -$$Lambda$A$q.run B.g"),
    ],
)
def test_a_fingerprint_outlasts_the_names_that_a_compiler_makes_up(one, other):
    assert java(one) == java(other)


def test_a_fingerprint_tells_places_and_callers_apart():
    places = ("A.lambda$open$0", "A.lambda$close$0", "Util.need A.open", "Util.need A.close")
    assert len(set(map(java, places))) == len(places)


def test_a_native_fingerprint_has_no_addresses():
    def native(frame):
        head = ("pid: 7, tid: 7, name: x  >>> org.x <<<", "signal 11 (SIGSEGV), fault addr 0x10")
        return fingerprint("DEBUG", *head, f"  #00 pc {frame}")

    assert (
        native("00a1  /data/app/~~a/base.apk!libx.so (offset 0x10) (draw.llvm.81+4) (BuildId: 1)")
        == native("0ff2  /data/app/~~b/lib/arm64/libx.so (draw.llvm.77+96) (BuildId: 2)")
        != native("0ff2  /data/app/~~b/lib/arm64/libx.so (fill+96) (BuildId: 2)")
    )
