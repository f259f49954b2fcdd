"""Runs QPU assembly through the v3d node.

A program starts with rf60 and rf61 at its data and its code, each lane's first input at rf62, and
its first output at rf63. Inputs and outputs are rows of 16 words, and both pointers move on."""
import ast
import sys
import textwrap
from dataclasses import dataclass

import numpy as np

from tools import TESTS, last_report, write

LANES = np.arange(16, dtype=np.uint32)
INPUTS, OUTPUTS = 1 << 12, 1 << 15
NOPS = "nop\nnop\nnop\n"
SWITCH = "nop; thrsw\nnop\nnop\n"
BARRIER = "barrierid syncb; thrsw\nnop\nnop\n"
END = "nop; thrsw\nnop; thrsw\nnop\nnop\nnop; thrsw\nnop\nnop\n"
START = """eidx r0; ldunifrf.rf60
    shl r0, r0, 2
    shl r1, 8, 8; mov r2, 8
    add r0, r0, rf60; add r1, r1, r1; ldunifrf.rf61
    add rf62, r0, r1
    shl r1, r1, 3
    add rf63, r0, r1
    shl rf59, r2, 3
"""
# Sixteen work-groups of 16 to a supergroup, as py-videocore6 has it.
USUAL_SHAPE = 0xf010
PYTHON = [sys.executable, "-B", "-S"]


def load(place):
    return f"or tmua, rf62, rf62; add rf62, rf62, rf59\nnop; ldtmu.{place}\n"


def store(*places):
    return "".join(f"nop; mov tmud, {place}\nor tmua, rf63, rf63; add rf63, rf63, rf59\n"
                   for place in places)


def assemble(tools, source, name="code.bin", machine="videocore6"):
    tools.heddle("as", "--machine", machine, write("code.s", source), "-o", name)
    return name


def run_host(tools, script, *options, command="run", **how):
    """The script has all of v3d_node.py, and an open `node`."""
    start = "from v3d_node import *\nnode = Node()\n"
    return tools.heddle(command, *options, "--", *tools.foreign, *PYTHON,
                        write("host.py", start + textwrap.dedent(script)),
                        env={"PYTHONPATH": str(TESTS / "hosts")}, **how)


def host(*arguments, **how):
    """Returns the value that the script prints."""
    return ast.literal_eval(run_host(*arguments, **how).stdout)


@dataclass
class Job:
    words: np.ndarray
    report: dict
    stderr: str

    @property
    def rows(self):
        return self.words[OUTPUTS // 4:].reshape(-1, 16)

    @property
    def findings(self):
        return self.report["findings"]


def run_code(tools, files, rows=(), uniforms=(), batches=1, shape=USUAL_SHAPE, flags=0, groups=1,
             command="run", options=(), outputs=1024, **how):
    words = np.zeros(OUTPUTS // 4 + 16 * outputs, np.uint32)
    words[2:2 + len(uniforms)] = uniforms
    words[INPUTS // 4:][:np.size(rows)] = np.ravel(rows)
    words.tofile("data.bin")
    result = tools.heddle(command, "--json", "report.json", *options, "--", *tools.foreign, *PYTHON,
                          TESTS / "hosts/v3d_node.py", shape, batches, flags, groups, "data.bin",
                          *files, binary=True, **how)
    assert len(result.stdout) == words.nbytes, result.stderr
    return Job(np.frombuffer(result.stdout, np.uint32), last_report(),
               result.stderr)


def run_qpu(tools, body, *arguments, **how):
    return run_code(tools, [assemble(tools, f"{START}{body}\n{END}")], *arguments, **how)
