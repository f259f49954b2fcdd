"""The ways to VideoCore IV, and that none leads to a real device, for which files stand in."""
import os
import re
import sys
from pathlib import Path

import pytest

from checking import check
from tools import TESTS, arm_program, run, write
from vc4 import END, host_command, results

# Each QPU adds its number, plus one, to the first row.
SUM = ("read mutex | mov vr_setup, vdr_setup_0(3, 16, 1, vdr_h32(1, 0, 0)) | mov vr_addr, ra31 | "
       "read vr_wait | mov r0, vpm_setup(1, 1, h32(0)) | mov vr_setup, r0 | mov vw_setup, r0 | "
       "add r0, vpm, 1 | add vpm, r0, rb31 | mov vw_setup, vdw_setup_0(1, 16, dma_h32(0, 0)) | "
       f"mov vw_addr, ra31 | read vw_wait | mov mutex, 0 | {END}")


@pytest.mark.parametrize("way, qpus",
                         [("mailbox", 12), ("vcsm", 5), ("registers", 20), ("watch", 3)])
def test_ways(tools, way, qpus):
    result, findings = check(tools, *host_command(tools, SUM, range(16), qpus, way))
    assert not findings and "on videocore4" in result.stderr
    assert list(results()[0]) == [lane + qpus * (qpus + 1) // 2 for lane in range(16)]


@pytest.mark.parametrize("triple, options", [
    ("arm-linux-gnueabihf", "-marm"), ("aarch64-linux-gnu", "-g"),
    ("arm-linux-gnueabihf", "-mthumb -D_TIME_BITS=64 -D_FILE_OFFSET_BITS=64")])
def test_arm_programs(tools, triple, options):
    sysroot = arm_program(TESTS / "hosts/pi_host.c", triple, *options.split())
    for way in "vcsm", "registers":
        assert not check(tools, *sysroot, *host_command(tools, SUM, [0] * 16, 4, way, "./host"))[1]
        assert set(results()[0]) == {10}
    assert "heddle sysroot" in tools.heddle("run", "--", "./host", status=2).stderr


@pytest.mark.parametrize("machine, model", [([], "Pi 3"), (["--machine=videocore6"], "Pi 4")])
def test_a_program_of_32_bits_finds_both_gpus(tools, machine, model):
    source = write("p.c", """#include <fcntl.h>
        #include <stdio.h>
        #include <sys/ioctl.h>
        int main(void) {
            char model[64] = "", name[8] = "";
            struct { int numbers[3]; size_t size; char *name; long rest[4]; } version =
                {{0}, 7, name};
            fgets(model, 64, fopen("/proc/device-tree/model", "r"));
            ioctl(open("/dev/dri/renderD128", O_RDWR), _IOWR('d', 0, version), &version);
            printf("%s %s %d", model, name, open("/dev/vcio", O_RDWR) >= 0);
        }""")
    sysroot = arm_program(source, "arm-linux-gnueabihf")
    said = tools.heddle("run", *machine, *sysroot, "--", "./host").stdout
    assert model in said and said.endswith(f" v3d {int(not machine)}")


def python(tools, script, *options, verb="run", **how):
    prologue = """import array, fcntl, mmap, os
def call(*words):
    message = array.array("I", [4 * len(words) + 12, 0, *words, 0])
    fcntl.ioctl(os.open("/dev/vcio", os.O_RDWR), 0xc0086400, message)
    return list(message[1:])
"""
    return tools.heddle(verb, *options, "--", *tools.foreign, sys.executable, "-S", "-c",
                        prologue + script, **how)


def test_messages(tools):
    said = python(tools, "print(call(0x10002, 4, 0, 0, 0x30002, 8, 4, 5, 0, 0x999, 4, 0, 7));"
                         "print(call(0x3000c, 400, 0, 0)[0],"
                         "call(0x3000c, 12, 12, 1 << 30, 0, 4)[4])")
    answered = 1 << 31
    answers = [answered, 0x10002, 4, answered + 4, 0xa02082, 0x30002, 8, answered + 8, 5, 300000000,
               0x999, 4, 0, 7, 0]
    assert said.stdout == f"{answers}\n{answered + 1} 0\n"
    assert "does not support the tag 0x00000999" in said.stderr


def test_wrong_calls(tools):
    said = python(tools, "call(0x3000c, 12, 12, 64, 0, 4); call(0x3000f, 4, 4, 9);"
                         "call(0x30011, 16, 16, 13, 0, 0, 0)", "--allow-no-launch", verb="check",
                  status=1).stderr
    for message in ["9 is the handle of no buffer", "asks for 13 QPUs", "without turning",
                    "1 buffer from the mailbox is never freed"]:
        assert message in said


def test_buffers_of_vcsm_last_while_they_are_open_or_mapped(tools):
    python(tools, """
def allocate():
    words = array.array("I", [200 << 20, 1] + [0] * 14)
    fcntl.ioctl(os.open("/dev/vcsm-cma", os.O_RDWR), 0x80404a5a, words)
    mapping = mmap.mmap(words[12], 4096)
    os.close(words[12])
    return mapping
for _ in range(9):
    allocate().close()
kept = [allocate(), allocate()]
try:
    allocate()
    exit(5)
except OSError as error:
    assert error.errno == 12""")


def test_other_machines_lack_the_mailbox(tools):
    said = python(tools, "call(0x10002, 4, 0, 0)", "--machine=videocore7", status=1).stderr
    assert "give `--machine videocore4`" in said and "FileNotFoundError" in said


@pytest.mark.parametrize("handler, status", [
    ("", -11), ("import faulthandler; faulthandler.enable();", -11),
    ("import ctypes as c; c.CDLL(None).signal(11, c.CDLL(None)._exit);", 11)])
def test_other_faults_stay_the_programs(tools, handler, status):
    if tools.foreign:
        pytest.skip("the sanitizer takes the signal first")
    said = python(tools, 'm = mmap.mmap(os.open("/dev/mem", os.O_RDWR), 4096, offset=0x20c00000);'
                         f"{handler} print(hex(memoryview(m).cast('I')[1]), flush=True);"
                         "import ctypes; ctypes.string_at(8)", status=status)
    assert said.stdout == "0xc1102431\n"


ESCAPES = """#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int count, char **paths) {
    for (int i = 1; i < count; i++) {
        write(open(paths[i], O_RDWR), "x", 1);
        write(creat(paths[i], 0600), "x", 1);
        write(syscall(SYS_openat, AT_FDCWD, paths[i], O_RDWR), "x", 1);
    }
}"""


def beside_stand_ins(script, **how):
    """In namespaces of its own, whose /dev is a folder here."""
    if run("unshare", "-Urm", "true", status=None).returncode:
        pytest.skip("this host allows no user namespaces")
    for name in "mem", "vcio", "vcsm-cma", "null":
        write(f"dev/{name}", "untouched")
    return run("unshare", "-Urm", "sh", "-ec",
               f"mount --bind /dev/null dev/null; mount --rbind dev /dev; {script}", **how)


def touched():
    return [path.name for path in sorted(Path("dev").iterdir()) if path.read_text() != "untouched"]


def test_no_call_or_path_reaches_a_real_node(tools):
    run("gcc", "-w", write("escapes.c", ESCAPES), "-o", "dynamic")
    run("gcc", "-w", "-static", "escapes.c", "-o", "static")
    Path("link").symlink_to("/dev/mem")
    paths = "/dev/mem /dev//mem /dev/../dev/vcio link /proc/self/root/dev/vcsm-cma"
    for machine in "", "--machine=warp32":
        beside_stand_ins(f"{tools.command} run {machine} -- sh -c './dynamic {paths};"
                         f"./static {paths}; env -i ./dynamic {paths};"
                         "cd /dev; $OLDPWD/dynamic mem'")
        assert touched() == []
    beside_stand_ins(f"./static {paths}")
    assert touched() == ["mem", "vcio", "vcsm-cma"]


def test_where_they_cannot_be_hidden_nothing_starts(tools):
    result = beside_stand_ins("echo 0 >/proc/sys/user/max_mnt_namespaces;"
                              f"{tools.command} run -- touch started", status=2)
    assert "cannot hide this computer's /dev/mem" in result.stderr and not Path("started").exists()


def test_no_command_may_open_physical_memory(tools):
    status = beside_stand_ins(f"{tools.command} run -- cat /proc/self/status").stdout
    sets = {name: int(bits, 16) for name, bits in re.findall(r"Cap(\w+):\s*(\w+)", status)}
    assert sets["Bnd"] and [name for name, bits in sets.items() if bits >> 17 & 1] == []


@pytest.mark.parametrize("source, machine", [(TESTS / "hosts/pi_host.c", []),
                                             ("escapes.c", ["--machine=videocore4"])])
def test_a_static_program_is_refused(tools, source, machine):
    write("escapes.c", ESCAPES)
    run("gcc", "-w", "-static", source, "-o", "static")
    assert "linked statically" in tools.heddle("run", *machine, "--", "./static", status=2).stderr


def named(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    return Path(os.environ[variable])


def test_py_videocore(tools):
    """Its test of DMA stores a part of the VPM that it has not written."""
    python = os.environ.get("PY_VIDEOCORE_PYTHON", sys.executable)
    checkout = named("PY_VIDEOCORE")
    result, findings = check(tools, "--", python, "-m", "pytest", "-qp", "no:cacheprovider",
                             checkout / "tests", status=1, env={"PYTHONPATH": str(checkout)})
    assert re.search(r"^\d+ passed", result.stdout, re.M)
    assert [finding["kind"] for finding in findings] == ["uninitialized"]


@pytest.mark.parametrize("length, error", enumerate(
    [.33, .46, .52, .59, .78, .83, .92, .98, 1.0, 1.3, 1.3, 1.4, 1.5, 1.5, 1.5], 8))
def test_gpu_fft_has_its_published_errors(tools, length, error):
    said = tools.heddle("run", "--", named("HELLO_FFT"), length).stdout
    assert float(re.search(r"err = (\S+),", said)[1]) == pytest.approx(error * 1e-6)
