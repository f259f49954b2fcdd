/* Vortex's side of a captured launch.
 *
 * An executable starts in fresh memory, so its file is all there is to keep. Behind a host, every
 * page is kept that does not read as unwritten. A core's own memory is not, since no launch may
 * count on what the last has left there. */
#include "base/input.h"
#include "compiler/toolchain/strlist.h"
#include "target/capturer.h"
#include "target/kernel.h"
#include "target/vortex/check/state.h"
#include "target/vortex/kernels.h"
#include "target/vortex/loader/loader.h"
#include "tools/check/written.h"

#include <elfutils/libdw.h>

enum { OF_EXECUTABLE, OF_HOST };

struct own_job {
    struct executable *executable;
    struct vortex_executable *listing; /* that has the symbols of a host's code; may be NULL */
    region_list blocks;
    uint32_t more_registers[DCR_3_COUNT];
};

static void name_sources(Dwarf_Die *unit, struct strlist *names)
{
    Dwarf_Files *files;
    size_t count;
    if (dwarf_getsrcfiles(unit, &files, &count) != 0)
        return;
    for (size_t i = 0; i < count; i++) {
        const char *name = dwarf_filesrc(files, i, NULL, NULL);
        if (name)
            strlist_add_once(names, name);
    }
}

static void save_sources_of(const struct symbols *symbols, struct capture_writer *writer)
{
    struct strlist names = {0};
    Dwarf_Die unit;
    for (Dwarf_CU *next = NULL; symbols->dwarf && dwarf_get_units(symbols->dwarf, next, &next, NULL,
                                                                  NULL, &unit, NULL) == 0;)
        name_sources(&unit, &names);
    EACH_WORD (name, names) {
        struct bytes text = {0};
        if (input_read_to_quote(name, &text))
            capture_add_file(writer, name, bytes_text(&text));
        bytes_free(&text);
    }
    bytes_free(&names.text);
}

/* The text of a hex file is gone once it has been parsed. */
static bool save_executable(const struct job *job, struct capture_writer *writer, struct diag *diag)
{
    const struct vortex_executable *executable = (const void *)job->executable;
    const struct exe_file *exe = &executable->exe;
    struct bytes *out = &writer->sections[SECTION_JOB], text = {0};
    bool is_read = exe->format != EXE_HEX || input_read(job->name, &text, diag);
    const struct bytes *file = exe->format == EXE_HEX ? &text : &exe->content;
    bytes_put_u32(out, OF_EXECUTABLE);
    bytes_put_blob(out, executable->symbols.file.data,
                   exe->format == EXE_ELF ? 0 : executable->symbols.file.size);
    bytes_put_blob(out, file->data, file->size);
    save_sources_of(&executable->symbols, writer);
    bytes_free(&text);
    return is_read;
}

static const struct vortex_check *check_of(const struct gpu *gpu)
{
    EACH (each, gpu->tools)
        if (each->tool == &vortex_checker)
            return each->state;
    return NULL;
}

/* A byte with some defined bits counts as set. */
static void take_shadow(const struct shadow_page *shadow, uint8_t states[GUEST_PAGE])
{
    for (uint32_t i = 0; i < GUEST_PAGE; i++)
        states[i] = shadow && shadow->undefined[i] != UINT8_MAX ? BYTE_SET : BYTE_UNSET;
}

/* What the host has not written and has changed, a launch has. A byte of such a word that has not
 * changed may have been passed over, or written with the same value. */
static void infer_states(const struct written *written, uint32_t address,
                         const uint8_t page[GUEST_PAGE], uint8_t states[GUEST_PAGE])
{
    for (uint32_t word = 0; word < GUEST_PAGE; word += 4) {
        unsigned by_host = written_at(written, address + word), changed = 0;
        for (unsigned i = 0; i < 4; i++)
            changed |= (unsigned)(page[word + i] != (uint8_t)(VORTEX_UNWRITTEN >> 8 * i)) << i;
        for (unsigned i = 0; i < 4; i++)
            states[word + i] = (by_host | changed) >> i & 1 ? BYTE_SET
                               : changed & ~by_host         ? BYTE_ASSUMED
                                                            : BYTE_UNSET;
    }
}

static bool is_all(const uint8_t page[GUEST_PAGE], uint32_t word)
{
    return memcmp(page, &word, sizeof word) == 0 &&
           memcmp(page, page + sizeof word, GUEST_PAGE - sizeof word) == 0;
}

static void save_page(const struct gpu *gpu, uint32_t address, struct capture_writer *writer)
{
    const struct vortex_check *check = check_of(gpu);
    const struct shadow_page *shadow = check ? check->shadow.pages[address / GUEST_PAGE] : NULL;
    const uint8_t *page = gpu->setup.memory->base + address;
    uint8_t states[GUEST_PAGE];
    if (!is_all(page, VORTEX_UNWRITTEN))
        capture_add_page(writer, SECTION_MEMORY, address, page);
    else if (check ? !shadow : !written_has_any_in_page(gpu->setup.written, address))
        return;
    if (check)
        take_shadow(shadow, states);
    else
        infer_states(gpu->setup.written, address, page, states);
    if (!is_all(states, 0))
        capture_add_page(writer, SECTION_STATES, address, states);
}

static void save_memory(struct vortex *vortex, struct capture_writer *writer)
{
    for (uint64_t address = 0; address < GUEST_SIZE; address += GUEST_PAGE)
        if (vortex->unwritten.is_ready[address / ZONE_SIZE])
            save_page(&vortex->gpu, (uint32_t)address, writer);
}

/* The block that has the program also has its runtime's state, which differs between machines. */
static bool list_outputs(const struct job *job, region_list *outputs)
{
    for (uint32_t i = 0; i < job->allocations.count; i++) {
        struct region block = job->allocations.blocks[i];
        if (job->registers[VORTEX_JOB_PC] - block.start >= block.size &&
            !ARRAY_PUSH(*outputs, block))
            return false;
    }
    return true;
}

static bool save_hosted(struct gpu *gpu, struct saved_job *saved, struct diag *diag)
{
    const struct job *job = &gpu->job;
    struct bytes *out = &saved->writer->sections[SECTION_JOB];
    bytes_put_u32(out, OF_HOST);
    bytes_put_blob(out, job->symbols->file.data, job->symbols->file.size);
    bytes_put_blob(out, job->registers, sizeof job->registers);
    bytes_put_blob(out, job->more_registers, job->more_registers ? 4 * DCR_3_COUNT : 0);
    bytes_put_blob(out, job->allocations.blocks, job->allocations.count * sizeof(struct region));
    bytes_append(out, &job->allocations.end, sizeof job->allocations.end);
    bytes_append(out, job->permits, job->permit_count * sizeof *job->permits);
    save_sources_of(job->symbols, saved->writer);
    save_memory(vortex_of(gpu), saved->writer);
    return list_outputs(job, &saved->outputs) || FAIL_NO_MEMORY(diag);
}

static bool save(struct gpu *gpu, struct saved_job *saved, struct diag *diag)
{
    const struct job *job = &gpu->job;
    if (!job->dispatch)
        return job->executable ? save_executable(job, saved->writer, diag)
                               : save_hosted(gpu, saved, diag);
    const struct vortex_executable *compiled = job->dispatch->program->code;
    save_sources_of(&compiled->symbols, saved->writer);
    return true;
}

static struct executable *parse_blob(struct reader *in, const char *name, struct diag *diag)
{
    size_t size;
    const void *data = reader_blob(in, &size);
    return vortex_loader.parse(name, data, size, false, diag);
}

static bool restore_executable(const struct gpu *gpu, struct reader in, struct own_job *own,
                               struct job *job, struct diag *diag)
{
    const struct machine *machine = gpu->setup.machine;
    if (!(job->executable = own->executable = parse_blob(&in, job->name, diag)))
        return false;
    if (own->listing) {
        struct symbols *symbols = &((struct vortex_executable *)own->executable)->symbols;
        symbols_close(symbols);
        symbols_open(symbols, &own->listing->exe);
    }
    if (!vortex_loader.suits(own->executable, machine->isa))
        return FAIL(diag, "it has a program for %s, which %s cannot run; leave the machine out",
                    own->executable->isa_name, machine->name);
    return executable_check_xlen(own->executable, machine, job->name, diag);
}

static bool read_hosted(struct reader *in, struct own_job *own, struct job *job)
{
    bool has_registers = reader_u32(in) == sizeof job->registers;
    reader_fill(in, job->registers, sizeof job->registers);
    size_t size;
    const void *more = reader_blob(in, &size);
    if (size == sizeof own->more_registers)
        job->more_registers = memcpy(own->more_registers, more, size);
    reader_regions(in, &own->blocks);
    job->allocations = (struct allocations){own->blocks.at, own->blocks.count};
    reader_fill(in, &job->allocations.end, sizeof job->allocations.end);
    job->symbols = own->listing ? &own->listing->symbols : NULL;
    job->has_no_host = true;
    return has_registers && !in->failed && in->left % sizeof(struct permit) == 0;
}

static void restore_page(void *gpu, uint32_t address, const uint8_t page[GUEST_PAGE])
{
    memcpy(vortex_memory(gpu, address, GUEST_PAGE), page, GUEST_PAGE);
}

static void restore_state(void *context, struct region bytes, enum byte_state state)
{
    (void)state;
    struct gpu *gpu = context;
    TOOLS_CALL(&gpu->tools, host, &(struct host_event){HOST_WROTE, bytes.start, bytes.size});
}

static bool restore_hosted(struct gpu *gpu, const struct capture *capture, struct reader in,
                           struct restored_job *restored, struct diag *diag)
{
    uint32_t xlen = xlen_of(&capture->machine);
    if (!capture_check_isa(capture, gpu, diag))
        return false;
    if (xlen != xlen_of(gpu->setup.machine))
        return FAIL(diag, "it has an RV%u program; set xlen=%u", xlen, xlen);
    if (!read_hosted(&in, restored->own, &restored->job))
        return FAIL_DAMAGED(diag, "its job makes no sense");
    for (struct permit permit; in.left;) {
        reader_fill(&in, &permit, sizeof permit);
        TOOLS_CALL(&gpu->tools, host,
                   &(struct host_event){HOST_PERMITTED, permit.range.start, permit.range.size,
                                        permit.permissions});
    }
    if (capture->verb == CAPTURED_BY_PROFILE)
        restored->caveat = "it was taken under `profile`, where buffers lie side by side, so an "
                           "overrun into the next one is not found; take it under `run` or `check`";
    return capture_visit_pages(capture, SECTION_MEMORY, restore_page, gpu, diag) &&
           capture_visit_states(capture, restore_state, gpu, diag);
}

static bool restore(struct gpu *gpu, const struct capture *capture, struct restored_job *restored,
                    struct diag *diag)
{
    struct own_job *own = restored->own = calloc(1, sizeof *own);
    if (!own)
        return FAIL_NO_MEMORY(diag);
    struct reader in = capture_reader(capture, SECTION_JOB);
    uint32_t kind = reader_u32(&in);
    size_t size;
    const void *elf = reader_blob(&in, &size);
    if (in.failed || kind > OF_HOST)
        return FAIL_DAMAGED(diag, "its job makes no sense");
    if (size &&
        !(own->listing = (void *)vortex_loader.parse("its symbols", elf, size, false, diag)))
        return false;
    return kind == OF_HOST ? restore_hosted(gpu, capture, in, restored, diag)
                           : restore_executable(gpu, in, own, &restored->job, diag);
}

static void release(struct restored_job *restored)
{
    struct own_job *own = restored->own;
    if (!own)
        return;
    executable_free(own->executable);
    executable_free((struct executable *)own->listing);
    ARRAY_FREE(own->blocks);
    free(own);
}

/* From where it starts, up to the first word that was never written. */
static void list_memory(struct gpu *gpu, uint32_t pc)
{
    enum { LONGEST_PROGRAM = 16 << 20 };
    struct vortex *vortex = vortex_of(gpu);
    uint32_t room = (uint32_t)MIN(GUEST_SIZE - pc, (uint64_t)LONGEST_PROGRAM) & ~3U;
    char *code = (char *)vortex_memory(vortex, pc, room);
    struct segment segment = {pc, .is_code = true};
    while (segment.size < room &&
           memcmp(code + segment.size, &(uint32_t){VORTEX_UNWRITTEN}, 4) != 0)
        segment.size += 4;
    struct vortex_executable raw = {.exe = {EXE_BIN,
                                            {code, segment.size},
                                            {&segment, 1},
                                            .is_64 = vortex->dialect.is_64,
                                            .has_compressed = vortex->version->has_compressed}};
    vortex_loader.list(&raw.executable, gpu->setup.isa, gpu->setup.plugins);
}

static void list(struct gpu *gpu, const struct restored_job *restored)
{
    const struct own_job *own = restored->own;
    const struct executable *file = own->executable ? own->executable : (const void *)own->listing;
    if (file)
        vortex_loader.list(file, gpu->setup.isa, gpu->setup.plugins);
    else
        list_memory(gpu, restored->job.registers[VORTEX_JOB_PC]);
}

const struct capturer vortex_capturer = {save, restore, release, list};
