#include "module/image_call.h"
#include "module/module.h"

#define CHECK_ARRAYS(X) X(sites) X(variables) X(strings) X(layouts) X(source_map)

void checks_write(const struct checks *checks, struct bytes *out)
{
#define AS_WRITE(array) BYTES_PUT_ARRAY(out, checks->array);
    CHECK_ARRAYS(AS_WRITE)
    bytes_put_u32(out, checks->private_size);
}

void checks_read(struct checks *checks, struct reader *in)
{
#define AS_READ(array) READER_ARRAY(in, checks->array);
    CHECK_ARRAYS(AS_READ)
    checks->private_size = reader_u32(in);
}

void checks_free(struct checks *checks)
{
#define AS_FREE(array) ARRAY_FREE(checks->array);
    CHECK_ARRAYS(AS_FREE)
}

static bool site_is_valid(const struct checks *checks, const struct check_site *site)
{
    unsigned spaces = LIR_SPACE_COUNT + (site->op >= CHECK_LOAD && site->op <= CHECK_COPY);
    if (check_moves_value(site->op) &&
        (site->size - 1 >= 8 || site->count - 1 >= CHECK_MOST_ELEMENTS))
        return false;
    return site->op < CHECK_OP_COUNT && site->space < spaces && site->from_space < spaces &&
           MAX(site->variable, site->from_variable) < checks->variables.count &&
           site->position.file < checks->strings.count &&
           (site->op != CHECK_ATOMIC || (site->count == 1 && site->detail < LIR_ATOMIC_COUNT)) &&
           (site->op != CHECK_RESULT || site->detail < RESULT_COUNT) &&
           (site->op != CHECK_COPY || (uint64_t)site->layout + site->size <= checks->layouts.count);
}

static bool variable_is_valid(const struct checks *checks, const struct check_variable *variable,
                              uint32_t argument_count)
{
    if (variable->kind == VARIABLE_PRIVATE &&
        (uint64_t)variable->place + variable->size > checks->private_size)
        return false;
    return variable->space < LIR_SPACE_COUNT && variable->name < checks->strings.count &&
           variable->position.file < checks->strings.count &&
           (variable->kind != VARIABLE_ARGUMENT || variable->place < argument_count);
}

static bool call_is_valid(const struct checks *checks, const struct lir_program *program,
                          const struct lir_call *call, uint32_t statics)
{
    if (call->helper - HELPER_CHECK >= checks->sites.count)
        return false;
    const struct check_site *site = &checks->sites.at[call->helper - HELPER_CHECK];
    uint32_t value = 2 * site->count + 1;
    const uint32_t counts[CHECK_OP_COUNT][2] = {[CHECK_BEGIN] = {statics},
                                                [CHECK_LOAD] = {3, value},
                                                [CHECK_STORE] = {3 + value},
                                                [CHECK_ATOMIC] = {9, 3},
                                                [CHECK_FILL] = {7},
                                                [CHECK_COPY] = {7},
                                                [CHECK_SUBSCRIPT] = {4},
                                                [CHECK_DIRECT] = {6},
                                                [CHECK_USE] = {4},
                                                [CHECK_RESULT] = {3},
                                                [CHECK_WARP_BARRIER] = {1},
                                                [CHECK_OFFER] = {1},
                                                [CHECK_EXCHANGE] = {3, 1},
                                                [CHECK_BARRIER] = {2},
                                                [CHECK_ASYNC_COPY] = {10},
                                                [CHECK_WAIT] = {5},
                                                [CHECK_EVENT] = {0, 1},
                                                [CHECK_STATEMENT] = {1},
                                                [CHECK_READ_IMAGE] = {IMAGE_OPERAND_COUNT + 7, 1},
                                                [CHECK_WRITE_IMAGE] = {IMAGE_OPERAND_COUNT + 7}};
    return call->reads == counts[site->op][0] && call->writes == counts[site->op][1] &&
           (uint64_t)call->first + call->reads + call->writes <= program->call_operands.count &&
           (!call->load.window ||
            (site->op == CHECK_LOAD && call->load.window == site->variable &&
             call->load.size == site->size && call->load.count == site->count &&
             call->load.has_holes == (site->space == LIR_LOCAL)));
}

bool checks_verify(const struct checks *checks, const struct lir_program *program,
                   uint32_t argument_count, struct diag *diag)
{
    bool is_valid = !checks->sites.count ||
                    (checks->strings.count && !checks->strings.at[checks->strings.count - 1] &&
                     checks->variables.count > TAG_NAMELESS &&
                     !((checks->sites.count - 1) >> CHECK_SITE_BITS) &&
                     checks->private_size <= CHECK_MOST_PRIVATE && checks->private_size % 4 == 0);
    uint32_t statics = 0;
    EACH (site, checks->sites)
        is_valid &= site_is_valid(checks, site);
    EACH (variable, checks->variables) {
        is_valid &= variable_is_valid(checks, variable, argument_count);
        statics += variable->kind == VARIABLE_STATIC;
    }
    EACH (call, program->calls)
        is_valid = is_valid &&
                   (call->helper < HELPER_CHECK ? !call->load.window
                                                : call_is_valid(checks, program, call, statics));
    return is_valid || FAIL(diag, "the tables for the checker do not fit the code");
}
