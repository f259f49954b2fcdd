#include "target/vortex/isa/version.h"

static bool check_machine(const struct machine *machine, struct diag *diag)
{
    enum { MOST_THREADS = 1 << 16, MOST_STACKS = 1 << 30 };
    const struct vortex_version *version = vortex_version_of(machine->isa);
    uint64_t threads = (uint64_t)machine->cores * machine->warps * machine->lanes;
    if (machine->lanes > VORTEX_MAX_LANES || machine->warps > VORTEX_MAX_WARPS)
        return FAIL(diag, "Vortex has at most %d warps of %d lanes, not %u of %u", VORTEX_MAX_WARPS,
                    VORTEX_MAX_LANES, machine->warps, machine->lanes);
    if (threads > MOST_THREADS)
        return FAIL(diag, "cores * warps * lanes may be at most %d, so that Vortex's stacks fit",
                    MOST_THREADS);
    if (machine->stack_size % 1024 || threads * machine->stack_size > MOST_STACKS)
        return FAIL(diag,
                    "stack_size must be a multiple of 1K, and all stacks may take at most 1G");
    return !version->local_start || machine->local_memory <= version->local_room ||
           FAIL(diag, "the memory map of %s has room for a local_memory of %u", version->isa.name,
                version->local_room);
}

static const char MISSED_DEVICE[] =
    "the command or its Makefile puts another libvortex first in LD_LIBRARY_PATH, or sets "
    "VORTEX_DRIVER; the program has one built in, or in its RPATH; the command clears the "
    "environment; or the program ended before its first launch";

/* clang-format off */
#define ISA_OF_ALL                                                                              \
    .check = check_machine, .compiles_kernels = true, .group_fits_core = true,                  \
    .code_name = "vortex", .has_lane_masks = true, .core_word = "core", .core_key = "core",     \
    .warp_word = "warp", .divides_integers = true, .lacks_fast_maths = true, .most_warps = VORTEX_MAX_WARPS,              \
    .host_variable = "VORTEX_DRIVER", .host_value = "heddle", .missed_device = MISSED_DEVICE,   \
    .executable_base = VORTEX_ARGUMENTS, .takes_plugins = true
#define ISA_SINCE_2_0 ISA_OF_ALL, .model = "vortex-2.3", .local_sharing = SHARES_NOTHING
#define SINCE_2_0                                                                               \
    .stack_size = 8192, .has_global_barriers = true, .has_operand_stage = true,                 \
    .fpu_csrs_stall = true
#define SINCE_2_1                                                                               \
    SINCE_2_0, .split_token = TOKEN_DEPTH, .spawn_waits = true, .has_mscratch = true
#define MAP_OF_2_0                                                                              \
    .stack_top = 0xff000000, .local_start = 0xff000000, .local_room = 16 << 10,                 \
    .console = 0xff004000, .console_size = VORTEX_CONSOLE_SLOTS, .counter_dump = 0xff004040,    \
    .heap_start = 0x40
#define SINCE_2_3                                                                               \
    SINCE_2_1, .stack_top = 0xffff0000, .local_start = 0xffff0000, .local_room = 64 << 10,      \
    .console = 0x40, .heap_start = 0x10000, .heap_reaches_stacks = true,                        \
    .highest_lane_decides = true, .has_zicond = true,                                           \
    .csr_fc3 = FC3_LOCAL_START

const struct vortex_version vortex_versions[VORTEX_VERSION_COUNT] = {
    [VORTEX_1] = {
        {"vortex-1.x", .model = "vortex-1.x", ISA_OF_ALL, .runtime_macro = "-D__VORTEX__=1",
         .local_sharing = SHARES_IF_ALL_EQUAL, .global_sharing = SHARES_IF_ALL_EQUAL,
         .checked = {.cores = 1}, .host_library = "vortex-1.x"},
        .stack_top = 0xff000000, .stack_size = 1024, .console = 0xffffffc0,
        .console_size = VORTEX_CONSOLE_SLOTS,
        .counter_dump = 0xff000000, .dumps_halves_apart = true, .has_first_encodings = true,
        .split_tests_all_bits = true, .exit_stops_all_cores = true, .has_texture_unit = true,
    },
    [VORTEX_2_0] = {
        {"vortex-2.0", ISA_SINCE_2_0, .host_library = "vortex-2.0"},
        SINCE_2_0, MAP_OF_2_0, .dumps_halves_apart = true, .split_tests_all_bits = true,
        .split_token = TOKEN_HAS_PUSHED, .lone_core_waits = true,
    },
    [VORTEX_2_1] = {
        {"vortex-2.1", ISA_SINCE_2_0, .host_refusal =
             "vortex-2.1 runs only executables; there are host libraries for 1.x, 2.0, 2.3 and 3.0"},
        SINCE_2_1, MAP_OF_2_0, .side_first = LARGER_SIDE, .csr_fc3 = FC3_BARRIERS,
    },
    [VORTEX_2_3] = {
        {"vortex-2.3", ISA_SINCE_2_0, .runtime_macro = "-D__VORTEX__=2",
         .has_wave_operations = true, .has_rv64 = true,
         .checked = {4, 1 << 20, 8}, .host_library = "vortex-2.3"},
        SINCE_2_3, .console_size = VORTEX_CONSOLE_SLOTS, .counter_dump = 0x80, .exit_code = 0x88,
        .has_events = true,
        .side_first = LARGER_SIDE,
    },
    [VORTEX_3] = {
        {"vortex-3.0", ISA_OF_ALL, .model = "vortex-3.0", .local_sharing = SHARES_NOTHING,
         .runtime_macro = "-D__VORTEX__=3", .has_wave_operations = true, .has_rv64 = true,
         .starts_grids = true, .has_narrow_segments = true, .checked = {4, 1 << 20},
         .host_library = "vortex-3.0"},
        SINCE_2_3, .exit_code = 0x8348, .side_first = SMALLER_SIDE, .has_dispatcher = true,
        .console_size = VORTEX_RINGS_START + VORTEX_CONSOLE_SLOTS * (VORTEX_RING_SIZE + 4),
        .has_compressed = true, .counts_warp_instructions = true, .has_events = true,
    },
};
/* clang-format on */
