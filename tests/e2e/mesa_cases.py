"""Runs Vulkan cases under a command prefix, and compares their results with lavapipe's.

    mesa_cases.py FOLDER [--named [GLOB...]] [--seeds FIRST LAST] [--sysroot DIR] [-- PREFIX...]
"""
import argparse
import fnmatch
import os
import platform
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import mesa_corpus
import mesa_image_corpus
import random_shader
from mesa_corpus import MESA
from mesa_image_corpus import PARTIAL_COPIES
from tools import LLVM, run
from vulkan_case import Case

CASES = mesa_corpus.CASES | mesa_image_corpus.CASES
BUGS = mesa_corpus.BUGS | mesa_image_corpus.BUGS

# One thread, so that even a case with a race repeats.
LAVAPIPE = ["env", f"VK_ICD_FILENAMES=/usr/share/vulkan/icd.d/lvp_icd.{platform.machine()}.json",
            "LP_NUM_THREADS=1"]


def named_case(name):
    """One of CASES, BUGS or PARTIAL_COPIES."""
    case = Case(name)
    (CASES | BUGS | PARTIAL_COPIES)[name](case)
    return case


def named_cases(*globs):
    """Those of CASES that match, or all of them."""
    return [named_case(name) for name in CASES
            if not globs or any(fnmatch.fnmatch(name, glob) for glob in globs)]


def random_cases(seeds):
    return [random_shader.random_case(seed) for seed in seeds]


def compile_host(output, sources, libraries, sysroot):
    output = Path(output).resolve()
    output.parent.mkdir(parents=True, exist_ok=True)
    cross = ["--target=aarch64-linux-gnu", f"--sysroot={sysroot}", "-fuse-ld=lld"]
    run(f"clang-{LLVM}", "-std=c11", "-g", *(cross if sysroot else []), *sources, *libraries,
        "-o", output)
    return output


def build_vulkan_host(output, sysroot=None):
    """For this PC, or with a sysroot for 64-bit ARM."""
    return compile_host(output, [MESA / "run_vulkan.c", *MESA.glob("vulkan_*.c")], ["-lvulkan"],
                        sysroot)


def build_gles_host(output, sysroot=None):
    return compile_host(output, [MESA / "run_gles.c"], ["-lEGL", "-lGLESv2"], sysroot)


def write_cases(cases, folder):
    """Returns their folders, which are the host's arguments after the one for its output."""
    folders = [Path(folder, case.name) for case in cases]
    for case, case_folder in zip(cases, folders):
        case.write(case_folder)
    return folders


def status(results):
    """Of a case's folder of results: "done", "lacks ...", or None if it did not finish."""
    path = results / "status"
    return path.read_text() if path.exists() else None


def run_cases(command, folders, output, timeout=3600):
    """`command` ends with the host. A case that ends the process costs a new one for the rest.
    Returns the processes."""
    for folder in folders:
        (output / folder.name / "status").unlink(missing_ok=True)
    processes = []
    while folders:
        process = subprocess.run([*map(str, command), output, *folders], capture_output=True,
                                 text=True, errors="replace", timeout=timeout)
        processes.append(process)
        if folders[0].name not in process.stderr.splitlines():
            break  # the host did not even start
        folders = [folder for folder in folders if not status(output / folder.name)][1:]
    return processes


@dataclass
class Outcome:
    processes: list  # those under the prefix; each prints the device's name first
    matched: list = field(default_factory=list)
    skipped: dict = field(default_factory=dict)     # name: what a device lacks
    mismatches: dict = field(default_factory=dict)  # name: what is wrong


def compare(cases, expected, actual, processes=()):
    outcome = Outcome(list(processes))
    for case in cases:
        reference, tested = status(expected / case.name), status(actual / case.name)
        if not reference or not tested:
            outcome.mismatches[case.name] = "did not finish" + ("" if reference else " on lavapipe")
        elif reference != "done" or tested != "done":
            outcome.skipped[case.name] = tested if tested != "done" else f"lavapipe {reference}"
        elif complaints := case.complaints(expected / case.name, actual / case.name):
            outcome.mismatches[case.name] = "; ".join(complaints)
        else:
            outcome.matched.append(case.name)
    return outcome


def newer_lavapipe(sysroot):
    return ["qemu-aarch64", "-cpu", "cortex-a72", "-L", sysroot, "-E", "LP_NUM_THREADS=1",
            "-E", f"VK_DRIVER_FILES={sysroot}/usr/share/vulkan/icd.d/lvp_icd.json"]


def check(cases, folder, prefix, sysroot=None):
    """Runs the cases on lavapipe and under the prefix. All files are left in the folder.

    Debian 12's lavapipe miscompiles some of the random shaders, so the sysroot's, which is newer
    and much slower, decides the cases that differ."""
    folder = Path(folder).resolve()
    native = build_vulkan_host(folder / "run_vulkan")
    host = build_vulkan_host(folder / "run_vulkan_arm", sysroot) if sysroot else native
    folders = write_cases(cases, folder / "cases")
    run_cases([*LAVAPIPE, native], folders, folder / "expected")
    processes = run_cases([*prefix, host], folders, folder / "actual")
    disputed = compare(cases, folder / "expected", folder / "actual").mismatches
    if sysroot and disputed:
        run_cases([*newer_lavapipe(sysroot), host], [f for f in folders if f.name in disputed],
                  folder / "expected")
    return compare(cases, folder / "expected", folder / "actual", processes)


def parse_arguments(words):
    split = words.index("--") if "--" in words else len(words)
    parser = argparse.ArgumentParser(usage=__doc__.split("\n\n")[1].strip())
    parser.add_argument("folder", type=Path, help="for cases, results, and the host's `log`")
    parser.add_argument("--named", nargs="*", metavar="GLOB")
    parser.add_argument("--seeds", nargs=2, type=int, metavar=("FIRST", "LAST"))
    parser.add_argument("--sysroot", type=os.path.abspath)
    return parser.parse_args(words[:split]), words[split + 1:] or LAVAPIPE


def main():
    options, prefix = parse_arguments(sys.argv[1:])
    cases = named_cases(*options.named) if options.named is not None else []
    if options.seeds:
        cases += random_cases(range(options.seeds[0], options.seeds[1] + 1))
    if not cases:
        sys.exit("no case is chosen")
    outcome = check(cases, options.folder, prefix, options.sysroot)
    (options.folder / "log").write_text("".join(p.stdout + p.stderr for p in outcome.processes))
    failures = [process for process in outcome.processes if process.returncode]
    for process in failures:
        print(f"status {process.returncode} after:", *process.stderr.splitlines()[-3:], sep="\n  ")
    for name, text in (outcome.skipped | outcome.mismatches).items():
        print(f"{name}: {text}")
    device = outcome.processes[0].stdout.partition("\n")[0]
    print(f"{device}: {len(outcome.matched)} match, {len(outcome.skipped)} skipped, "
          f"{len(outcome.mismatches)} wrong")
    sys.exit(bool(outcome.mismatches or failures))


if __name__ == "__main__":
    main()
