#include "target/vortex/loader/symbols.h"

#include "base/file.h"
#include "module/maths.h"
#include "target/vortex/loader/dwarf_walk.h"

#include <ctype.h>
#include <dwarf.h>
#include <gelf.h>

/* Takes the identifiers that a mangled name starts with, each of which follows its length. */
static char *plain_name(const char *name)
{
    struct bytes plain = {0};
    const char *at = starts_with(name, "_Z") ? name + 2 + strspn(name + 2, "NKL") : "";
    for (bool goes_on = true; goes_on; goes_on = name[2] == 'N') {
        char *start;
        size_t length = isdigit((unsigned char)*at) ? strtoul(at, &start, 10) : 0;
        if (!length || length > strlen(start))
            break;
        bytes_printf(&plain, "%s%.*s", plain.size ? "::" : "", (int)length, start);
        at = start + length;
    }
    return plain.data ? plain.data : strdup(name);
}

static void add_symbols(struct symbols *symbols, Elf_Scn *section, size_t strings)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym entry;
    GElf_Shdr home;
    for (int i = 0; gelf_getsym(data, i, &entry); i++) {
        const char *name = elf_strptr(symbols->elf, strings, entry.st_name);
        int type = GELF_ST_TYPE(entry.st_info);
        if (!name || !name[0] || name[0] == '$' || starts_with(name, ".L") || type > STT_FUNC ||
            !entry.st_shndx || !gelf_getshdr(elf_getscn(symbols->elf, entry.st_shndx), &home))
            continue;
        bool is_code = type != STT_OBJECT && home.sh_flags & SHF_EXECINSTR;
        struct symbol symbol = {plain_name(name), (uint32_t)entry.st_value, (uint32_t)entry.st_size,
                                is_code};
        if (symbol.name && !ARRAY_PUSH(symbols->table, symbol))
            free(symbol.name);
    }
}

static void add_notes(struct symbols *symbols, Elf_Scn *section)
{
    const Elf_Data *data = elf_getdata(section, NULL);
    if (!data || !data->d_buf || symbols->notes.count)
        return;
    for (struct reader reader = reader_of(data->d_buf, data->d_size); reader.left;) {
        const void *words = reader_take(&reader, sizeof(struct note_words));
        struct note note = {.name = reader_text(&reader)};
        if (words)
            memcpy(&note.words, words, sizeof note.words);
        if (reader.failed || !ARRAY_PUSH(symbols->notes, note)) {
            ARRAY_FREE(symbols->notes);
            return;
        }
    }
}

/* Of symbols at one address, the largest comes last. */
static int in_order(const void *a, const void *b)
{
    const struct symbol *left = a, *right = b;
    if (left->address != right->address)
        return left->address < right->address ? -1 : 1;
    return left->size != right->size ? (left->size < right->size ? -1 : 1)
                                     : strcmp(left->name, right->name);
}

/* Empty if it has none. */
static const char *section_name(const struct symbols *symbols, Elf_Scn *section, GElf_Shdr *header)
{
    size_t names;
    const char *name = gelf_getshdr(section, header) && elf_getshdrstrndx(symbols->elf, &names) == 0
                           ? elf_strptr(symbols->elf, names, header->sh_name)
                           : NULL;
    return name ? name : "";
}

/* libdw trusts a string to end within its section, so it gets a copy with a zero after it. */
static bool pad_section(struct symbols *symbols, Elf_Scn *section)
{
    GElf_Shdr header;
    const char *name = section_name(symbols, section, &header);
    if (!strstr(name, "debug_"))
        return true;
    if (starts_with(name, ".zdebug"))
        elf_compress_gnu(section, 0, 0);
    if (header.sh_flags & SHF_COMPRESSED)
        elf_compress(section, 0, 0);
    Elf_Data *data = elf_getdata(section, NULL);
    if (!data || !data->d_buf)
        return true;
    size_t total = data->d_size;
    EACH (each, symbols->sections)
        total += each->size;
    if (total > LARGEST_FILE) /* sections may overlap */
        return false;
    struct bytes copy = {0};
    bytes_append(&copy, data->d_buf, data->d_size);
    if (copy.failed || !ARRAY_PUSH(symbols->sections, copy)) {
        bytes_free(&copy);
        return false;
    }
    data->d_buf = copy.data;
    return true;
}

void symbols_open(struct symbols *symbols, const struct exe_file *exe)
{
    *symbols = (struct symbols){.upper_word = exe_address(exe, 0)};
    if (exe->format != EXE_ELF)
        return;
    bytes_append(&symbols->file, exe->content.data, exe->content.size);
    symbols->elf = elf_memory(symbols->file.data, symbols->file.size);
    bool is_padded = true;
    for (Elf_Scn *section = NULL; is_padded && (section = elf_nextscn(symbols->elf, section));)
        is_padded = pad_section(symbols, section);
    symbols->dwarf = is_padded ? dwarf_begin_elf(symbols->elf, DWARF_C_READ, NULL) : NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(symbols->elf, section));) {
        GElf_Shdr header = {0};
        if (same_text(section_name(symbols, section, &header), NOTES_SECTION))
            add_notes(symbols, section);
        else if (header.sh_type == SHT_SYMTAB)
            add_symbols(symbols, section, header.sh_link);
    }
    if (symbols->table.count)
        qsort(symbols->table.at, symbols->table.count, sizeof *symbols->table.at, in_order);
}

static bool has_same_code(const struct exe_file *elf, const struct exe_file *raw)
{
    uint32_t a, b, address = raw->entry;
    for (; exe_word(elf, address, &a) && exe_word(raw, address, &b); address += 4)
        if (a != b)
            return false;
    return address != raw->entry;
}

void symbols_open_beside(struct symbols *symbols, const struct exe_file *exe, const char *path)
{
    const char *ending = strrchr(path, '.');
    struct exe_file elf = {0};
    bool is_beside = exe->format != EXE_ELF && ending &&
                     exe_read(&elf, path_format("%.*s.elf", (int)(ending - path), path).text,
                              &(struct diag){0}) &&
                     has_same_code(&elf, exe);
    symbols_open(symbols, is_beside ? &elf : exe);
    exe_free(&elf);
}

void symbols_close(struct symbols *symbols)
{
    dwarf_end(symbols->dwarf);
    elf_end(symbols->elf);
    bytes_free(&symbols->file);
    EACH (section, symbols->sections)
        bytes_free(section);
    ARRAY_FREE(symbols->sections);
    EACH (symbol, symbols->table)
        free(symbol->name);
    ARRAY_FREE(symbols->table);
    ARRAY_FREE(symbols->notes);
    *symbols = (struct symbols){0};
}

const struct symbol *symbols_at(const struct symbols *symbols, uint32_t address)
{
    const struct symbol *found = NULL;
    EACH (symbol, symbols->table) {
        if (symbol->address > address)
            break;
        /* A label within a function does not replace it. */
        bool is_inside = found && address - found->address < found->size;
        if (!is_inside || symbol->size)
            found = symbol->is_code && (!symbol->size || address - symbol->address < symbol->size)
                        ? symbol
                    : is_inside ? found
                                : NULL;
    }
    return found;
}

/* Goes into the scope that holds the address, and on the way back out moves from inlined code of
 * the runtime's headers to its callers. The first other function names the place. */
static void find_function(Dwarf_Die *scope, Dwarf_Files *files, uint64_t address, unsigned depth,
                          struct source_place *place)
{
    enum { DEEPEST = 64 };
    Dwarf_Die child;
    bool has_child = depth < DEEPEST && dwarf_child(scope, &child) == 0;
    while (has_child && dwarf_haspc(&child, address) <= 0)
        has_child = dwarf_siblingof(&child, &child) == 0;
    if (has_child)
        find_function(&child, files, address, depth + 1, place);
    if (place->function || dwarf_tag(scope) != DW_TAG_inlined_subroutine)
        return;
    if (is_runtime_header(place->file))
        *place = (struct source_place){
            NULL, dwarf_filesrc(files, attribute_number(scope, DW_AT_call_file), NULL, NULL),
            attribute_number(scope, DW_AT_call_line), attribute_number(scope, DW_AT_call_column)};
    else
        place->function = dwarf_diename(scope);
}

static struct source_place locate_in(Dwarf_Die *unit, uint64_t address)
{
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    Dwarf_Files *files = NULL;
    int line = 0, column = 0;
    dwarf_lineno(row, &line);
    dwarf_linecol(row, &column);
    unsigned discriminator = 0;
    dwarf_linediscriminator(row, &discriminator);
    unsigned builtin = discriminator - BUILTIN_DISCRIMINATOR;
    struct source_place place = {NULL, dwarf_linesrc(row, NULL, NULL), (uint32_t)line,
                                 (uint32_t)column,
                                 builtin < maths_builtin_count ? (uint8_t)builtin : 0};
    dwarf_getsrcfiles(unit, &files, NULL);
    find_function(unit, files, address, 0, &place);
    place.file = plain_path(place.file);
    return place;
}

struct source_place symbols_locate(const struct symbols *symbols, uint32_t address)
{
    struct source_place place = {0};
    Dwarf_Die unit;
    EACH_UNIT (unit, symbols->dwarf)
        if (!place.file && dwarf_haspc(&unit, symbols->upper_word | address) > 0)
            place = locate_in(&unit, symbols->upper_word | address);
    const struct symbol *symbol = symbols_at(symbols, address);
    if (!place.function && symbol)
        place.function = symbol->name;
    return place;
}

struct source_place symbols_locate_near(const struct symbols *symbols, uint32_t address)
{
    enum { FARTHEST = 1024 };
    struct source_place place = symbols_locate(symbols, address);
    const struct symbol *function = symbols_at(symbols, address);
    uint32_t reach = function ? MIN(address - function->address, (uint32_t)FARTHEST) : 0;
    for (uint32_t back = 4; back <= reach && place.file && !(place.line && place.column);
         back += 4) {
        struct source_place earlier = symbols_locate(symbols, address - back);
        if (place.line && earlier.line && earlier.line != place.line)
            break;
        place = earlier.line ? earlier : place;
    }
    return place;
}
