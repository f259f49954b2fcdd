"""Ways to run heddle and its peers."""
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
LLVM = os.environ.get("LLVM_MAJOR") or (TESTS.parent / ".llvm-version").read_text().strip()
HAS_OCLGRIND = bool(shutil.which("oclgrind-kernel"))  # Debian 13 has no package of it
CPU_FLAGS = Path("/proc/cpuinfo").read_text().split()
POCL = ["env", "OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd", "ASAN_OPTIONS=detect_leaks=0"]
if "avx512f" in CPU_FLAGS:
    # PoCL 3.1's builtins for AVX-512 mix up the elements of an int8 that goes with a double8.
    POCL += ["POCL_KERNELLIB_NAME=avx2"]
HOST_ISAS = ["portable"] + [isa for isa, flag in [("avx2", "avx2"), ("avx512", "avx512vl")]
                            if flag in CPU_FLAGS]


def run(*command, status=0, env=None, stdin=None, binary=False, timeout=300):
    """Runs a command, which must end with that status unless it is None."""
    result = subprocess.run([str(word) for word in command], env=os.environ | (env or {}),
                            input=stdin or b"", capture_output=True, timeout=timeout)
    result.stderr = result.stderr.decode(errors="replace")
    if not binary:
        result.stdout = result.stdout.decode(errors="replace")
    assert status in (None, result.returncode), f"{result.stdout[-4000:]}\n{result.stderr[-4000:]}"
    assert "stays in the interpreter" not in result.stderr or env and "HEDDLE_CLANG" in env, \
        result.stderr[-4000:]
    return result


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def last_report():
    return json.loads(Path("report.json").read_text())


def arm_program(source, triple, *options):
    """Builds ./host, and gives its options: Debian's C library for cross-compilers is sysroot
    enough."""
    folder = Path("/usr", triple)
    run(f"clang-{LLVM}", f"--target={triple}", "-O2", *options, "-nostdlib", "-fuse-ld=lld", source,
        "-isystem", folder / "include", "-o", "host", *(folder / "lib" / name for name in [
            "Scrt1.o", "crti.o", "crtn.o", "libc.so.6", "libc_nonshared.a"]))
    return "--sysroot", folder


def write_sim(source, launch):
    """`launch` is what follows the names of the file and of its kernel, `test`."""
    write("k.cl", source)
    return write("k.sim", f"k.cl\ntest\n{launch}\n")


def dumped(output):
    """The values that a .sim file's run has printed."""
    return [line.split(" = ")[1] for line in output.splitlines() if "] = " in line]


class Tools:
    def __init__(self, build, preload):
        self.build = build
        self.command = build / "bin/heddle"
        self.demo = build / "examples/collatz"
        self.host = build / "tests/run_kernel"
        # What must precede a program that was built without the sanitizers that the ICD has.
        self.foreign = ["sh", "-c", f'LD_PRELOAD="{preload}:$LD_PRELOAD" exec env "$@"', "sh",
                        "ASAN_OPTIONS=detect_leaks=0:alloc_dealloc_mismatch=0"] if preload else []

    def heddle(self, *arguments, **how):
        return run(self.command, *arguments, **how)

    def report(self, *arguments, **how):
        """The result of `heddle run`, and its JSON report."""
        result = self.heddle("run", "--json", "report.json", *arguments, **how)
        return result, last_report()

    def analyze(self, *arguments, **how):
        """The JSON of `heddle analyze`."""
        self.heddle("analyze", "--json", "analysis.json", *arguments, **how)
        return json.loads(Path("analysis.json").read_text())

    def under(self, *options):
        return [self.command, "run", "--quiet", *options, "--"]

    def device_info(self, expression):
        """What Python prints of `device`. clinfo's raw output overruns a buffer of its own."""
        return run(*self.under(), *self.foreign, sys.executable, "-c", f"""if 1:
            import pyopencl as cl
            device = cl.get_platforms()[0].get_devices()[0]
            print({expression})""").stdout

    def kernel_command(self, source, output_bytes=4, grid=(1, 1), group=(1, 1), options=""):
        return [self.host, write("k.cl", source), options, output_bytes, *grid, *group]

    def prepared_llvm(self, path):
        """The LLVM IR that the compiler analyses. Leaves clang's own in k.bc."""
        write("clang",
              f'#!/bin/sh\nclang-{LLVM} "$@" > "{Path.cwd()}/k.bc" && cat k.bc\n').chmod(0o755)
        self.heddle("run", write("names.sim", f"{path}\n"), status=2,
                    env={"HEDDLE_CLANG": "./clang", "HEDDLE_CACHE": "off"})
        return self.compiler("print-llvm", Path("k.bc").read_bytes())

    def compiler(self, action, llvm):
        return run(self.build / "libexec/heddle-compile", action, stdin=llvm).stdout
