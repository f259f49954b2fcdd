"""Runs programs for VideoCore IV under tests/hosts/pi_host.c."""
from pathlib import Path

import numpy as np

from tools import write

END = "mov irq, 1 | thrend | nop | nop"


def store(rows, first=0):
    """Those rows of the VPM go to the address in ra31."""
    return (f"mov vw_setup, vdw_setup_0({rows}, 16, dma_h32({first}, 0)) | mov vw_addr, ra31 | "
            "read vw_wait")


def load(rows):
    return (f"mov vr_setup, vdr_setup_0(3, 16, {rows}, vdr_h32(1, 0, 0)) | mov vr_addr, ra31 | "
            "read vr_wait")


def lines_of(program):
    """A program has bars with spaces around them between its instructions. It starts with the
    data's address in ra31, and its number in rb31."""
    return ["mov ra31, unif", "mov rb31, unif", "nop", *program.replace("\n", " | ").split(" | ")]


def host_command(tools, program, data, qpus=1, way="mailbox", host=None):
    tools.heddle("as", write("p.qasm", "\n".join(lines_of(program)) + "\n"), "-o", "p.bin")
    Path("data").write_bytes(np.asarray(data, np.uint32).tobytes())
    return "--", host or tools.build / "tests/pi_host", way, "p.bin", qpus, "data"


def results():
    return np.fromfile("data", np.uint32).reshape(-1, 16)


def compute(tools, program, data, *options, **how):
    """The data afterwards, in rows."""
    tools.heddle("run", *options, *host_command(tools, f"{program} | {END}", data, **how))
    return results()
