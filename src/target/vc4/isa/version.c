#include "target/vc4/isa/version.h"

#include "machine/machine.h"
#include "target/vc4/isa/isa.h"

static bool check_machine(const struct machine *machine, struct diag *diag)
{
    return (machine->lanes == VC4_LANES && machine->warps == 1 &&
            machine->cores <= VC4_MOST_QPUS) ||
           FAIL(diag,
                "a QPU of VideoCore IV runs one program of 16 lanes; only their number, `cores`, "
                "can change, up to %d",
                VC4_MOST_QPUS);
}

static const struct board PI_3 = {.model = "Raspberry Pi 3 Model B Rev 1.2", .cpu = "cortex-a53"};

/* OpenCL kernels run on such a machine as lane IR. */
const struct isa vc4_isa = {
    "vc4",
    "videocore4",
    check_machine,
    .has_wave_operations = true,
    .code_name = "qpu",
    .core_word = "QPU",
    .core_key = "qpu",
    .warp_word = "thread",
    .group_word = "program",
    .groups_word = "programs",
    .board = &PI_3,
    .missed_device =
        "the command clears the environment (env -i, sudo, tox, bazel); it reaches the "
        "QPUs through VCHIQ or vcio2; it has fallen back to an emulator of its own; or "
        "it ended before its first launch",
};
