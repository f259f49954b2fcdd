"""The QPU's arithmetic, against the model in qpu_model.py."""
import itertools
import random

import numpy as np
import pytest

import qpu_model as model
from qpu import LANES, NOPS, load, run_qpu, store
from random_qpu import RandomProgram, dotted, random_rows
from tools import HOST_ISAS

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def test_each_op_with_all_its_modifiers(tools):
    rows = random_rows(random.Random(1), 6)
    source, names, expected = "", [], []
    for a, b in zip(rows[::2], rows[1::2]):
        source += load("rf3") + load("r1")
        for unit, ops in (("", model.ADD_OPS), ("nop; ", model.MUL_OPS)):
            for op in ops:
                for packing, *unpacking in itertools.product(*model.modifiers(op)):
                    places = map(dotted, ["rf4", "rf3", "r1"], [packing, *unpacking])
                    names.append(f"{unit}{op} {', '.join(places)}")
                    source += f"not rf4, r1\n{names[-1]}\n{store('rf4')}"
                    value = model.compute(op, list(zip([a, b], unpacking)))
                    expected.append(model.pack(~b, value, packing))
    job = run_qpu(tools, source, rows, outputs=len(names))
    assert [name for name, got, row in zip(names, job.rows, expected) if any(got != row)] == []


@pytest.mark.parametrize("isa", HOST_ISAS)
def test_random_pairs_with_conditions_flags_and_rotation(tools, isa, full):
    program = RandomProgram(random.Random(isa), 8000 if full else 700)
    job = run_qpu(tools, program.text, program.inputs, outputs=len(program.expected),
                  env={"HEDDLE_ISA": isa})
    wrong = np.flatnonzero((job.rows != program.expected).any(axis=1))
    assert not wrong.size, program.rounds[wrong[0] // 8]


def test_a_full_product_from_multop_and_umul24(tools):
    a, b = rows = random_rows(random.Random(2), 2)
    job = run_qpu(tools, load("r0") + load("r1") + "multop -, r0, r1\numul24 r2, r0, r1\n"
                  "umul24 r3, r0, r1\n" + store("r2", "r3"), rows)
    assert np.array_equal(job.rows[:2], [a * b, (a & 0xffffff) * (b & 0xffffff)])


def test_flags_as_values(tools):
    job = run_qpu(tools, """eidx r0
        and.pushz -, r0, 1
        sub.pushn -, 4, r0
        flapush r1, r0
        flbpush r2, r0
        flafirst r3
        flnafirst r4
        """ + store("r1", "r2", "r3", "r4"))
    assert np.array_equal(job.rows[:4], [LANES * 4 + 3 * (LANES > 4),
                                         LANES * 4 + 3 * (LANES % 2 == 0), LANES == 5, LANES == 0])


def test_special_functions_as_ops_and_as_writes(tools):
    functions = {"recip": lambda x: 1 / x, "rsqrt": lambda x: x ** -.5, "exp": np.exp2,
                 "rsqrt2": lambda x: x ** -.5, "log": np.log2,
                 "sin": lambda x: np.sin(np.pi * np.minimum(x, .5))}
    x = np.geomspace(.01, 30, 16, dtype=np.float32)
    body = "".join(f"{name} rf3, r0\nor {name}, r0, r0\n{NOPS}{store('rf3', 'r4')}"
                   for name in functions)
    job = run_qpu(tools, load("r0") + body, [x.view(np.uint32)])
    expected = np.repeat([function(x.astype(float)) for function in functions.values()], 2, axis=0)
    np.testing.assert_allclose(job.rows[:12].view(np.float32), expected, rtol=1e-6)
