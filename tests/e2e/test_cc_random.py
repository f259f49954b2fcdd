"""Random kernels, compiled for Vortex as plain C with their calls kept, agree with the host."""
import random
import struct

import pytest

from checking import check
from random_kernel import RandomKernel
from test_cc import PROGRAMS, build, execute, printed
from test_random_kernels import as_plain_c
from tools import write


def test_agrees_with_the_host(tools, seed, full):
    if seed >= 12 and not full:
        pytest.skip("only with --full")
    kernel, rng = RandomKernel(seed), random.Random(seed)
    total = 0
    for word in as_plain_c(kernel):
        total = (total * 31 + int(word)) % 2**32
    (width, height), (across, down) = kernel.group, kernel.grid
    inputs = ",".join(f"{word}u" for word, in struct.iter_unpack("<I", kernel.input))
    source = kernel.source.replace("static uint", "static __attribute__((noinline)) uint")
    write("a.c", '#include "random_kernel.h"\n' + source.replace("(long)", "(int64_t)"))
    for machine in ["vortex-1.x", "vortex-2.3"]:
        build(tools, machine, "a.c", "-w", rng.choice(["-O2", "-O2", "-O0"]), "-I", PROGRAMS,
              f"-DINPUT={inputs}", f"-DOUTPUT_WORDS={kernel.output_bytes // 4}",
              f"-DBLOCK={width},{height}", f"-DGRID={across // width},{down // height}")
        if machine == "vortex-1.x" and "the stack grows" in execute(
                tools, status=None, lanes=4, warps=-(-width * height // 4)).stderr:
            continue  # some need more than its 1 KiB
        for lanes in [4, 32]:
            result = execute(tools, lanes=lanes, warps=-(-width * height // lanes))
            assert printed(result) == [str(total)]
        assert not check(tools, "--set", "lanes=8", "--set", f"warps={-(-width * height // 8)}",
                         "a.elf")[1]
