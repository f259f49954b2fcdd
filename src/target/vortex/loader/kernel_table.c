/* The names of the kernels in a program for 3.0. An ELF file has them as symbols. A .vxbin may end
 * with the names, an entry for each, the number of those, and a mark. */
#include "base/text.h"
#include "target/vortex/loader/formats.h"
#include "target/vortex/loader/symbols.h"

static const char MARK[] = {'V', 'X', 'S', 'Y', 'M', 'T', 'A', 'B'};

struct table_entry {
    uint32_t name_offset;
    uint16_t name_length, padding;
    uint64_t address;
};

static bool add(struct exe_file *exe, const char *name, size_t length, uint32_t entry)
{
    struct exe_kernel kernel = {strndup(name, length), entry};
    if (kernel.name && ARRAY_PUSH(exe->kernels, kernel))
        return true;
    free(kernel.name);
    return false;
}

bool kernel_table_read(struct exe_file *exe, size_t start, size_t *end, struct diag *diag)
{
    enum { MOST_KERNELS = 4096 };
    const char *data = exe->content.data;
    uint32_t count;
    struct table_entry entry;
    if (*end - start < sizeof count + sizeof MARK ||
        memcmp(data + *end - sizeof MARK, MARK, sizeof MARK) != 0)
        return true;
    *end -= sizeof count + sizeof MARK;
    memcpy(&count, data + *end, sizeof count);
    if (count > MOST_KERNELS || count * sizeof entry > *end - start)
        return FAIL(diag, "its table of kernels is damaged, or has more than %d", MOST_KERNELS);
    const char *entries = data + (*end -= count * sizeof entry);
    uint64_t names = 0;
    for (size_t i = 0; i < count; i++) {
        memcpy(&entry, entries + i * sizeof entry, sizeof entry);
        names = MAX(names, (uint64_t)entry.name_offset + entry.name_length);
    }
    if (names > *end - start)
        return FAIL(diag, "its table of kernels is damaged: the names lie outside the file");
    *end -= names;
    for (size_t i = 0; i < count; i++) {
        memcpy(&entry, entries + i * sizeof entry, sizeof entry);
        if (!add(exe, data + *end + entry.name_offset, entry.name_length, (uint32_t)entry.address))
            return FAIL_NO_MEMORY(diag);
    }
    return true;
}

bool kernel_table_from_symbols(struct exe_file *exe, struct diag *diag)
{
    struct symbols symbols;
    bool has_room = true;
    symbols_open(&symbols, exe);
    EACH (symbol, symbols.table) {
        if (!starts_with(symbol->name, VORTEX_KERNEL_PREFIX))
            continue;
        const char *name = symbol->name + strlen(VORTEX_KERNEL_PREFIX);
        name = same_text(name, "kernel_main") ? "main" : name;
        has_room = has_room && add(exe, name, UINT16_MAX, symbol->address);
    }
    symbols_close(&symbols);
    return has_room || FAIL_NO_MEMORY(diag);
}

void kernel_table_write(const struct exe_file *exe, struct bytes *out)
{
    if (!exe->kernels.count)
        return;
    EACH (kernel, exe->kernels)
        bytes_append_text(out, kernel->name);
    struct table_entry entry = {0};
    EACH (kernel, exe->kernels) {
        entry = (struct table_entry){entry.name_offset + entry.name_length,
                                     (uint16_t)strlen(kernel->name), 0,
                                     exe_address(exe, kernel->entry)};
        bytes_append(out, &entry, sizeof entry);
    }
    bytes_append(out, &exe->kernels.count, sizeof(uint32_t));
    bytes_append(out, MARK, sizeof MARK);
}
