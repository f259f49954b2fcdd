"""Build logs, options, includes and the cache."""
import struct
from pathlib import Path

import pytest

from tools import run, write, write_sim

STORE = "kernel void test(global int *in, global int *out) { *out = VALUE; }"


def stored_value(tools, source, options="", env=None):
    command = tools.kernel_command(source, options=options)
    return struct.unpack("i", run(*tools.under(), *command, env=env, binary=True).stdout)[0]


def test_error_has_file_line_and_caret(tools):
    sim = write_sim("kernel void test()\n{\n    int a = b;\n}", "1 1 1 1 1 1")
    lines = tools.heddle("run", sim, status=2).stderr.splitlines()
    assert lines[0] == "k.cl:3:13: error: use of undeclared identifier 'b'"
    assert lines[2].index("^") == lines[1].index("b;")


@pytest.mark.parametrize("source, message", [
    ("int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }\n"
     "kernel void test(global int *a) { *a = f(*a); }", "'f' is recursive"),
    ("int absent(int);\nkernel void test(global int *a) { *a = absent(*a); }", "k.cl:2:40: error"),
    ('kernel void test(global int *a) { __asm__("nop"); }', "k.cl:1:35: error"),
])
def test_what_cannot_run_says_so(tools, source, message):
    assert message in tools.heddle("run", write_sim(source, "1 1 1 1 1 1"), status=2).stderr


def test_log_is_shown_once(tools):
    """By heddle only if the program does not ask for it."""
    result = run(*tools.under(), *tools.kernel_command(STORE), status=3)
    assert result.stderr.count("undeclared identifier 'VALUE'") == 1


def test_missing_clang(tools):
    result = tools.heddle("run", write_sim(STORE, ""), env={"HEDDLE_CLANG": "/absent"}, status=2)
    assert result.stderr.count("\n") == 1
    assert "cannot run /absent" in result.stderr and "install the package clang-19" in result.stderr


@pytest.mark.parametrize("options, value", [
    ("-DVALUE=3", 3),
    ('-D VALUE="1 + 2" -cl-mad-enable -Werror', 3),
    ("-DVALUE='a'", 97),
    ("-DVALUE=__OPENCL_C_VERSION__ -cl-std=CL1.1", 110),
    ("-DVALUE=__FAST_RELAXED_MATH__ -cl-fast-relaxed-math", 1),
    ("-DVALUE=sizeof(1.0) -cl-single-precision-constant", 4),
    ("-DVALUE=sizeof(size_t)*__ENDIAN_LITTLE__ -cl-opt-disable", 4),
])
def test_options(tools, options, value):
    assert stored_value(tools, STORE, options) == value


@pytest.mark.parametrize("options, message", [
    ("-cl-mad-enabel", "did you mean '-cl-mad-enable'"),
    ("-cl-std=CL2.0", "this device has OpenCL C 1.2"),
    ("-load plugin.so", "unknown build option '-load'"),
    ("-I", "-I needs a value"),
])
def test_bad_options(tools, options, message):
    errors = run(*tools.under(), *tools.kernel_command(STORE, options=options), status=3).stderr
    assert message in errors and "OpenCL error -43" in errors


def test_cache_follows_includes(tools):
    source, options = '#include "value.h"\n' + STORE, '-I first -I "second folder"'
    for path, value in ("second folder", 1), ("second folder", 2), ("first", 3):
        write(f"{path}/value.h", f"#define VALUE {value}")
        assert stored_value(tools, source, options) == value


def test_cache_spares_clang_and_survives_damage(tools):
    write("clang", '#!/bin/sh\necho >> calls\nexec clang-19 "$@"').chmod(0o755)
    env = {"HEDDLE_CLANG": "./clang", "HEDDLE_CACHE": "cache"}

    def calls_after_a_build():
        assert stored_value(tools, STORE, "-DVALUE=5", env) == 5
        return len(Path("calls").read_text())

    assert [calls_after_a_build(), calls_after_a_build()] == [1, 1]
    for entry in filter(Path.is_file, Path("cache").rglob("*")):
        entry.write_bytes(entry.read_bytes()[:-1] + b"\xaa")
    assert [calls_after_a_build(), calls_after_a_build()] == [2, 2]


def test_builds_without_a_usable_cache(tools):
    assert stored_value(tools, STORE, "-DVALUE=5", {"HEDDLE_CACHE": "/dev/null/cache"}) == 5
