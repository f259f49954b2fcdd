"""The divergence analysis on the OpenCL kernels of Rodinia, Parboil and PolyBench.

Variables of those names, in capitals, name the checkouts. With -s, each test prints its figures."""
import os
import random
import re
from collections import Counter
from pathlib import Path

import pytest

from tools import LLVM, run, write
from uniformity import llvm_missed_a_join, verdicts

# What the host programs define, by a part of the path.
MACROS = {
    "b+tree": "DEFAULT_ORDER=256 DEFAULT_ORDER_2=256",
    "hotspot/": "BLOCK_SIZE=16", "lud/": "BLOCK_SIZE=16", "nw/": "BLOCK_SIZE=16",
    "mri-gridding/src/opencl_semiopti":
        "CUTOFF_VAL=2.5f CUTOFF2_VAL=6.25f CEIL_CUTOFF_VAL=3 ONE_OVER_CUTOFF2_VAL=0.16f "
        "GRIDSIZE_VAL1=32 GRIDSIZE_VAL2=32 GRIDSIZE_VAL3=32 SIZE_XY_VAL=1024 "
        "DYN_LOCAL_MEM_SIZE=1092",
    "sgemm/src/opencl_mxpa": "TILE_N=16 TILE_TB_HEIGHT=8 TILE_M=128",
}
# These use images, or are not valid OpenCL C where a size_t has 64 bits.
LEFT_OUT = ["_tex", "fft/src/opencl_nvidia", "histo/src/opencl_mxpa/histo_final",
            "mri-gridding/src/opencl_semiopti/sort"]

AMDGCN_LIBCLC = Path("/usr/lib/clc/gfx900-amdgcn-mesa-mesa3d.bc")
AMDGCN = [f"clang-{LLVM}", "--target=amdgcn-mesa-mesa3d", "-mcpu=gfx900", "-nogpulib", "-O2", "-w",
          "-gline-tables-only", "-S", "-emit-llvm", "-o", "-", "-Xclang", "-mlink-builtin-bitcode",
          "-Xclang", AMDGCN_LIBCLC]


@pytest.fixture(params=["RODINIA", "PARBOIL", "POLYBENCH"])
def files(request, tools):
    """Each is preprocessed, so that it needs no options."""
    if request.param not in os.environ:
        pytest.skip(f"{request.param} names no checkout")
    root, found = Path(os.environ[request.param]), {}
    for path in sorted(root.rglob("*.cl")):
        name = str(path.relative_to(root))
        macros = " ".join(text for part, text in MACROS.items() if part in name).split()
        if not any(part in name for part in LEFT_OUT):
            text = run(f"clang-{LLVM}", "-E", "-w", "--target=nvptx", "-cl-std=CL1.2",
                       "-cl-no-stdinc", "-U__NVPTX__", *[f"-D{macro}" for macro in macros],
                       "-I", path.parents[1], path).stdout
            found[name] = write(name.replace("/", "-"), re.sub(r"(?m)^# \d+ .*$", "", text))
    assert found
    return found


def test_as_precise_as_llvm_on_the_same_instructions(tools, files):
    figures = Counter(files=len(files))
    for name, path in files.items():
        for kernel, llvm, ours, theirs in verdicts(tools, path):
            disputed = {key for key in ours - theirs if key.startswith("br ")}
            assert not disputed or llvm_missed_a_join(llvm, theirs, ours - theirs), \
                f"{name}, {kernel}: {disputed}"
            gained = theirs - ours
            figures.update(kernels=1, branches=llvm.count("  br i1 "), disputed=len(disputed),
                           divergent_for_llvm=sum(key.startswith("br ") for key in theirs),
                           uniform_only_for_us=sum(key.startswith("br ") for key in gained),
                           values_uniform_only_for_us=sum(key.startswith("%") for key in gained))
    print(dict(figures))


def lines_for_amdgcn(path):
    """By kernel and line: whether LLVM, from source to verdict, finds a divergent branch."""
    llvm = run(*AMDGCN, path).stdout
    places = {number: int(line) for number, line
              in re.findall(r"^!(\d+) = (?:distinct )?!DILocation\(line: (\d+)", llvm, re.M)}
    report = run(f"opt-{LLVM}", "-passes=print<uniformity>", "-disable-output",
                 stdin=llvm.encode()).stderr
    found = {}
    for kernel, text in re.findall(r"function '(\w+)':\n(.*?)(?=^UniformityInfo|\Z)", report,
                                   re.M | re.S):
        body = re.search(rf"^define [^\n]*@{kernel}\(.*?^}}", llvm, re.M | re.S)[0]
        # The report numbers metadata in its own way, so a branch is known by its operands.
        divergent = set(re.findall(r"DIVERGENT: +(br i1 \S+ label \S+ label [^,\s]+)", text))
        for branch, number in re.findall(r"(br i1 \S+ label \S+ label \S+), !dbg !(\d+)", body):
            key = kernel, places[number]
            found[key] = found.get(key, False) or branch in divergent
    return found


@pytest.mark.skipif(not AMDGCN_LIBCLC.exists(), reason=f"needs the package libclc-{LLVM}")
def test_lines_that_llvm_proves_uniform(tools, files):
    """We call such a line divergent only for a branch that the source lacks, and say why."""
    figures = Counter()
    for name, path in files.items():
        theirs = lines_for_amdgcn(path)
        for kernel in tools.analyze("--machine", "warp32", "-w", path)["kernels"]:
            figures.update(access["pattern"] for access in kernel["accesses"])
            for branch in kernel["branches"]:
                verdict = theirs.get((kernel["kernel"], branch["line"]))
                figures[f"{branch['divergent']} for us and {verdict} for LLVM"] += 1
                if branch["divergent"] and verdict is False:
                    assert branch["origin"] != "source" and branch["why"], f"{name}: {branch}"
                if verdict is not None and verdict != branch["divergent"]:
                    print(name, kernel["kernel"], branch["divergent"], branch["origin"],
                          path.read_text().split("\n")[branch["line"] - 1].strip())
    print(dict(figures))
    assert figures["False for us and False for LLVM"] and figures["affine"]


def launches(tools, path, rng):
    """A .sim file for each kernel. Its numbers are small, so that most accesses are in bounds."""
    tools.prepared_llvm(path)
    llvm = run(f"llvm-dis-{LLVM}", "-o", "-", "k.bc").stdout
    sizes = {"i8": "1 char", "i16": "2 short", "i32": "4 int", "i64": "8 long", "float": "4 float",
             "double": "8 double"}
    for kernel, parameters in re.findall(r"^define [^@]*_kernel void @(\w+)\((.*)\) ", llvm, re.M):
        arguments = []
        for parameter in filter(None, parameters.split(", ")):
            if "addrspace(3)" in parameter:
                arguments.append("<size=4096>")
            elif "addrspace" in parameter:
                arguments.append("<size=1048576 uint range=0:1:262143>" if "(1)" in parameter
                                 else "<size=4096 uint range=0:1:1023>")
            else:
                size = sizes.get(parameter.split()[0], "4 int")
                arguments.append(f"<size={size} fill={rng.choice([1, 3, 20, 33])}>")
        yield kernel, arguments


def run_verified(tools, path, kernel, arguments, shape):
    """The report. heddle says so if a struct has another size."""
    while True:
        sim = write("k.sim", "\n".join([str(path), kernel, shape, *arguments]))
        result, report = tools.report("--machine", "warp32", "--timeout", 1, "--engine",
                                      "interpreter", sim, status=None,
                                      env={"HEDDLE_VERIFY_DIVERGENCE": "1"})
        wrong = re.search(r"k.sim:(\d+):.* has (\d+) bytes on this device", result.stderr)
        if not wrong:
            assert result.returncode != 2, result.stderr
            return report
        arguments[int(wrong[1]) - 4] = f"<size={wrong[2]} int fill=3>"


def test_no_claim_fails_in_a_run(tools, files):
    """The data are made up, so some runs end in a fault or do not end."""
    figures = Counter()
    for name, path in files.items():
        for kernel, arguments in launches(tools, path, random.Random(name)):
            for shape in ["128 1 1 64 1 1", "24 10 1 12 5 1"]:
                report = run_verified(tools, path, kernel, arguments, shape)
                kinds = [finding["kind"] for finding in report["findings"]]
                assert "internal-error" not in kinds, f"{name}, {kernel}: {report['findings']}"
                figures.update(kinds or ["completed"])
    print(dict(figures))
    assert figures["completed"] > figures.total() / 2
