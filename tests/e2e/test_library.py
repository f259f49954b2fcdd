"""libheddle as a file. tests/library has the tests of its functions."""
import re
import sys
from pathlib import Path

from tools import TESTS, run


def test_library_exports_its_header_and_no_more(tools):
    header = (TESTS.parent / "include/heddle.h").read_text()
    header = re.sub(r"/\*.*?\*/", "", header, flags=re.S)
    exports = run("nm", "-D", "--defined-only", "-j", tools.build / "lib/libheddle.so").stdout
    assert set(exports.split()) == set(re.findall(r"(\w+)\(", header))


def test_library_outlasts_a_change_of_folder(tools):
    script = """if 1:
        import ctypes, os
        heddle = ctypes.CDLL("./lib/libheddle.so")
        machine, program = ctypes.c_void_p(), ctypes.c_void_p()
        os.chdir("/")
        assert not heddle.heddle_open(None, ctypes.byref(machine))
        assert not heddle.heddle_compile(machine, b"k.cl", b"", None, ctypes.byref(program))"""
    Path("lib").symlink_to(tools.build / "lib")
    run(*tools.foreign, sys.executable, "-S", "-c", script)
