"""Times heddle beside its peers in one run. bench/README.md has the method.

usage: run.py BUILD_FOLDER [PART...]"""
import sys
import tempfile
from pathlib import Path

from analyze import compare_analyze
from applications import compare_applications
from check import compare_check
from cold import compare_cold
from debug import compare_debug
from harness import Bench
from opencl import compare_opencl
from profiler import compare_profiler
from rogue import compare_rogue
from sweep import compare_sweep
from videocore import compare_videocore
from vortex import compare_vortex

PARTS = {"opencl": compare_opencl, "applications": compare_applications, "vortex": compare_vortex,
         "videocore": compare_videocore, "check": compare_check, "cold": compare_cold,
         "analyze": compare_analyze, "profile": compare_profiler, "rogue": compare_rogue,
         "debug": compare_debug, "sweep": compare_sweep}


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(sys.argv[1]).resolve(), Path(scratch))
        for part in sys.argv[2:] or PARTS:
            PARTS[part](bench)


if __name__ == "__main__":
    main()
