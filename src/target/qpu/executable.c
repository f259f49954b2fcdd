#include "target/qpu/executable.h"

#include "base/text.h"

#include <stdlib.h>

enum { UNIFORM_BYTES = 4096 };

/* Only a file may be a hex list. */
bool qpu_executable_read(const char *name, const void *data, size_t size, bool is_on_disk,
                         struct bytes *code, struct diag *diag)
{
    if (is_on_disk)
        return qpu_file_parse(name, &(struct bytes){(char *)data, size}, code, diag);
    bytes_append(code, data, size);
    return (size && size % sizeof(uint64_t) == 0) ||
           FAIL(diag, "%s: expected QPU instructions of 8 bytes each, but it has %zu bytes", name,
                size);
}

void qpu_executable_free(struct executable *executable)
{
    struct qpu_executable *whole = (struct qpu_executable *)executable;
    if (whole->address)
        memory_free(whole->memory, whole->address);
    bytes_free(&whole->code);
    bytes_free(&whole->text);
    free(whole);
}

struct executable *qpu_executable_create(struct executable head, struct bytes *code,
                                         const char *text)
{
    struct qpu_executable *whole = malloc(sizeof *whole);
    if (!whole) {
        bytes_free(code);
        return NULL;
    }
    *whole = (struct qpu_executable){head, *code};
    bytes_append_text(&whole->text, text);
    if (!whole->code.failed && !whole->text.failed)
        return &whole->executable;
    qpu_executable_free(&whole->executable);
    return NULL;
}

void qpu_executable_encode(const struct executable *executable, const char *name,
                           enum qpu_file_kind list, struct bytes *out)
{
    bool is_text =
        same_text(name, "-") || text_has_ending(name, ".hex") || text_has_ending(name, ".txt");
    qpu_file_write(qpu_code_of(executable), is_text ? list : QPU_RAW_WORDS, out);
}

uint32_t qpu_executable_install(struct gpu *gpu, uint32_t *uniforms)
{
    const struct job *job = &gpu->job;
    struct qpu_executable *whole = (struct qpu_executable *)job->executable;
    struct memory *memory = whole->memory = gpu->setup.memory;
    if (!whole->address && whole->code.size < GUEST_SIZE &&
        (whole->address = memory_allocate(memory, (uint32_t)whole->code.size, true)))
        memcpy(memory->base + whole->address, whole->code.data, whole->code.size);
    *uniforms = *uniforms ? *uniforms : memory_allocate(memory, UNIFORM_BYTES, false);
    if (!whole->address || !*uniforms)
        return 0;
    memset(memory->base + *uniforms, 0, UNIFORM_BYTES);
    memcpy(memory->base + *uniforms, job->arguments, MIN(job->argument_size, UNIFORM_BYTES));
    return whole->address;
}
