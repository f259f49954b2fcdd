"""Rarer faults on VideoCore IV, its launches through heddle.h, and other names of real nodes."""
import sys

import pytest

import test_vc4_findings as findings
from checking import check
from test_vc4_findings import FILL, FIRST_SKIPS, READ, SECOND_SKIPS, WRITE
from test_vc4_hosts import beside_stand_ins, python, touched
from tools import run, write
from vc4 import END, host_command, store

LOAD = "mov vr_setup, vdr_setup_0(3, 16, 1, vdr_h32(1, 0, 0)) | mov vr_addr, ra31"


@pytest.mark.parametrize("program, kind, message, qpus", [
    ("mov vw_setup, vpm_setup(1, 1, h32(63)) | mov vpm, 1 | mov vpm, 2 | "
     + store(2, 63).replace("mov vw_addr", "!mov vw_addr"), "qpu-hazard", "reaches row 64", 1),
    ("mov vr_setup, vdr_setup_0(3, 16, 1, vdr_v32(1, 50, 0)) | !mov vr_addr, ra31 | read vr_wait",
     "qpu-hazard", "reaches row 65", 1),
    (f"{FILL} | {READ} | {WRITE} | <read vpm> | !mov vpm, 8", "qpu-hazard", "already fetched", 1),
    (f"{READ} | <read vpm> | {LOAD.replace('| ', '| !')} | read vr_wait", "qpu-hazard",
     "already fetched", 1),
    (f"{LOAD} | <read vr_wait> | !{READ} | read vr_wait", "data-race", "that is DMA", 1),
    (f"{SECOND_SKIPS} | {FILL} | srel -, 0 | <srel -, 0> | :1 | {FIRST_SKIPS} | <sacq -, 0> | "
     f"!{READ} | sacq -, 0 | read vpm | :2", "data-race", "vpm[0][0]", 2),
    (f"mov vr_setup, vpm_setup(2, 1, h32(0)) | <read vpm> | !{READ}", "qpu-hazard", "drops", 1),
    (f"{WRITE} | mov r0, 1.0 | !fmul vpm.8bsf, r0, r0", "qpu-hazard", "only whole words", 1),
    (f"add r0, ra31, 2 | <mov r0, ra31> | {LOAD.replace('mov vr_addr, ra31', '!mov vr_addr, r0')} |"
     " read vr_wait", "qpu-hazard", "not aligned", 1),
], ids=["store", "load", "write", "overwrite", "dma", "barrier", "setups", "byte", "misaligned"])
def test_findings(tools, program, kind, message, qpus):
    findings.test_findings(tools, program, kind, message, qpus)


@pytest.mark.parametrize("way, releases, count", [
    ("again-cleared", 2, 1), ("again-cleared", 1, 0), ("mailbox", 2, 0)])
def test_a_semaphore_that_is_left_over_upsets_the_next_job(tools, way, releases, count):
    program = "srel -, 5 | " * releases + f"sacq -, 5 | {END}"
    _, found = check(tools, *host_command(tools, program, [0], way=way))
    assert ["an earlier job" in finding["message"] for finding in found] == [True] * count


@pytest.mark.parametrize("mode", range(3), ids=["run", "check", "profile"])
def test_the_library_launches_on_a_large_buffer(tools, mode):
    """Large buffers lie at the top of memory, and the chip has 30 bits for an address."""
    program = f"mov ra31, unif | read mutex | {FILL} | {store(1)} | mov mutex, 0 | {END}"
    text = program.replace(" | ", "\n").encode()
    assert run(*tools.foreign, sys.executable, "-S", "-c", f"""if 1:
        from ctypes import *
        heddle = CDLL("{tools.build}/lib/libheddle.so")
        class Options(Structure):
            _fields_ = ("names", c_char_p * 2), ("mode", c_int), ("rest", c_int * 64)
        class Job(Structure):
            _fields_ = [("kernel", c_char_p), ("sizes", c_uint32 * 6), ("arguments", c_void_p),
                        ("count", c_size_t), ("rest", c_int * 64)]
        machine, program, buffer, word = c_void_p(), c_void_p(), c_uint32(), c_uint32()
        argument = (c_size_t * 2)(addressof(buffer), 4)
        assert not (
            heddle.heddle_open(byref(Options((b"videocore4",), {mode})), byref(machine))
            or heddle.heddle_allocate(machine, c_size_t(32 << 20), byref(buffer))
            or heddle.heddle_assemble(machine, b"p.qasm", {text}, byref(program))
            or heddle.heddle_launch(program, byref(Job(None, (16 * 20,), addressof(argument), 1)))
            or heddle.heddle_read(machine, buffer, byref(word), c_size_t(4)))
        print(word.value)""").stdout == "7\n"


def test_root_cannot_get_around_the_covers(tools):
    """The shell that starts heddle has the stand-ins too."""
    write("command", "echo >/proc/$1/root/dev/vcio; umount -n /dev/mem; echo >/dev/mem; true")
    beside_stand_ins(f"{tools.command} run -- sh command $$; true")
    assert touched() == []


def test_nodes_work_only_in_dev_and_none_can_be_made(tools):
    """/dev/null stands in for the char_dev that an older program has left."""
    write("char_dev", "")
    write("command", "echo >/dev/null && echo null; echo >char_dev && echo other;"
                     "grep CapBnd /proc/self/status")
    said = beside_stand_ins(f"mount --bind /dev/null char_dev; {tools.command} run -- sh command")
    *opened, _, capabilities = said.stdout.split()
    mknod = 27
    assert opened == ["null"] and not int(capabilities, 16) >> mknod & 1


def test_registers_can_be_read_through_a_read_only_descriptor(tools):
    if tools.foreign:
        pytest.skip("the sanitizer takes the signal first")
    said = python(tools, 'file = os.open("/dev/mem", os.O_RDONLY);'
                         "m = mmap.mmap(file, 4096, prot=mmap.PROT_READ, offset=0x3fc00000);"
                         "print(hex(memoryview(m).cast('I')[0]))")
    assert said.stdout == "0x2443356\n"
