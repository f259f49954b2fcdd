/* Statements, functions and frames, from DWARF. */
#include "target/vortex/debug/debug.h"

#include <dwarf.h>

enum { DEEPEST_SCOPE = 64, MOST_FRAMES = 1 << 10 };

static const struct symbols *symbols_of(struct gpu *gpu)
{
    return vortex_of(gpu)->symbols;
}

struct debug_cache *cache_of(struct gpu *gpu)
{
    struct vortex *vortex = vortex_of(gpu);
    if (!vortex->debug_cache)
        vortex->debug_cache = calloc(1, sizeof *vortex->debug_cache);
    return vortex->debug_cache;
}

void debug_cache_close(struct vortex *vortex)
{
    struct debug_cache *cache = vortex->debug_cache;
    if (!cache)
        return;
    EACH (type, cache->all_types) {
        ARRAY_FREE((*type)->members);
        free(*type);
    }
    ARRAY_FREE(cache->all_types);
    TABLE_FREE(cache->types);
    ARRAY_FREE(cache->statements);
    ARRAY_FREE(cache->scopes);
    free(cache);
    vortex->debug_cache = NULL;
}

static bool enter_scope(struct debug_cache *cache, Dwarf_Die *scope, uint64_t address,
                        unsigned depth)
{
    bool is_namespace = dwarf_tag(scope) == DW_TAG_namespace;
    if (depth == DEEPEST_SCOPE || (!is_namespace && dwarf_haspc(scope, address) <= 0) ||
        (!is_namespace && !ARRAY_PUSH(cache->scopes, *scope)))
        return false;
    EACH_CHILD (child, scope)
        if (enter_scope(cache, child, address, depth + 1))
            return true;
    return !is_namespace;
}

struct debug_cache *find_scopes(struct gpu *gpu, uint32_t address)
{
    struct debug_cache *cache = cache_of(gpu);
    if (!cache || (cache->scopes_at == address && cache->scopes.count))
        return cache;
    cache->scopes_at = address;
    cache->scopes.count = 0;
    Dwarf_Die unit;
    EACH_UNIT (unit, symbols_of(gpu)->dwarf)
        if (enter_scope(cache, &unit, symbols_of(gpu)->upper_word | address, 0))
            break;
    return cache;
}

static struct location location_of(struct source_place place)
{
    return (struct location){place.file, place.line};
}

/* The linker leaves the rows of code that it has dropped near address 0. */
static bool is_in_code(struct gpu *gpu, uint64_t address)
{
    return address >= NULL_REACH && address >> 32 == symbols_of(gpu)->upper_word >> 32;
}

/* A step into a function ends after that. */
static bool starts_prologue(struct gpu *gpu, Dwarf_Line *row, uint32_t address)
{
    bool ends_it = false;
    dwarf_lineprologueend(row, &ends_it);
    const struct symbol *function = ends_it ? NULL : symbols_at(symbols_of(gpu), address);
    return function && function->address == address &&
           !ends_with(dwarf_linesrc(row, NULL, NULL), ".S");
}

static void add_statements(struct gpu *gpu, Dwarf_Die *unit, statement_list *list)
{
    Dwarf_Lines *rows;
    size_t count;
    for (size_t i = 0; dwarf_getsrclines(unit, &rows, &count) == 0 && i < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        Dwarf_Addr address = 0;
        bool is_statement = false, is_end = true;
        int line = 0;
        dwarf_lineaddr(row, &address);
        dwarf_linebeginstatement(row, &is_statement);
        dwarf_lineendsequence(row, &is_end);
        dwarf_lineno(row, &line);
        struct location location = {plain_path(dwarf_linesrc(row, NULL, NULL)), (uint32_t)line};
        if (!is_statement || is_end || !line || !location.file || !is_in_code(gpu, address) ||
            starts_prologue(gpu, row, (uint32_t)address))
            continue;
        if (is_runtime_header(location.file))
            location = location_of(symbols_locate(symbols_of(gpu), (uint32_t)address));
        if (location.file)
            (void)ARRAY_PUSH(*list, (struct statement){(uint32_t)address, location});
    }
}

static int by_point(const void *a, const void *b)
{
    uint32_t left = ((const struct statement *)a)->point,
             right = ((const struct statement *)b)->point;
    return (left > right) - (left < right);
}

const statement_list *list_statements(struct gpu *gpu)
{
    static const statement_list NONE;
    struct debug_cache *cache = cache_of(gpu);
    if (!cache || cache->has_statements)
        return cache ? &cache->statements : &NONE;
    Dwarf_Die unit;
    EACH_UNIT (unit, symbols_of(gpu)->dwarf)
        add_statements(gpu, &unit, &cache->statements);
    if (cache->statements.count)
        qsort(cache->statements.at, cache->statements.count, sizeof *cache->statements.at,
              by_point);
    cache->has_statements = true;
    return &cache->statements;
}

/* Where a function's parameters are in their places: the row that says so, or else its start. */
static uint32_t skip_prologue(struct gpu *gpu, const struct symbol *function)
{
    struct debug_cache *cache = find_scopes(gpu, function->address);
    for (uint32_t at = 0; cache && cache->scopes.count && at < function->size; at += 2) {
        bool is_end = false;
        dwarf_lineprologueend(dwarf_getsrc_die(cache->scopes.at, symbols_of(gpu)->upper_word |
                                                                     (function->address + at)),
                              &is_end);
        if (is_end)
            return function->address + at;
    }
    return function->address;
}

static void find_inlined(struct gpu *gpu, Dwarf_Die *scope, const char *name, unsigned depth,
                         point_list *starts)
{
    const char *own = dwarf_tag(scope) == DW_TAG_inlined_subroutine ? dwarf_diename(scope) : NULL;
    Dwarf_Addr base, start, end;
    if (own && same_text(own, name) && dwarf_ranges(scope, 0, &base, &start, &end) > 0 &&
        is_in_code(gpu, start))
        (void)ARRAY_PUSH(*starts, (uint32_t)start);
    if (depth < DEEPEST_SCOPE)
        EACH_CHILD (child, scope)
            find_inlined(gpu, child, name, depth + 1, starts);
}

void find_function(struct gpu *gpu, const char *name, point_list *starts)
{
    EACH (symbol, symbols_of(gpu)->table)
        if (symbol->is_code && same_text(symbol->name, name))
            (void)ARRAY_PUSH(*starts, skip_prologue(gpu, symbol));
    Dwarf_Die unit;
    EACH_UNIT (unit, symbols_of(gpu)->dwarf)
        find_inlined(gpu, &unit, name, 0, starts);
}

static struct location place_of_call(Dwarf_Die *unit, Dwarf_Die *inlined)
{
    Dwarf_Files *files = NULL;
    dwarf_getsrcfiles(unit, &files, NULL);
    return (struct location){
        plain_path(dwarf_filesrc(files, attribute_number(inlined, DW_AT_call_file), NULL, NULL)),
        attribute_number(inlined, DW_AT_call_line)};
}

/* What the compiler has added has no line, and counts as the code just before it. */
static struct location line_before(struct gpu *gpu, Dwarf_Die *unit, uint32_t address)
{
    enum { NEAR = 64 };
    Dwarf_Line *row = NULL;
    int line = 0;
    for (uint32_t back = 0; !line && back < NEAR; back += 2)
        dwarf_lineno(row = dwarf_getsrc_die(unit, symbols_of(gpu)->upper_word | (address - back)),
                     &line);
    return (struct location){plain_path(dwarf_linesrc(row, NULL, NULL)), (uint32_t)line};
}

/* Those of one call: the functions that are inlined at its address, and then its own. A frame's
 * scope is how many of those around the address it can see. */
static void add_frames(struct gpu *gpu, struct call_frame frame, frame_list *list)
{
    uint32_t address = frame.point - (frame.level != 0);
    struct debug_cache *cache = find_scopes(gpu, address);
    frame.scope = cache ? cache->scopes.count : 0;
    if (frame.scope)
        frame.location = line_before(gpu, cache->scopes.at, address);
    for (uint64_t i = frame.scope; i-- > 0;) {
        Dwarf_Die *scope = &cache->scopes.at[i];
        if (dwarf_tag(scope) != DW_TAG_inlined_subroutine)
            continue;
        frame.function = dwarf_diename(scope);
        if (!is_runtime_header(frame.location.file))
            (void)ARRAY_PUSH(*list, frame);
        frame.location = place_of_call(cache->scopes.at, scope);
        frame.scope = i;
    }
    const struct symbol *symbol = symbols_at(symbols_of(gpu), address);
    frame.function = symbol ? symbol->name : NULL;
    (void)ARRAY_PUSH(*list, frame);
}

/* The checker has followed the calls, so code without tables of frames has a backtrace too. */
void list_frames(struct gpu *gpu, const struct warp_view *warp, uint32_t lane, frame_list *list)
{
    const struct thread_shadow *thread = thread_in(gpu, warp, lane);
    add_frames(gpu, (struct call_frame){.point = warp->point}, list);
    for (uint32_t level = 1; level <= thread->calls.count && list->count < MOST_FRAMES; level++)
        add_frames(
            gpu,
            (struct call_frame){.point = thread->calls.at[thread->calls.count - level].return_pc,
                                .level = level},
            list);
}
