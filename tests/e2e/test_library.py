"""libheddle as a file. tests/library has the tests of its functions."""
import re
import shutil
import sys
from pathlib import Path

from tools import TESTS, run


def test_library_exports_its_header_and_no_more(tools):
    header = (TESTS.parent / "include/heddle.h").read_text()
    header = re.sub(r"/\*.*?\*/", "", header, flags=re.S)
    exports = run("nm", "-D", "--defined-only", "-j", tools.build / "lib/libheddle.so").stdout
    assert set(exports.split()) == set(re.findall(r"(\w+)\(", header))


def host(tools, script):
    """Runs Python that has opened a machine with the library in ./lib. Gives its output."""
    return run(*tools.foreign, sys.executable, "-S", "-c", f"""if 1:
        import os
        from ctypes import *
        heddle = CDLL("./lib/libheddle.so")
        heddle.heddle_compile.restype = POINTER(c_int)  # an error starts with its kind
        machine, program = c_void_p(), c_void_p()
        assert not heddle.heddle_open(None, byref(machine))
        def compile(source):
            return heddle.heddle_compile(machine, b"k.cl", source, None, byref(program))
        {script}""").stdout


def test_library_outlasts_a_change_of_folder(tools):
    Path("lib").symlink_to(tools.build / "lib")
    assert host(tools, """
        os.chdir("/")
        print(bool(compile(b"")))""") == "False\n"


def test_library_without_its_compiler_does_not_blame_the_source(tools):
    Path("lib").mkdir()
    shutil.copy(tools.build / "lib/libheddle.so", "lib")
    assert host(tools, """
        HEDDLE_NO_TOOL = 4
        print(compile(b"kernel void alone() {}")[0] == HEDDLE_NO_TOOL)""") == "True\n"


def test_printf_ignores_the_hosts_rounding_mode(tools):
    Path("lib").symlink_to(tools.build / "lib")
    assert host(tools, """
        class Job(Structure):
            _fields_ = ("kernel", c_char_p), ("width", c_uint32), ("rest", c_uint32 * 64)
        assert not compile(b'kernel void k() { printf("%.1f", 0.21f); }')
        FE_UPWARD = 0x800
        CDLL("libm.so.6").fesetround(FE_UPWARD)
        assert not heddle.heddle_launch(program, byref(Job(b"k", 1)))""") == "0.2"
