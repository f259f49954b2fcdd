"""Branches, uniforms, the TMU, threads and dispatch."""
import os
import sys
from pathlib import Path

import numpy as np
import pytest

from qpu import (BARRIER, END, INPUTS, LANES, NOPS, START, SWITCH, assemble, load, run_code,
                 run_qpu, store)
from tools import HOST_ISAS

# Gives each thread slot of each QPU a row of its own.
OWN_ROW = "tidx rf10\nshl r0, rf10, 6\nadd rf63, rf63, r0\n"


def firsts(job, count):
    return job.rows[:count, 0].tolist()


@pytest.mark.parametrize("command", ["run", "check"])
def test_branch_conditions_and_delay_slots(tools, command):
    tests = {"": lambda a: True, ".a0": lambda a: a[0], ".na0": lambda a: not a[0], ".alla": all,
             ".allna": lambda a: not any(a), ".anya": any, ".anyna": lambda a: not all(a)}
    rows = [LANES < 0, LANES < 16, LANES == 0, LANES != 0, LANES == 15]
    body, expected = "", []
    for row in rows:
        body += load("r1")
        for name, holds in tests.items():
            body += (f"sub.pushz -, r1, 1; sub r0, r0, r0\nb{name} to{len(expected)}\n" +
                     4 * "add r0, r0, 1\n" + f"to{len(expected)}:\n{store('r0')}")
            expected.append(3 if holds(row) else 4)
    job = run_qpu(tools, body, rows, command=command)
    assert firsts(job, len(expected)) == expected and not job.findings


def test_lanes_that_are_off_neither_store_nor_vote(tools):
    votes = "".join(f"xor r2, r2, r2\nb.{test} 8\n{NOPS}add r2, r2, 1\n{store('r2')}"
                    for test in ["alla", "allap", "allaq"])
    job = run_qpu(tools, "eidx r0\nsub.pushn -, r0, 6\nsetmsf.ifna -, 0\nmsf r1\n" + store("r1") +
                  votes + "sub.pushn -, r0, 8\n" + votes)
    assert np.array_equal(job.rows[0], LANES < 6)
    assert firsts(job, 7)[1:] == [1, 0, 1, 1, 0, 0]


def test_calls_returns_and_jumps_through_registers(tools):
    job = run_qpu(tools, f"""xor r0, r0, r0
        b twice; link
        {NOPS}b twice; link
        {NOPS}lr rf3
        add rf4, rf3, rf59
        b rf4
        {NOPS}or r0, 15, 15
        or r0, 15, 15
        b done
        {NOPS}
        twice: b lri
        add r0, r0, 2
        nop
        nop
        done: sub r1, rf3, rf61
        """ + store("r0", "r1"))
    assert firsts(job, 2) == [4, 8 * (START.count("\n") + 9)]


def test_a_loop_is_counted_exactly_and_can_rewind_its_uniforms(tools):
    job = run_qpu(tools, """xor r0, r0, r0; ldunifrf.r1
        again: nop; ldunif
        sub.pushz r1, r1, 1; add r0, r0, r5
        bu.na0 again, r:unif
        """ + NOPS + "nop; ldunif\n" + store("r0", "r5"), uniforms=[50000, 3, 2**32 - 8, 77])
    assert firsts(job, 2) == [150000, 77]
    counters = job.report["launches"][0]["counters"]
    assert counters["warp_instructions"] == (START + END).count("\n") + 6 + 6 * 50000


def test_the_second_stream_and_moving_the_first(tools):
    job = run_qpu(tools, f"""or unifa, rf62, rf62
        {NOPS}nop; ldunifarf.r0
        nop; ldunifrf.r1
        nop; ldunifa
        add rf3, rf62, 8
        bu 0, rf3
        {NOPS}nop; ldunifrf.r2
        """ + store("r0", "r5", "r1", "r2"), [LANES + 100], uniforms=[7])
    assert firsts(job, 4) == [100, 101, 7, 102]


def test_new_code_at_the_same_address_runs(tools):
    files = [assemble(tools, f"{START}or tmua, rf63, rf63\nnop; ldtmu.r0\n{op}\n{store('r0')}{END}",
                      f"{number}.bin")
             for number, op in enumerate(["add r0, r0, 3", "shl r0, r0, 2", "add r0, r0, 3"])]
    assert firsts(run_code(tools, files), 1) == [15]


def test_more_code_than_is_kept_translated(tools):
    parts = [START + OWN_ROW + "xor rf3, r0, r0; sub rf4, r0, r0",
             "add rf3, rf3, 2; sub rf4, rf3, 2", SWITCH, "add r0, rf3, rf4\n" + store("r0") + END]
    start, step, switch, end = [Path(assemble(tools, part)).read_bytes() for part in parts]
    Path("code.bin").write_bytes(start + 100 * (1000 * step + switch) + end)
    job = run_code(tools, ["code.bin"], batches=16, options=["--threads", 2])
    assert (job.rows[:32:2] == 399996).all()


def config(*bytes_):
    return int.from_bytes(bytes([*bytes_, 255, 255, 255][:4]), "little")


def test_vectors_wrap_and_narrow_loads_extend(tools):
    data = np.random.default_rng(1).integers(0, 2**32, 16, np.uint32)
    body = "or tmuau, rf62, rf62\n" + "".join(f"nop; ldtmu.r0\n{store('r0')}" for _ in range(4))
    body += "nop; ldunifrf.tmuc\n" + 4 * "or tmua, rf62, rf62\n"
    body += "".join(f"nop; ldtmu.r0\n{store('r0')}" for _ in range(4))
    body += "eidx r0\nshl r1, r0, 3\nadd r1, r1, r0\nadd r1, r1, r0\nadd r1, r1, r0\n"
    body += "add r1, r1, r0\nor tmud, r0, r0\nnot tmud, r0\nadd tmuau, r1, rf63\n"
    job = run_qpu(tools, body, [data], [config(0xfc), config(0xf8, 0xf9, 0xfd, 0xfe), config(0xfa)])
    expected = [data[LANES & 12 | (LANES + k) & 3] for k in range(4)]
    expected += [data.astype(kind).astype(np.uint32) for kind in ("i1", "i2", "u1", "u2")]
    assert np.array_equal(job.rows[:8], expected)
    assert np.array_equal(job.rows[8:12].reshape(16, 4).T, [LANES, ~LANES, 0 * LANES, 0 * LANES])


def test_each_atomic(tools):
    old, new = np.random.default_rng(2).integers(0, 2**32, (2, 16), np.uint32)
    new[::2] = old[::2]
    signed = old.view(np.int32) < new.view(np.int32)
    with_data = [old + new, old - new, new, np.where(old == new, 5, old), np.minimum(old, new),
                 np.maximum(old, new), np.where(signed, old, new), np.where(signed, new, old),
                 old & new, old | new, old ^ new]
    cases = [(op, "or tmud, r1, r1\n" + "or tmud, 5, 5\n" * (op == 3), row)
             for op, row in enumerate(with_data)] + [(8, "", old + 1), (9, "", old - 1),
                                                     (10, "", ~old)]
    body = "".join(f"or r2, rf63, rf63\n{store('r0')}{data}or tmuau, r2, r2\nnop; ldtmu.r3\n"
                   f"{store('r3')}" for _, data, _ in cases)
    job = run_qpu(tools, load("r0") + load("r1") + body, [old, new],
                  [config(0x80 | op << 3 | (2 if op == 3 else 7)) for op, _, _ in cases])
    assert np.array_equal(job.rows[:28], [row for *_, after in cases for row in (after, old)])


def test_a_condition_masks_the_lanes_of_an_access(tools):
    job = run_qpu(tools, """eidx r0
        and.pushz r1, r0, 1
        shl r1, r1, -2
        add.ifa tmua, rf62, r1
        nop; ldtmu.r2
        or tmud, r2, r2
        add.ifa tmua, rf63, r1""", [LANES + 1], command="check")
    assert np.array_equal(job.rows[0], (LANES + 1) * (LANES % 2 == 0)) and not job.findings


@pytest.mark.parametrize("isa", HOST_ISAS)
def test_lanes_that_walk_along_rows_see_stores_ahead_of_them(tools, isa):
    data = np.arange(16 * 32, dtype=np.uint32).reshape(16, 32)
    read = "or tmua, r0, r0; add r0, r0, 4\nnop; ldtmu.rf{}\n".format
    body = "eidx r0\nshl r1, r0, 2\nshl r0, r0, 7\nsub r0, r0, r1\nadd r0, r0, rf62\n"
    body += "".join(map(read, range(10, 31))) + "or tmud, 9, 9\nor tmua, r0, r0\ntmuwt -\n"
    body += "".join(map(read, range(31, 40))) + store(*[f"rf{n}" for n in range(10, 40)])
    job = run_qpu(tools, body, data, env={"HEDDLE_ISA": isa})
    data[:, 21] = 9
    assert np.array_equal(job.rows[:30], data.T[:30])


@pytest.mark.parametrize("batches, flags, slots", [(8, 0, [0]), (16, 0, [0, 2]),
                                                   (32, 1, [0, 1, 2, 3])])
def test_batches_fill_the_qpus_evenly(tools, batches, flags, slots):
    job = run_qpu(tools, OWN_ROW + "add r0, rf10, 1\n" + store("r0"), batches=batches, flags=flags)
    assert firsts(job, 32) == [(i + 1) * (i % 4 in slots) for i in range(32)]


def test_threads_of_a_qpu_share_accumulators_but_not_registers(tools):
    job = run_qpu(tools, OWN_ROW + "tidx r3\n" + SWITCH + store("r3", "rf10"), batches=16)
    assert firsts(job, 4) == [2, 0, 2, 2]


def test_work_groups_pack_into_batches(tools):
    # Five groups of 24, two to a supergroup of three batches. Each invocation adds 1 to its word.
    job = run_qpu(tools, """shr r0, rf2, -6
        shl r1, rf0, 5
        add r0, r0, r1
        shl r0, r0, 2; mov r5rep, rf63
        add tmuau, r0, r5
        nop; ldtmu.r0""", uniforms=[config(0xc7)], shape=2 << 12 | 2 << 8 | 24, batches=8, groups=5)
    assert job.rows[:12].reshape(6, 32).tolist() == 5 * [24 * [1] + 8 * [0]] + [32 * [0]]


def test_a_barrier_waits_for_the_slowest_on_any_number_of_host_threads(tools):
    # Each thread adds to one row of counters, some for much longer than others.
    body = OWN_ROW + """add rf11, rf10, 1
        shl rf11, rf11, 9
        again: nop; ldunifrf.tmuc
        or tmud, 1, 1
        or tmua, rf62, rf62; thrsw
        nop
        nop
        nop; ldtmu.r0
        sub.pushz rf11, rf11, 1
        bu.na0 again, r:unif
        """ + NOPS + BARRIER + load("r0") + store("r0")
    total = sum(512 * (number + 1) for number in range(0, 32, 2))
    jobs = [run_qpu(tools, body, uniforms=[config(0x87), 2**32 - 8], batches=16, command=command,
                    options=["--threads", threads])
            for command, threads in [("run", 1), ("run", 4), ("check", 3)]]
    for job in jobs:
        assert (job.rows[:32:2] == total).all() and job.words[INPUTS // 4] == total
        assert job.report == jobs[0].report


def test_a_single_segment_ends_at_its_first_switch(tools):
    code = assemble(tools, START + store("1") + SWITCH + store("2") + END)
    assert [firsts(run_code(tools, [code], flags=flags), 2) for flags in (0, 2)] == [[1, 2], [1, 0]]


@pytest.mark.parametrize("command, threads", [("check", 1), ("run", 1), ("run", 4)])
def test_the_example(tools, command, threads):
    result = tools.heddle(command, "--quiet", "--threads", threads, "--",
                          tools.build / "examples/qpu_sgemm", 160, 208, 301)
    assert result.stdout.endswith("right\n") and result.stderr == ""


def test_the_machine_has_the_peak_of_the_chip(tools):
    keys = dict(line.split(" = ") for line in tools.heddle("machines", "videocore6").stdout
                .splitlines() if " = " in line)
    assert int(keys["cores"]) * int(keys["clock_mhz"]) * int(keys["flops_per_clock"]) == 32000


@pytest.mark.skipif("PY_VIDEOCORE6" not in os.environ, reason="PY_VIDEOCORE6 names no checkout")
@pytest.mark.parametrize("command, arguments", [
    ("run", ["-m", "pytest", "-pno:cacheprovider", "-k", "not v3d and not parallel_16", "tests"]),
    ("check", ["examples/summation.py"]), ("check", ["examples/scopy.py"]),
    ("check", ["examples/sgemm.py"])])
def test_py_videocore6(tools, monkeypatch, command, arguments):
    monkeypatch.chdir(Path(os.environ["PY_VIDEOCORE6"]))
    python = os.environ.get("PY_VIDEOCORE6_PYTHON", sys.executable)
    output = tools.heddle(command, "--", *tools.foreign, python, "-B", *arguments,
                          env={"PYTHONPATH": "src"}).stdout
    if "sgemm" in arguments[0]:  # the others check themselves
        assert float(output.split("Maximum absolute error:")[1].split()[0]) < 1e-3
