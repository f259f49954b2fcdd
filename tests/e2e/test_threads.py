"""All that runs on several threads. `make test-threads` runs this under ThreadSanitizer.

Guest memory is watched there like any other, in warps of up to four lanes. So no guest here has a
race."""
from pathlib import Path

import pytest

import qpu
from assembly import assemble, convert, shown
from tools import dumped, write_sim

THREADS = ["--threads", 3]
NARROW = [*THREADS, "--set", "lanes=4"]
VORTEX = ["--machine", "vortex-2.3", "--set", "cores=3"]

SUMS = """kernel void test(global uint *sums, global uint *total) {
    local uint shared[16];
    uint me = get_local_id(0), sum = 0;
    for (uint i = 0; i < ROUNDS; i++) {
        shared[me] = i + me;
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += shared[15 - me];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    sums[get_global_id(0)] = sum;
    atomic_add(total, sums[get_global_id(0)]);
    if (!me) printf("group %u\\n", (uint)get_group_id(0)); }"""

# Every warp of every core adds to the word at s0, for long enough that the cores part.
ADD_UP = """wspawn 4, 1f
    1: begin; {address}; li a1, {rounds}; li a2, 1
    2: addi a1, a1, -1; andi a3, a1, 63; bnez a3, 2b; amoadd.w zero, a2, (s0); bnez a1, 2b
    """


@pytest.mark.parametrize("how", [
    "run --engine interpreter", "run --engine native", "check --engine interpreter", "profile",
    "run --machine vortex-2.3 --set cores=2 --engine interpreter"])
def test_host_threads(tools, how):
    result = tools.heddle(*how.split(), *NARROW, "--", tools.build / "tests/api_threads")
    assert "3 test(s) run" in result.stdout


@pytest.mark.parametrize("how, rounds", [
    ("run --engine interpreter", 100), ("run --engine auto", 4000), ("run --engine native", 4000),
    ("check", 30), ("profile", 10), ("run --machine vortex-2.3 --set cores=3", 100)])
def test_work_groups(tools, how, rounds):
    sim = write_sim(SUMS.replace("ROUNDS", str(rounds)),
                    "1024 1 1 16 1 1 <size=4096 noinit> <size=4 fill=0 dump>")
    output = tools.heddle(*how.split(), *NARROW, sim).stdout
    assert dumped(output) == [str(1024 * rounds * (rounds - 1 + 15) // 2 % 2**32)]
    assert {line for line in output.splitlines() if "group" in line} == \
        {f"group {number}" for number in range(64)}


@pytest.mark.parametrize("command", ["run", "check"])
def test_work_groups_that_fault_or_never_end(tools, command):
    launch = "256 1 1 4 1 1 <size=1024 fill=0>"
    start = "kernel void test(volatile global int *a) { a += get_global_id(0); "
    sim = write_sim(start + "while (++*a < 5000); a[1 << 20] = 1; }", launch)
    assert "out-of-bounds write" in tools.heddle(command, *NARROW, sim, status=1).stderr
    sim = write_sim(start + "for (;;) ++*a; }", launch)
    assert "timed out" in tools.heddle(command, *NARROW, "--timeout", .3, sim, status=1).stderr


@pytest.mark.parametrize("command", ["run", "check"])
def test_images(tools, command):
    tools.heddle(command, *THREADS, "--", tools.build / "examples/blur")


@pytest.mark.parametrize("engine", ["interpreter", "auto", "native"])
def test_vortex_cores(tools, engine):
    rounds = 1 << 16
    image = assemble(23, ADD_UP.format(address="lla s0, sum", rounds=rounds) + """
        fence.i; tmc 1; csrr a0, WARP; bnez a0, 3f; csrr a0, CORE; show a0
        3: bar 0x80000001, 3
        csrr a0, 0xf14; bnez a0, 4f; lw a0, 0(s0); show a0; exit
        4: tmc 0
        .balign 64; sum: .word 0""")
    [lines] = shown(tools.heddle("run", *VORTEX, *THREADS, "--engine", engine, image).stdout)
    assert sorted(lines) == [0, 1, 2, 3 * 16 * rounds // 64]


def test_plain_risc_v_exits_on_several_cores_at_once(tools):
    image = assemble(23, "fence; li a0, 1 << 20; 1: addi a0, a0, -1; bnez a0, 1b; li gp, 15; ecall")
    _, report = tools.report(*VORTEX, *THREADS, "--engine", "interpreter", image, status=1)
    assert report["findings"][0]["exit_code"] == 7


@pytest.mark.parametrize("command, rounds", [("run", 1 << 14), ("check", 256), ("profile", 256)])
def test_libvortex(tools, command, rounds):
    image = assemble(23, ADD_UP.format(address="csrr s0, mscratch", rounds=rounds) + "tmc 0")
    result = tools.heddle(command, *VORTEX, *THREADS, "--", tools.build / "tests/vortex_threads",
                          convert(image, ".vxbin"))
    assert result.stdout.startswith(f"{3 * 3 * 16 * rounds // 64}\n")


@pytest.mark.parametrize("engine", ["interpreter", "native"])
def test_qpus(tools, engine):
    result = tools.heddle("run", *THREADS, "--engine", engine, "--",
                          tools.build / "examples/qpu_sgemm", 128, 128, 1024)
    assert result.stdout.endswith("right\n")


@pytest.mark.parametrize("command", ["run", "check", "profile"])
def test_v3d_node(tools, command):
    code = qpu.assemble(tools, "nop; ldunifrf.rf10\nnop; ldunifrf.rf11\nnop; mov tmud, rf11\n"
                        "or tmua, rf10, rf10\n" + qpu.END)
    tools.heddle(command, *THREADS, "--json", "report.json", "--",
                 tools.build / "tests/v3d_threads", code)
    assert Path("report.json").read_text().count('"completed": true') == 300
