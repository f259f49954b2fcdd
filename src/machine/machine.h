/* A machine: the numbers that describe one GPU, read from an INI file. */
#pragma once

#include "base/bytes.h"
#include "base/diag.h"
#include "machine/isa.h"

/* For OpenCL, for `heddle cc`, for `heddle as` and for ARM programs. */
#define DEFAULT_MACHINE "rogue-gt7600"
#define DEFAULT_COMPILED "vortex-2.3"
#define DEFAULT_ASSEMBLED "videocore6"
#define DEFAULT_FOR_QASM "videocore4" /* vc4asm's ending */
#define DEFAULT_BOARD "videocore6"

/* Key, least value, greatest value. docs/machines.md says what each means. */
#define MACHINE_NUMBERS(X)                \
    X(cores, 1, 1024)                     \
    X(warps, 1, 1024)                     \
    X(lanes, 1, 64)                       \
    X(clock_mhz, 1, 100000)               \
    X(max_group_size, 1, MOST_GROUP_SIZE) \
    X(global_memory, 1 << 20, 3U << 30)   \
    X(constant_memory, 1 << 10, 1 << 30)  \
    X(local_memory, 0, 4 << 20)           \
    X(private_memory, 0, 1 << 20)         \
    X(cache_size, 0, 1 << 30)             \
    X(cache_line, 4, 4096)

/* What warps compete for; see occupancy.h. */
#define RESOURCE_NUMBERS(X)       \
    X(register_file, 0, 1 << 24)  \
    X(register_granule, 0, 256)   \
    X(register_line, 0, 1 << 24)  \
    X(max_registers, 0, 1 << 16)  \
    X(groups_per_warp, 0, 64)     \
    X(local_store, 0, 64 << 20)   \
    X(local_granule, 0, 64 << 10) \
    X(barrier_bytes, 0, 64 << 10) \
    X(halves_per_register, 0, 2)  \
    X(half_flops_per_clock, 0, 1 << 20)

/* Those that a file may leave out, for 0. */
#define OPTIONAL_NUMBERS(X) \
    X(xlen, 0, 64) X(stack_size, 0, 1 << 20) X(flops_per_clock, 0, 1 << 20) RESOURCE_NUMBERS(X)

/* What its OpenCL driver offers. A file that leaves one out gets all that its `isa` allows. */
#define DRIVER_NUMBERS(X)   \
    X(address_bits, 32, 64) \
    X(doubles, 0, 1) X(fine_grained_svm, 0, 1) X(max_image_size, 2048, MOST_IMAGE_SIZE)

/* For `heddle profile`. What a file leaves out is as in the built-in machine most like it. */
#define TIMING_NUMBERS(X)                    \
    X(issue_lanes, 0, 64)                    \
    X(issue_width, 0, MOST_SLICES)           \
    X(chains_phases, 0, 1)                   \
    X(unroll, 0, 64)                         \
    X(launch_cycles, 0, MOST_LATENCY)        \
    X(group_cycles, 0, MOST_LATENCY)         \
    X(fetch_latency, 2, 64)                  \
    X(integer_latency, 0, MOST_LATENCY)      \
    X(multiply_latency, 0, MOST_LATENCY)     \
    X(divide_latency, 0, MOST_LATENCY)       \
    X(divide_cycles, 0, 1024)                \
    X(float_latency, 0, MOST_LATENCY)        \
    X(compare_latency, 0, MOST_LATENCY)      \
    X(convert_latency, 0, MOST_LATENCY)      \
    X(float_divide_latency, 0, MOST_LATENCY) \
    X(root_latency, 0, MOST_LATENCY)         \
    X(special_cycles, 0, 1024)               \
    X(native_cycles, 0, 1024)                \
    X(double_ratio, 0, 64)                   \
    X(status_latency, 0, MOST_LATENCY)       \
    X(branch_latency, 0, MOST_LATENCY)       \
    X(join_latency, 0, MOST_LATENCY)         \
    X(barrier_latency, 0, MOST_LATENCY)      \
    X(local_banks, 0, MOST_BANKS)            \
    X(local_bank_bytes, 4, 4096)             \
    X(pass_latency, 1, 1024)                 \
    X(local_latency, 0, MOST_LATENCY)        \
    X(segment_bytes, 0, 4096)                \
    X(segment_cycles, 1, 1024)               \
    X(access_lanes, 0, 64)                   \
    X(cache_banks, 0, MOST_BANKS)            \
    X(cache_ways, 1, 64)                     \
    X(cache_cores, 1, 1024)                  \
    X(cache_latency, 0, MOST_LATENCY)        \
    X(code_cache_size, 0, 64 << 20)          \
    X(cluster_cores, 0, 1024)                \
    X(l2_size, 0, 64 << 20)                  \
    X(l2_latency, 0, MOST_LATENCY)           \
    X(l3_size, 0, 256 << 20)                 \
    X(l3_latency, 0, MOST_LATENCY)           \
    X(outer_ways, 0, 64)                     \
    X(texture_cores, 0, 1024)                \
    X(texture_lanes, 0, 64)                  \
    X(texture_cache_size, 0, 64 << 20)       \
    X(texture_latency, 0, MOST_LATENCY)      \
    X(store_bytes, 1, 8192)                  \
    X(dma_cycles, 0, 1024)                   \
    X(dma_latency, 0, MOST_LATENCY)          \
    X(memory_latency, 0, MOST_LATENCY)       \
    X(memory_bytes_per_cycle, 1, 4096)       \
    X(memory_channels, 1, MOST_CHANNELS)     \
    X(memory_interleave, 4, 1 << 30)

enum { MOST_GROUP_SIZE = 4096, MOST_IMAGE_SIZE = 16384 };
enum { MOST_LATENCY = 1 << 16, MOST_BANKS = 64, MOST_CHANNELS = 32, MOST_SLICES = 4 };
enum { MACHINE_TEXT_SIZE = 128 };

struct machine {
    char name[MACHINE_TEXT_SIZE];
    char description[MACHINE_TEXT_SIZE];
    const struct isa *isa; /* its key may be left out, for none */
    uint64_t bvnc;         /* a Rogue core's four numbers, the first highest; or 0 */
    bool thins_warps;      /* from the key `register_policy`, which may be left out */
#define AS_FIELD(key, least, greatest) uint32_t key;
    MACHINE_NUMBERS(AS_FIELD)
    OPTIONAL_NUMBERS(AS_FIELD)
    DRIVER_NUMBERS(AS_FIELD)
    TIMING_NUMBERS(AS_FIELD)
#undef AS_FIELD
};

struct builtin_machine {
    const char *name, *file;
};

/* Ends with a NULL name. */
extern const struct builtin_machine builtin_machines[];

const struct builtin_machine *machine_find_builtin(const char *name);

/* `name` is that of a built-in machine, or else a path. */
bool machine_load(struct machine *machine, const char *name, struct diag *diag);

/* The same from a file's text, whose lines end in '\n'. `path` is for messages. */
bool machine_parse(struct machine *machine, const char *path, const char *text, struct diag *diag);

/* Applies one "KEY=VALUE". */
bool machine_set(struct machine *machine, const char *assignment, struct diag *diag);

/* The value of a key that is a number. */
bool machine_get(const struct machine *machine, const char *name, uint32_t *value,
                 struct diag *diag);

/* Whether the keys fit together. To be called once all are set. */
bool machine_check(const struct machine *machine, struct diag *diag);

/* Work-items in a work-group: where a core holds just one, no more than it has threads. */
static inline uint32_t largest_group(const struct machine *machine)
{
    uint32_t threads = machine->warps * machine->lanes;
    return machine->isa->group_fits_core ? MIN(machine->max_group_size, threads)
                                         : machine->max_group_size;
}

static inline uint32_t largest_buffer(const struct machine *machine)
{
    return machine->global_memory / 2;
}

/* Whether it has less than OpenCL's full profile demands. */
static inline bool has_embedded_profile(const struct machine *machine)
{
    return machine->local_memory < 32 << 10 || machine->constant_memory < 64 << 10 ||
           largest_buffer(machine) < 128 << 20;
}

/* What a launch aims for if the program leaves it open. */
static inline uint32_t usual_group(const struct machine *machine)
{
    return MIN(largest_group(machine), 256U);
}

/* The lanes of a warp that a core issues, or sends to local memory, in one cycle. */
static inline uint32_t issue_lanes_of(const struct machine *machine)
{
    return machine->issue_lanes ? MIN(machine->issue_lanes, machine->lanes) : machine->lanes;
}

static inline uint32_t cores_in_cluster(const struct machine *machine)
{
    return machine->cluster_cores ? MIN(machine->cluster_cores, machine->cores) : machine->cores;
}

/* Whether an RTL has checked the cycles of a machine with just these keys. */
bool machine_is_checked(const struct machine *machine);

/* Writes the machine as a file that machine_load reads. */
void machine_print(const struct machine *machine, struct bytes *out);

static inline uint32_t xlen_of(const struct machine *machine)
{
    return machine->xlen ? machine->xlen : 32;
}
