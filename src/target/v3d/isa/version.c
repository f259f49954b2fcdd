#include "target/v3d/isa/version.h"

#include "machine/machine.h"
#include "target/v3d/isa/isa.h"

static bool check_machine(const struct machine *machine, struct diag *diag)
{
    return (machine->lanes == QPU_LANES && machine->warps == V3D_SLOTS) ||
           FAIL(diag,
                "a QPU has 4 thread slots of 16 lanes; only their number, `cores`, can change");
}

static const struct board PI_4 = {.model = "Raspberry Pi 4 Model B Rev 1.4",
                                  .cpu = "cortex-a72",
                                  .driver = "v3d",
                                  .vulkan_driver = "broadcom",
                                  .device = "fec00000.v3d",
                                  .compatible = "brcm,2711-v3d"};
static const struct board PI_5 = {.model = "Raspberry Pi 5 Model B Rev 1.0",
                                  .cpu = "cortex-a76",
                                  .driver = "v3d",
                                  .vulkan_driver = "broadcom",
                                  .device = "1002000000.v3d",
                                  .compatible = "brcm,2712-v3d"};

static const char MISSED_DEVICE[] =
    "the command clears the environment (env -i, sudo, tox, bazel); it is linked statically; it is "
    "built for this PC, whose Mesa has no v3d driver; it has fallen back to the CPU; or it ended "
    "before its first launch";

/* OpenCL kernels run on such a machine as lane IR. */
#define SHARED_FACTS                                                                            \
    .check = check_machine, .has_full_opencl = true, .has_images = true,                        \
    .has_wave_operations = true, .code_name = "qpu", .core_word = "QPU", .core_key = "qpu",     \
    .warp_word = "thread", .group_word = "batch", .groups_word = "batches", .keeps_core = true, \
    .missed_device = MISSED_DEVICE

/* The first identity is a Pi 4's. No Pi 5's is published, so the second is made to say 7.1.7. */
const struct v3d_version v3d_versions[V3D_VERSIONS] = {
    {{"v3d-4.2", DEFAULT_VIDEOCORE, SHARED_FACTS, .board = &PI_4},
     "V3D 4.2",
     {0x45, 0x000e1124, 0x100, 0xe00, 0x04443356, 0x81001002, 0x40078121},
     BY_SELECTORS,
     .has_accumulators = true,
     .wraps_vectors = true,
     .group_register = 0,
     .batch_count_bias = 1},
    {{"v3d-7.1", "videocore7", SHARED_FACTS, .board = &PI_5},
     "V3D 7.1",
     {0x45, 0x000e1117, 0x100, 0x700, 0x07443356, 0x81001001, 0x40078121},
     BY_NUMBERS,
     .group_register = 3,
     .states_tile_size = true,
     .has_tfu_output_register = true,
     .orders_channels = true},
};

const struct v3d_version *v3d_version_of(const struct isa *isa)
{
    for (size_t i = 0; i < V3D_VERSIONS; i++)
        if (isa == &v3d_versions[i].isa)
            return &v3d_versions[i];
    return NULL;
}

/* Mesa gives each thread of so many QPUs its scratch memory, so the count may only be too high. */
void v3d_identity(const struct v3d_version *version, uint32_t qpus,
                  uint32_t registers[IDENTITY_REGISTERS])
{
    enum { CORE_IDENT1 = 5, USUAL_SLICE = 4, LARGEST_FIELD = 15 };
    uint64_t in_slice = MIN(MAX(divide_up(qpus, LARGEST_FIELD), USUAL_SLICE), LARGEST_FIELD),
             slices = MIN(divide_up(qpus, in_slice), LARGEST_FIELD);
    memcpy(registers, version->identity, sizeof version->identity);
    registers[CORE_IDENT1] |= (uint32_t)(in_slice << 8 | slices << 4);
}
