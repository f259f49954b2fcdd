/* QPU instructions: disassembled, assembled again to the same word, and run for a few rounds of the
 * scheduler, which verifies what it translates. The first byte chooses the job's flags and shape,
 * and the size the version.
 */
#include "device/launcher.h"
#include "fuzz.h"
#include "listener.h"
#include "target/v3d/core/v3d.h"
#include "target/v3d/isa/syntax.h"

enum { ROUNDS = 6, BUFFER_SIZE = 64 << 10 };

static void reassemble(const struct v3d_version *version, uint64_t word)
{
    struct bytes text = {0}, code = {0}, error = {0};
    qpu_disassemble(version, word, &text);
    bool is_same = qpu_assemble(version, "input", text.data, &code, &error) &&
                   code.size == sizeof word && memcmp(code.data, &word, sizeof word) == 0;
    assert(is_same);
    bytes_free(&text);
    bytes_free(&code);
}

/* The uniforms all point at a buffer of zeros. */
static uint32_t place_uniforms(struct memory *memory)
{
    uint32_t uniforms = memory_allocate(memory, GUEST_PAGE, true),
             buffer = memory_allocate(memory, BUFFER_SIZE, true);
    for (uint32_t i = 0; i < GUEST_PAGE; i += sizeof buffer)
        memcpy(memory->base + uniforms + i, &buffer, sizeof buffer);
    return uniforms;
}

static void run(const struct v3d_version *version, struct memory *memory, unsigned tool,
                const struct job *job)
{
    static struct machine machines[V3D_VERSIONS];
    struct machine *machine = &machines[version - v3d_versions];
    struct diag diag;
    bool is_loaded = machine->cores || machine_load(machine, version->isa.model, &diag);
    machine->cores = 2;
    struct settings settings = {*machine,
                                .threads = 1,
                                .engine = ENGINE_INTERPRETER,
                                .checks = tool == 1,
                                .journal.listener = fuzz_listener,
                                .profiles = tool == 2};
    if (tool == 3)
        trace_parse(&settings.trace, "core=2", &diag);
    struct launcher launcher;
    bool is_open = is_loaded &&
                   launcher_open(&launcher, &settings,
                                 (struct gpu_setup){.isa = &version->isa, .memory = memory}, &diag);
    assert(is_open);
    launcher_start(&launcher, job);
    for (unsigned round = 0; round <= ROUNDS; round++) {
        settings.timeout = round == ROUNDS;
        launcher_run(&launcher, 0);
    }
    assert(launcher.state != RUN_PAUSED);
    launcher_close(&launcher);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    unsigned choice = fuzz_choice(&data, &size);
    const struct v3d_version *version = &v3d_versions[size % V3D_VERSIONS];
    for (size_t i = 0; i < size / QPU_INST_SIZE; i++) {
        uint64_t word;
        memcpy(&word, data + i * sizeof word, sizeof word);
        reassemble(version, word);
    }

    struct memory memory;
    bool is_open = memory_open(&memory, &(struct diag){0});
    assert(is_open);
    uint32_t code = memory_allocate(&memory, (uint32_t)size + 1, true);
    memcpy(memory.base + code, data, size);
    uint32_t one_group = 1 << 16, batches = choice >> 3 & 7, group_size = 16 >> (choice >> 6);
    unsigned tool = choice & 4 ? 1 + size / QPU_INST_SIZE % 3 : 0;
    run(version, &memory, tool,
        &(struct job){.registers = {one_group, one_group, one_group, batches << 12 | group_size,
                                    batches, code | (choice & 3), place_uniforms(&memory)}});
    memory_close(&memory);
    return 0;
}
