"""Vortex 3.0 and RV64: kernels under a host of vortex2.h, and programs by themselves."""
import random
import re
import struct
from pathlib import Path

import pytest

from assembly import CLANG
from tools import LLVM, run, write

both_widths = pytest.mark.parametrize("xlen", [32, 64])

KERNELS = """#include <vx_spawn2.h>
#define DATA ((uint32_t *)(uintptr_t)*address)
#define ID (blockIdx.x * blockDim.x + threadIdx.x)
static __thread uint32_t tag = 7;

__kernel void odd(uint64_t *address)
{
    for (uint32_t i = 0; i < ID % 3; i++)
        DATA[ID] += tag + (uint32_t)((uint64_t)ID << 31 >> 32);
}

__kernel void reverse(uint64_t *address)
{
    uint32_t *part = __local_mem(), own = DATA[ID];
    part[threadIdx.x] = own;
    int phase = vx_barrier_arrive(get_local_group_id(), get_num_sub_groups());
#ifndef HASTY
    vx_barrier_wait(get_local_group_id(), phase);
#endif
    DATA[ID] = part[blockDim.x - 1 - threadIdx.x];
}

__kernel void count(uint64_t *address)
{
    __atomic_fetch_add(DATA, 1, __ATOMIC_RELAXED);
}

__kernel void where(uint64_t *address)
{
    if (threadIdx.x == 0)
        DATA[blockIdx.x] = vx_core_id();
}

__kernel void clash(uint64_t *address)
{
    if (threadIdx.x == 0)
        DATA[0] = blockIdx.x;
}

/* Words 5 to 12, of a tensor that has only 11. */
__kernel void copy(uint64_t *address)
{
    uint32_t *tile = __local_mem(), lane = threadIdx.x;
    size_t first = lane == 0 ? (size_t)tile : lane == 2 ? 5 : 0;
    vx_barrier_expect_tx(0, 1);
    __asm__ volatile(".insn r 0x0b, 0, 3, x0, %0, x0" : : "r"(first) : "memory");
    vx_barrier(0, 1);
    DATA[32 + lane] = tile[lane];
    DATA[36 + lane] = tile[4 + lane];
}"""


def compile_kernels(tools, xlen=32, *options):
    tools.heddle("cc", "--machine", "vortex-3.0", "--set", f"xlen={xlen}", *options,
                 write("k.c", KERNELS), "-o", "k.vxbin")


def launch(tools, verb, *arguments, xlen=32, sets=(), **how):
    options = [word for key in (f"xlen={xlen}", *sets) for word in ("--set", key)]
    return tools.heddle(verb, "--machine", "vortex-3.0", *options, "--",
                        tools.build / "tests/vortex_grid", "k.vxbin", *arguments, **how)


def words(result):
    return [int(word) for word in result.stdout.splitlines()[0].split()]


@both_widths
@pytest.mark.parametrize("verb, sets", [("run", ["cores=3"]), ("check", ["lanes=8"]),
                                        ("profile", ["cores=2", "warps=8"])])
def test_kernels_of_a_grid(tools, xlen, verb, sets):
    compile_kernels(tools, xlen)
    assert words(launch(tools, verb, "odd", 6, 10, xlen=xlen, sets=sets)) == [
        i + (i < 60) * (i % 3) * (7 + i // 2) for i in range(64)]
    assert words(launch(tools, verb, "reverse", 8, 8, xlen=xlen, sets=sets)) == [
        i ^ 7 for i in range(64)]
    assert words(launch(tools, verb, "count", 9, 5, xlen=xlen, sets=sets))[0] == 45


@both_widths
def test_check_knows_phases_and_blocks(tools, xlen):
    compile_kernels(tools, xlen, "-DHASTY")
    for arguments in ("reverse", 1, 8), ("clash", 2, 16):
        assert "[data-race" in launch(tools, "check", *arguments, xlen=xlen, status=1).stderr


def test_copy_unit_fills_what_lies_outside_the_tensor(tools):
    compile_kernels(tools)
    descriptor = {0: "data", 2: 11, 11: 1 | 2 << 3, 17: 8, 20: 99}
    registers = [f"{0x100 + word}={value}" for word, value in descriptor.items()]
    assert words(launch(tools, "check", "copy", 1, 4, *registers))[32:40] == [
        5, 6, 7, 8, 9, 10, 99, 99]


@pytest.mark.parametrize("threads, cores", [(16, "012330123"), (4, "01230123012301233")])
def test_a_profile_deals_the_first_blocks_as_the_rtl_does(tools, threads, cores):
    compile_kernels(tools)
    dealt = words(launch(tools, "profile", "where", 40, threads, sets=["cores=4"]))
    assert "".join(map(str, dealt)).startswith(cores)


def test_what_a_host_gets_wrong(tools):
    compile_kernels(tools)
    assert "vx_module_get_kernel" in launch(tools, "run", "absent", 1, 1, status=3).stdout
    assert "--set xlen=32" in launch(tools, "run", "odd", 1, 1, xlen=64, status=3).stderr
    assert "graphics" in launch(tools, "run", "odd", 1, 1, "0x60=1", status=None).stderr


def test_counters_of_a_class(tools):
    """Each of 64 threads stores and loads one word of local memory. The L2 writes back."""
    compile_kernels(tools)
    lines = {number: launch(tools, "profile", "reverse", 8, 8, sets=["l2_size=1M"],
                            env={"VORTEX_PROFILING": str(number)}).stdout
             for number in (1, 5, 6, 7)}
    assert "simt_util=4.0 (100%)" in lines[1] and "l3cache: disabled" in lines[6]
    assert "lmem: reqs=128, bank_stalls=0" in lines[7]
    misses = re.search(r"miss_r=(\d+) .* miss_w=(\d+)", lines[5])
    reads = int(re.search(r"\(r=(\d+), w=0\)", lines[7])[1])
    assert 5 <= reads <= int(misses[1]) + int(misses[2])


PROGRAM = """#include <stdio.h>
#include <vx_spawn.h>
static unsigned long long sums[8];
static double roots[8];
static void task(int id, void *argument)
{
    for (unsigned long long n = 0x123456789abcdefULL + id; n % 7 != id % 5; n = n / 3 + 1)
        sums[id] += n * n ^ n >> 33;
    roots[id] = __builtin_sqrt((double)sums[id]);
}
int main(void)
{
    vx_spawn_tasks(8, task, NULL);
    for (int i = 0; i < 8; i++)
        printf("%llx %llx\\n", sums[i], (unsigned long long)roots[i]);
}"""


@pytest.mark.parametrize("machine, xlen", [("vortex-2.3", 64), ("vortex-3.0", 32),
                                           ("vortex-3.0", 64)])
def test_a_program_prints_what_it_does_on_the_host(tools, machine, xlen):
    write("vx_spawn.h", "#define vx_spawn_tasks(n, f, a) for (int t = 0; t < n; t++) f(t, a)\n")
    run(f"clang-{LLVM}", "-I.", write("p.c", PROGRAM), "-lm", "-o", "host")
    tools.heddle("cc", "--machine", machine, "--set", f"xlen={xlen}", "p.c", "-o", "p.elf")
    for verb in "run", "check":
        assert tools.heddle(verb, "p.elf").stdout.replace("#0: ", "") == run("./host").stdout


def assemble(text, xlen=32, extensions="imafd"):
    run(*CLANG, f"--target=riscv{xlen}", f"-march=rv{xlen}{extensions}",
        "-mabi=" + ("lp64" if xlen == 64 else "ilp32"), "-Wl,-N,-Ttext=0x80000000",
        write("k.s", f".globl _start\n_start: {text}\n"), "-o", "k.elf")
    return Path("k.elf")


WSYNC, STOP = ".insn r 0x0b, 7, 0, x0, x0, x0", ".insn r 0x0b, 0, 0, x0, x0, x0"


@both_widths
def test_compressed_instructions_are_those_that_llvm_compresses(tools, xlen):
    rng = random.Random(xlen)
    forms = ["addi {a}, {a}, {s}", "addi {a}, sp, {w}", "addi sp, sp, {q}", "addi {a}, zero, {s}",
             "lw {a}, {w}({b})", "sw {a}, {w}({b})", "lw {a}, {w}(sp)", "sw {a}, {w}(sp)",
             "fld f{a}, {d}({b})", "fsd f{a}, {d}(sp)", "andi {a}, {a}, {s}", "slli {a}, {a}, {u}",
             "srli {a}, {a}, {u}", "srai {a}, {a}, {u}", "sub {a}, {a}, {b}", "xor {a}, {a}, {b}",
             "or {a}, {a}, {b}", "and {a}, {a}, {b}", "add {a}, {a}, {b}", "lui {a}, {u}"]
    forms += ["flw f{a}, {w}({b})", "fsw f{a}, {w}(sp)"] if xlen == 32 else [
        "ld {a}, {d}({b})", "sd {a}, {d}(sp)", "addiw {a}, {a}, {s}", "subw {a}, {a}, {b}"]
    text = "\n".join(rng.choice(forms).format(
        a=f"a{rng.randrange(3)}", b=f"a{rng.randrange(3, 6)}", s=rng.randrange(-32, 32) or 1,
        w=4 * rng.randrange(1, 32), d=8 * rng.randrange(32), q=16 * (rng.randrange(-32, 32) or 1),
        u=rng.randrange(1, 32)) for _ in range(600))

    def listing(extensions):
        elf = assemble(f"{WSYNC}\n{text}\n{STOP}", xlen, extensions)
        return re.findall(r"^\w+: +(\w+) +(.*)", tools.heddle("dis", elf).stdout, re.M)
    short, full = listing("imafdc"), listing("imafd")
    assert [text for _, text in short] == [text for _, text in full]
    assert sum(len(code) == 4 for code, _ in short) == 600


@pytest.mark.parametrize("text, message", [
    ("li t0, 1 << 31; csrw satp, t0", "virtual memory"),
    (".insn r 0x2b, 1, 0, a0, a0, a0", "graphics"),
    ("li t0, 15; .insn r 0x0b, 0, 0, x0, t0, x0; csrr t0, 0xcc0; beqz t0, _start", "disagree"),
    ("nop", "no code")])
def test_what_stops_a_program(tools, text, message):
    assert message in tools.heddle("run", assemble(f"{WSYNC}; {text}"), status=1).stderr


@pytest.mark.parametrize("engine", ["interpreter", "native"])
def test_arithmetic_of_64_bits_on_each_tier(tools, engine):
    value = 0x123456789abcdef
    for count in range(50, 0, -1):
        value = (value * 0x5851f42d4c957f2d + count ^ value >> 33) % 2**64
    elf = assemble(f"""{WSYNC}; li a0, 0x123456789abcdef; li a1, 0x5851f42d4c957f2d; li a2, 50
        1: srli a3, a0, 33; mul a0, a0, a1; add a0, a0, a2; xor a0, a0, a3; addiw a2, a2, -1
        bnez a2, 1b; li a1, {value}; sub a0, a0, a1; snez a0, a0; addi a0, a0, 40
        li t0, 0x8348; sw a0, 0(t0); {STOP}""", 64)
    assert re.search(r"\b40\b", tools.heddle("run", "--engine", engine, elf, status=1).stderr)


def test_tensor_unit_adds_a_product(tools):
    """With A all 2 and B all 3, each element of C gains 6 for each of a tile's 8 halves."""
    fill = "".join(f"fmv.w.x f{first + i}, {value};" for first, count, value in [
        (0, 8, "a0"), (10, 8, "a1"), (28, 4, "a2")] for i in range(count))
    one, sum_ = (struct.unpack("<I", struct.pack("<f", value))[0] for value in (1, 49))
    tests = "".join(f"fmv.x.w t0, f{i}; xor t0, t0, a3; or a4, a4, t0;" for i in range(8))
    elf = assemble(f"""{WSYNC}; li t0, 15; .insn r 0x0b, 0, 0, x0, t0, x0
        li a0, {one}; li a1, 0x40004000; li a2, 0x42004200; li a3, {sum_}; li a4, 0; {fill}
        .insn r 0x0b, 0, 2, x0, x2, x0; {tests}
        snez a4, a4; addi a4, a4, 40; li t0, 0x8348; sw a4, 0(t0); {STOP}""")
    assert re.search(r"\b40\b", tools.heddle("run", elf, status=1).stderr)
