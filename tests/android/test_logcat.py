"""Crashes and freezes in real logs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tapwalk_plugins.android.logcat import find_problems, parse_lines

BANK = "com.kotak811mobilebankingapp.instantsavingsupiscanandpayrecharge"


def problems(log, package):
    return [logged.problem for logged in find_problems(parse_lines(log), package)]


def java_crash(process="org.x", message="boom", line=10, method="open"):
    texts = [
        "FATAL EXCEPTION: main",
        f"Process: {process}, PID: 7",
        f"java.lang.IllegalStateException: {message}",
        "\tat java.util.List.get(List.java:1)",
        f"\tat org.x.Main.{method}(Main.kt:{line})",
    ]
    return [f"01-02 03:04:05.678     7     7 E AndroidRuntime: {text}" for text in texts]


@pytest.mark.parametrize(
    ("log", "package", "expected"),
    [
        (
            "java-crash-caused-by-threadtime",
            "de.gaffga.android.zazentimer",
            ["java.lang.RuntimeException"],
        ),
        (
            "java-crash-compose-time",
            "com.dipdev.aiautocaptioner",
            ["java.lang.IllegalArgumentException"],
        ),
        (
            "native-and-java-crashes-three-processes",
            "com.dipdev.aiautocaptioner",
            ["java.lang.IllegalArgumentException"],
        ),
        (
            "native-and-java-crashes-three-processes",
            BANK,
            ["SIGSEGV in split_config.arm64_v8a.apk!libloader.so"],
        ),
        ("native-crash-other-process-brief", "/system/bin/vold", ["SIGSEGV in vold"]),
        ("anr-input-timeout-miui-time", "com.albacontrol", ["ANR in MainActivity"]),
        ("anr-other-process-time", "com.android.phone", ["ANR in com.android.phone"]),
        ("anr-other-process-time", "com.deepeye.musicpro", []),
        ("native-crash-other-process-brief", "org.example", []),
        ("java-crash-compose-time", "com.dipdev", []),
        ("clean-with-caught-exception-threadtime", "com.google.android.deskclock", []),
    ],
)
def test_real_logs(corpus, log, package, expected):
    text = (corpus / "logcat" / f"{log}.txt").read_text(errors="replace")
    assert [problem.error.partition(":")[0] for problem in problems(text, package)] == expected


def test_the_root_cause_groups_a_crash_and_other_processes_stay_out_of_its_trace(corpus):
    text = (corpus / "logcat" / "java-crash-caused-by-threadtime.txt").read_text()
    (problem,) = problems(text, "de.gaffga.android.zazentimer")
    assert problem.cause[1] == "java.lang.ClassNotFoundException"
    assert problem.trace.count("Caused by") == 4


def test_a_cause_survives_other_data_and_line_numbers_but_not_another_place():
    def cause(**changes):
        return problems("\n".join(java_crash(**changes)), "org.x")[0].cause

    assert (
        cause() == cause(message="bang 7", line=99, process="org.x:sync") != cause(method="close")
    )


@given(st.lists(st.tuples(st.integers(0, 5), st.text(max_size=40)), max_size=8))
def test_noise_between_the_lines_of_a_trace_changes_nothing(noise):
    lines = java_crash()
    for place, text in noise:
        lines.insert(place, f"01-02 03:04:05.678     9     9 E AndroidRuntime: {text}")
    assert problems("\n".join(lines), "org.x") == problems("\n".join(java_crash()), "org.x")
