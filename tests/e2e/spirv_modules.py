"""Makes SPIR-V with the clang that goes with Debian's translator."""
import shutil
from pathlib import Path

from tools import run, write

VERSION = 15 if shutil.which("clang-15") else 19
POINTERS = ["-Xclang", "-no-opaque-pointers"] if VERSION == 15 else []


def compiled(source, *options, bits=64, name="k.cl"):
    """The path of the module."""
    target = "spir64" if bits == 64 else "spir"
    run(f"clang-{VERSION}", f"--target={target}", "-cl-std=CL2.0", *POINTERS, "-w",
        "-O0", "-emit-llvm", "-c", *options, write(name, source), "-o", "k.bc")
    run(f"llvm-spirv-{VERSION}", "k.bc", "-o", "k.spv")
    return Path("k.spv")


def assembled(path):
    return run("spirv-as", "--target-env", "spv1.4", path, "-o", "-", binary=True).stdout
