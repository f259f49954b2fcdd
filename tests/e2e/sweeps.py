"""What the tests of `heddle sweep` share."""
import csv
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from tools import write

KERNEL = """#include "factor.h"
kernel void test(global int *in, global int *out) { out[get_global_id(0)] = FACTOR; }"""

# Notes each point as it starts, and holds it for as long as there is a file of its name.
WRAPPER = """#!/bin/sh
point=${HEDDLE_SET:-$(sed -n 's/^cores = /cores=/p' "$HEDDLE_MACHINE")}
echo "$point" >> "$1"
shift
while [ -e "hold-$point" ]; do sleep 0.02; done
exec "$@"
"""


def rows_of(path="out.csv"):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def held_command(tools):
    """A host program whose points can be counted by `started`, and held by `hold`."""
    write("factor.h", "#define FACTOR 3\n")
    write("wrapper", WRAPPER).chmod(0o755)
    return ["--", "./wrapper", "started", *tools.kernel_command(KERNEL, 4096, (1024, 1), (64, 1))]


def hold(point):
    return write(f"hold-{point}", "")


def started():
    return Path("started").read_text().splitlines() if Path("started").exists() else []


def stores():
    return list(Path().glob(".heddle-sweep-*"))


def wait_until(condition, seconds=120):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.02)


@contextmanager
def running(tools, *arguments):
    """A sweep in a process group of its own."""
    with subprocess.Popen([str(word) for word in (tools.command, "sweep", *arguments)], text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          start_new_session=True) as sweep:
        try:
            yield sweep
        finally:
            sweep.kill()
