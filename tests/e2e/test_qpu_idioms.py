"""What published programs and Mesa's shaders do on a Pi is right here too, and is no error."""
import numpy as np
import pytest

from qpu import LANES, NOPS, SWITCH, host, load, run_qpu, store
from tools import TESTS, last_report

# The program gets the address of a buffer, and each batch is a work-group.
HOST = """
    handle, address, data = node.allocate(read("code.bin").ljust(1 << 16, b"\\0"))
    data[4096:4100] = struct.pack("I", address + 8192)
    node.submit([{0} << 16, 1 << 16, 1 << 16, 0x110, {0} - 1, address, address + 4096], [handle])
    assert node.wait(handle) == "ok"
    print(struct.unpack_from({0} * "I60x", data, 8192))"""


@pytest.mark.parametrize("command", ["run", "check"])
@pytest.mark.parametrize("name, batches, words, warnings", [
    ("flags_after_switch", 16, 8 * (1,) + 8 * (0,), 0), ("rotate_mixed", 1, (11,), 0),
    ("rotate_at_once", 1, (11,), 0), ("ten_unread", 1, (7,), 1), ("slot_scratch", 32, None, 0)])
def test_program(tools, command, name, batches, words, warnings):
    tools.heddle("as", TESTS / f"qpu/{name}.s", "-o", "code.bin")
    stored = host(tools, HOST.format(batches), "--json", "report.json", command=command)
    assert stored == words if words else len(set(stored[::2])) == 16
    findings = last_report()["findings"]
    assert [f["severity"] for f in findings] == warnings * (command == "check") * ["warning"]


@pytest.mark.parametrize("command", ["run", "check"])
@pytest.mark.parametrize("batches, flags", [(16, 0), (32, 1)])
def test_each_thread_keeps_both_flags_over_a_switch(tools, command, batches, flags):
    job = run_qpu(tools, f"""tidx rf10
        shl r0, rf10, 6
        add rf11, rf63, r0
        and.pushz -, rf10, 1
        and.pushz -, rf10, 2
        {SWITCH}xor r0, r0, r0
        add.ifnb r0, r0, 1
        add.ifna r0, r0, 2
        add tmud, r0, 4
        or tmua, rf11, rf11""", batches=batches, flags=flags, command=command)
    slots = range(0, 32, 32 // batches)
    assert job.rows[slots, 0].tolist() == [4 + slot % 4 for slot in slots] and not job.findings


def test_one_accumulator_makes_a_rotation_whole(tools):
    job = run_qpu(tools, "eidx r0; mov rf3, 1\neidx rf4\n" + "".join(
        f"nop; umul24 r1, {operands}; rot 5\n{store('r1')}"
        for operands in ["r0, rf3", "rf3, r0", "rf4, rf4"]))
    in_quads = LANES & 12 | (LANES - 5) & 3
    assert np.array_equal(job.rows[:3], [np.roll(LANES, 5), np.roll(LANES, 5), in_quads**2])


SCRATCH = "tidx r0\nshl r0, r0, 6\nadd rf10, rf63, r0\n"
SPILL = "or tmud, rf0, rf0\nor tmua, rf10, rf10\ntmuwt -\n"
FILL = "or tmua, rf10, rf10\nnop; ldtmu.rf11\n"
ONE_QPU = ["--set", "cores=1"]


@pytest.mark.parametrize("has_race, options, body", [
    (False, [], SCRATCH + SPILL + SWITCH + FILL),
    (False, ONE_QPU, SCRATCH + FILL + SPILL + SWITCH + FILL),
    # The slot chooses by a table of the host's, or by a branch.
    (False, [], "tidx r0\nshl r0, r0, 6\nadd rf62, rf62, r0\n" + load("r0") +
     "add rf10, rf63, r0\n" + SPILL),
    (False, [], f"or rf10, rf63, rf63\ntidx.pushz -\nb.na0 past\n{NOPS}{SPILL}past:"),
    # Both slots of a QPU have one row.
    (True, [], "tidx r0\nshr r0, r0, 2\nshl r0, r0, 6\nadd rf10, rf63, r0\n" + SPILL),
    # Every other batch has the same row, and they happen to get the same slot.
    (True, ONE_QPU, "and r0, rf0, 1\nshl r0, r0, 6\nadd rf10, rf63, r0\n" + SPILL),
    # The same, with an address that has been spilled.
    (True, ONE_QPU, SCRATCH + SPILL + FILL + "and r0, rf11, 1\nshl r0, r0, 6\n"
     "add rf10, rf62, r0\n" + SPILL)])
def test_a_slot_orders_only_the_accesses_that_it_has_chosen(tools, has_race, options, body):
    job = run_qpu(tools, body, np.repeat(64 * np.arange(32), 16), batches=64, groups=64,
                  shape=0x110, command="check", options=options, status=int(has_race))
    assert [finding["kind"] for finding in job.findings
            if finding["severity"] == "error"] == has_race * ["data-race"]
