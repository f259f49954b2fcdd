"""Statuses, signals and children of ARM programs, and how `heddle sysroot` treats its input."""
import signal
import struct
import subprocess
from pathlib import Path

import pytest

from mesa_cases import compile_host
from qpu import END, assemble
from tools import TESTS, write


def in_shell(sysroot, script):
    return ["--sysroot", sysroot, "--", "dash", "-c", script]


@pytest.mark.long
def test_children_are_emulated_or_native_as_they_need(tools, sysroot):
    compile_host("arm", [write("arm.c", "int main(int count, char **words) { return count; }")], [],
                 sysroot)
    script = "./arm a b; echo $?; /usr/bin/env ./arm; echo $?; /usr/bin/uname -m; exec ./arm 1 2 3"
    assert tools.heddle("run", *in_shell(sysroot, script), status=4).stdout.split() == [
        "3", "1", "x86_64"]


@pytest.mark.long
def test_signals_pass_both_ways(tools, sysroot):
    tools.heddle("run", *in_shell(sysroot, "kill -TERM $$"), status=-signal.SIGTERM)
    script = "trap 'exit 9' USR1; echo ready; while :; do :; done"
    with subprocess.Popen([tools.command, "run", *in_shell(sysroot, script)],
                          stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"ready\n"
        process.send_signal(signal.SIGUSR1)
        assert process.wait(60) == 9


@pytest.mark.long
def test_threads_share_the_device(tools, sysroot):
    host = compile_host("threads", [TESTS / "hosts/v3d_threads.c"], ["-D_GNU_SOURCE"], sysroot)
    code = assemble(tools, "nop; ldunifrf.rf10\nnop; ldunifrf.rf11\nnop; mov tmud, rf11\n"
                    "or tmua, rf10, rf10\n" + END)
    _, report = tools.report("--sysroot", sysroot, "--", host, code)
    assert [launch["completed"] for launch in report["launches"]] == 300 * [True]


@pytest.mark.long
def test_the_board_is_the_machines(tools, sysroot):
    script = "read -r model </proc/device-tree/model; echo $model /dev/dri/by-path/*-card"
    output = tools.heddle("run", "--machine", "videocore7", *in_shell(sysroot, script)).stdout
    assert output.startswith("Raspberry Pi 5") and "1002000000.v3d-card" in output


@pytest.mark.parametrize("machine, options, words", [
    (183, [], "is an ARM program; make a folder of its libraries with `heddle sysroot DIR`"),
    (40, [], "is an ARM program of 32 bits"),
    (183, ["--sysroot", "."], "is no sysroot, as it has neither"),
    (183, ["--sysroot", ".", "--machine", "warp32"], "warp32 has no driver for ARM programs")])
def test_what_cannot_run_is_refused(tools, machine, options, words):
    Path("arm").write_bytes(struct.pack("<16sHH44x", b"\x7fELF", 2, machine))
    Path("arm").chmod(0o755)
    assert words in tools.heddle("run", *options, "--", "./arm", status=2).stderr


def test_a_sysroot_spares_a_folder_with_files(tools):
    write("mine/notes", "text")
    assert "is no sysroot of heddle's" in tools.heddle("sysroot", "mine", status=2).stderr
    assert "expected arm64 or armhf" in tools.heddle("sysroot", "--arch=x", "new", status=2).stderr
    assert sorted(map(str, Path().rglob("*"))) == ["mine", "mine/notes"]


def test_a_mirror_without_debians_signature_is_refused(tools):
    for suite in "trixie", "trixie-backports":
        write(f"mirror/dists/{suite}/Release", f"Suite: {suite}\nArchitectures: arm64\n")
    result = tools.heddle("sysroot", "--mirror", f"file:{Path.cwd()}/mirror", "pi", status=2,
                          env={"LC_ALL": "C"})
    assert "is not signed" in result.stderr and not Path("pi/usr").exists()


@pytest.mark.long
def test_an_unknown_package_loses_nothing(tools, sysroot):
    result = tools.heddle("sysroot", sysroot, "no-such-package", status=2)
    assert "no-such-package" in result.stderr and (sysroot / "usr/bin/dash").exists()
