"""Each kernel in tests/kernels prints what Oclgrind prints. Its first line is its launch."""
import pytest

from tools import HAS_OCLGRIND, HOST_ISAS, TESTS, dumped, run, write_sim


@pytest.mark.skipif(not HAS_OCLGRIND, reason="Oclgrind is not installed")
@pytest.mark.parametrize("path", sorted((TESTS / "kernels").glob("*.cl")), ids=lambda p: p.stem)
def test_agrees_with_oclgrind(tools, path):
    source = path.read_text()
    sim = write_sim(source, source.splitlines()[0].removeprefix("//").replace("  ", "\n"))
    expected = run("oclgrind-kernel", "--build-options", "-cl-opt-disable", sim)
    assert expected.stdout.strip() and not expected.stderr
    for lanes in 1, 5, 16, 32, 64:
        for isa in HOST_ISAS:
            result = tools.heddle("run", "--set", f"lanes={lanes}", sim, env={"HEDDLE_ISA": isa})
            assert result.stdout.lower() == expected.stdout.lower(), f"{lanes=}, {isa=}"


def test_printf_goes_lane_by_lane(tools):
    sim = write_sim('kernel void test() { if (get_local_id(0) % 3) printf("%d ", '
                    "(int)get_local_id(0)); }", "7 1 1 7 1 1")
    assert tools.heddle("run", sim).stdout == "1 2 4 5 "


def test_division_by_zero_is_no_fault(tools):
    sim = write_sim("kernel void test(global int *n) { n[3] = n[0] / n[1] + n[0] % n[2]; *n = 1; }",
                    "1 1 1 1 1 1 <size=16 dump> -2147483648 0 -1 0")
    assert dumped(tools.heddle("run", sim).stdout)[0] == "1"


def test_optimizer_does_not_assume_a_divisor_is_not_zero(tools):
    sim = write_sim("""int divide(int a, int b) { return a / b; }
        kernel void test(global int *n) {
            if (divide(n[0], 0) > 3) n[2] = 1;
            n[3] = n[0] / n[1];
            n[0] = n[1] ? 5 : 6;
        }""", "1 1 1 1 1 1 <size=16 dump> 9 0 0 0")
    assert dumped(tools.heddle("run", sim).stdout)[0] == "6"


def test_vectorize_pragma_is_ignored(tools):
    sim = write_sim("""kernel void test(global int *n) {
            int sum = 0, count = n[9];
            _Pragma("clang loop vectorize_width(4)") for (int i = 0; i < count; i++) sum += n[i];
            *n = sum;
        }""", "1 1 1 1 1 1 <size=40 range=0:1:9 dump>")
    assert dumped(tools.heddle("run", sim).stdout)[0] == "36"


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("group", [64, 32])
def test_a_warp_can_wait_for_a_later_one(tools, threads, group):
    """In its own group, and in another that the machine holds at the same time."""
    sim = write_sim("""kernel void test(volatile global int *flag) {
        if (get_global_id(0) == 63) flag[0] = 7;
        if (get_global_id(0) == 0) { while (!flag[0]); flag[1] = flag[0]; }
    }""", f"64 1 1 {group} 1 1 <size=8 fill=0 dump>")
    result = tools.heddle("run", "--threads", threads, "--timeout", 60, sim)
    assert dumped(result.stdout) == ["7", "7"]


@pytest.mark.parametrize("machine", ["warp32", "vortex-2.3"])
def test_a_loop_with_two_entries_of_which_one_jumps_to_itself(tools, machine):
    command = tools.kernel_command("""kernel void test(global uint *in, global uint *out) {
            uint id = get_global_id(0), n = 0, sum = 0;
            if (id & 1) goto inner;
        outer:
            sum += 20;
        inner:
            sum += id;
            if (++n % 4) goto inner;
            if (n < 12) goto outer;
            out[id] = sum;
        }""", 16, (4, 1), (4, 1), "-cl-opt-disable")
    output = run(*tools.under("--machine", machine, "--timeout", 20), *command, binary=True).stdout
    assert list(output[::4]) == [60, 52, 84, 76]
