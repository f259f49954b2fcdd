"""The verdicts of `heddle check` on OpenCL kernels."""
import itertools
import os
import random
import re
from pathlib import Path

import numpy
import pytest

from checking import cases_in, check, kinds, marked, verdicts
from random_kernel import RandomKernel
from tools import HAS_OCLGRIND, TESTS, run, write, write_sim

CASES = TESTS / "check"
MACHINES = [["--machine", "warp32"], ["--set", "lanes=7", "--threads", 1],
            ["--machine", "vortex-2.3", "--set", "warps=16", "--set", "lanes=16"],
            ["--machine", "warp32", "--engine", "native"]]
OCLGRIND = ["oclgrind-kernel", "--data-races", "--num-threads", 1]


@pytest.mark.parametrize("sim", sorted(CASES.glob("samples/*.sim")), ids=lambda path: path.stem)
def test_sample(tools, sim, full):
    expected = marked(sim.with_suffix(".cl").read_text())
    for machine in MACHINES if full else [[], MACHINES[2]]:
        assert verdicts(check(tools, *machine, sim)[1]) == expected


@pytest.mark.parametrize("name", ["bounds", "undefined", "races", "barriers", "opencl_3",
                                  "ordering", "results", "sub_groups"])
def test_cases(tools, name, full):
    cases = list(cases_in(CASES / f"{name}.cl"))
    source = write(f"{name}.cl", (CASES / f"{name}.cl").read_text())
    assert len(cases) == source.read_text().count("kernel void")
    options = ["--build-options=-cl-std=CL3.0"] * (name == "opencl_3")
    for machine in MACHINES[:2] + MACHINES[3:] * full:
        for kernel, launch, expected in cases:
            sim = write("k.sim", f"{name}.cl\n{kernel}\n{launch}\n")
            assert verdicts(check(tools, *machine, *options, sim)[1]) == expected, kernel


def test_random_kernel_is_clean(tools, seed, full):
    if seed % 8 and not full:
        pytest.skip("only with --full")
    kernel = RandomKernel(seed)
    command = tools.kernel_command(kernel.source, kernel.output_bytes, kernel.grid, kernel.group,
                                   "-w")
    result, findings = check(tools, "--", *command, stdin=kernel.input, binary=True)
    assert not findings
    assert result.stdout == run(*tools.under(), *command, stdin=kernel.input, binary=True).stdout


def guarded_kernels():
    return re.findall(r"kernel void .*?\n}\n", (CASES / "guarded.cl").read_text(), re.DOTALL)


def mutants_of(kernel):
    for match in re.finditer(r"barrier\(\w+\);|IN_BOUNDS\(", kernel):
        kind, new = ("data-race", "") if "barrier" in match[0] else ("out-of-bounds", "ALWAYS(")
        yield kind, kernel[:match.start()] + new + kernel[match.end():]


@pytest.mark.skipif(not HAS_OCLGRIND, reason="Oclgrind is not installed")
@pytest.mark.parametrize("kernel", guarded_kernels(), ids=lambda text: re.split(r"\W", text)[2])
def test_removing_a_barrier_or_a_bound_is_found(tools, kernel, full):
    """Oclgrind confirms that what was removed is needed."""
    rng = random.Random(kernel)
    group = rng.choice([8, 32, 128])
    n = group * rng.randint(1, 3) + rng.randint(1, group - 3)
    mutants = list(mutants_of(kernel))
    for kind, text in [(None, kernel), *(mutants if full else rng.sample(mutants, 3))]:
        sim = write_sim(
            f"#define GROUP {group}\n#define IN_BOUNDS(test) (test)\n#define ALWAYS(test) 1\n" +
            re.sub(r"void \w+", "void test", text),
            f"{n + -n % group} 1 1\n{group} 1 1\n<size={4 * n} range=1:1:{n}>\n"
            f"<size={4 * n} noinit>\n<size=4>\n{n}")
        findings = check(tools, "--set", f"lanes={rng.choice([4, 32])}", sim)[1]
        assert kinds(findings) == {kind} - {None}
        assert bool(run(*OCLGRIND, "--build-options", "-cl-opt-disable", sim).stderr) == bool(kind)


SCRIPTED = """kernel void test(global const int4 *script, global const int *fences, int steps,
                             global uchar *memory)
{
    local uint shared[4];
    if (get_local_id(0) == 0)
        vstore4((uint4)(0), 0, shared);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 0; step < steps; step++) {
        int4 a = script[step * get_global_size(0) + get_global_id(0)];
#define ACT(space, bytes)                                                      \\
        if (a.x == 1 && a.z == 4) (void)*(volatile space uint *)(bytes + a.y); \\
        if (a.x == 2 && a.z == 4) *(space uint *)(bytes + a.y) = a.w * 0x01010101; \\
        if (a.x == 3) atomic_or((space uint *)(bytes + a.y), 0);               \\
        if (BYTES && a.x == 1 && a.z == 1) (void)*(volatile space uchar *)(bytes + a.y); \\
        if (BYTES && a.x == 2 && a.z == 1) (bytes)[a.y] = a.w;
        if (a.y < 16) { ACT(global, memory) } else { ACT(local, (local uchar *)shared - 16) }
        if (fences[step])
            barrier(fences[step]);
    }
}"""
READ, WRITE, ATOMIC = 1, 2, 3


def races(a, b, group, fences):
    """By the memory model. An access is its step, work-item, deed, address, size and value."""
    if a[1] == b[1] or a[3] >= b[3] + b[4] or b[3] >= a[3] + a[4] or a[2] == b[2] != WRITE:
        return False
    is_local = a[3] >= 16
    if a[1] // group != b[1] // group:
        return not is_local
    between = fences[min(a[0], b[0]):max(a[0], b[0])]
    return not any(flags & (1 if is_local else 2) for flags in between)


@pytest.mark.parametrize("sizes", [[4], [1, 4]], ids=["words", "bytes"])
def test_races_agree_with_the_memory_model(tools, sizes, full):
    """Scripts are packed with accesses that do not race, and half of them get one that does."""
    for seed in range(600 if full else 24):
        rng = random.Random(seed)
        group, steps = rng.choice([2, 5, 12]), rng.randint(2, 8)
        items, fences = group * rng.randint(1, 3), rng.choices([0, 1, 2, 3, 3], k=steps)
        places = list(itertools.product(range(steps), range(items)))
        script, has_race = [], False
        for value, place in enumerate(rng.sample(places, len(places)), 1):
            deed = rng.choice([READ, READ, WRITE, ATOMIC])
            size = 4 if deed == ATOMIC else rng.choice(sizes)
            address = rng.choice([0, 4, 16, 20]) + rng.randrange(0, 4, size)
            access = (*place, deed, address, size, value)
            rivals = sum(races(access, other, group, fences) for other in script)
            is_due = seed % 2 and not has_race and rivals == 1 and value > len(places) // 3
            if value < 256 and (is_due or not rivals):
                script.append(access)
                has_race |= bool(rivals)
        table = numpy.zeros((steps, items, 4), int)
        for step, item, *rest in script:
            table[step, item] = rest
        sim = write_sim(f"#define BYTES {len(sizes) - 1}\n{SCRIPTED}",
                        f"{items} 1 1 {group} 1 1 <size={4 * table.size}> "
                        f"{' '.join(map(str, table.flat))} <size={4 * steps}> "
                        f"{' '.join(map(str, fences))} <size=4> {steps} <size=16 fill=0>")
        findings = check(tools, "--set", "lanes=4", sim)[1]
        assert kinds(findings) == ({"data-race"} if has_race else set()), seed


# These need OpenCL C 2.0, or give an empty struct as an argument.
NOT_RUN = {"misc/global_variables", "misc/non_uniform_work_groups", "misc/lvalue_loads"}
OCLGRIND_WORDS = {"data race": "data-race", "divergence": "barrier-divergence",
                  "not aligned": "misaligned", "-only buffer": "read-only", "event": "async-copy",
                  "Uninitialized": "uninitialized", "": "out-of-bounds"}


@pytest.mark.skipif("OCLGRIND_SOURCE" not in os.environ, reason="OCLGRIND_SOURCE names no checkout")
def test_oclgrinds_own_tests(tools):
    """Where Oclgrind goes on to report what follows from a bug, only its first error counts."""
    folder = Path(os.environ["OCLGRIND_SOURCE"]) / "tests/kernels"
    references = [path for path in folder.glob("*/*.ref")
                  if f"{path.parent.name}/{path.stem}" not in NOT_RUN]
    assert len(references) > 80
    for reference in references:
        errors = re.findall(r"^ERROR (.*)", reference.read_text(), re.MULTILINE)
        expected = [next(kind for word, kind in OCLGRIND_WORDS.items() if word in error)
                    for error in errors]
        findings = check(tools, "--machine", "warp32", reference.with_suffix(".sim"))[1]
        assert [finding["kind"] for finding in findings][:1] == expected[:1], reference
