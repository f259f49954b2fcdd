#define SPV_ENABLE_UTILITY_CODE
#include "compiler/spirv/rewriter.h"

#include <stdlib.h>

extern inline void SpvHasResultAndType(SpvOp op, bool *has_result, bool *has_type);

/* What the validator allows. */
enum { MOST_IDS = 1 << 22 };

/* Of SPV_INTEL_global_variable_decorations, which no released header has. */
enum { VARIABLE_HINTS = 6146, FIRST_VARIABLE_HINT, LAST_VARIABLE_HINT = 6149 };

static bool is_hidden(const struct rewriter *r, uint32_t id)
{
    return id < r->known_ids && r->is_hidden[id];
}

static bool is_dropped_decoration(const struct rewriter *r, struct spirv_inst inst)
{
    uint32_t kind = spirv_word(inst, 2);
    return kind == SpvDecorationAliasScopeINTEL || kind == SpvDecorationNoAliasINTEL ||
           (kind >= FIRST_VARIABLE_HINT && kind <= LAST_VARIABLE_HINT) ||
           (kind == SpvDecorationBuiltIn && is_hidden(r, spirv_word(inst, 1)));
}

static bool is_debug_instruction(const struct rewriter *r, struct spirv_inst inst)
{
    return inst.op == SpvOpExtInst && is_debug_set(r, spirv_word(inst, EXT_SET));
}

/* Debug information, and hints that change no result. */
static bool is_dropped(const struct rewriter *r, struct spirv_inst inst)
{
    uint32_t first = spirv_word(inst, 1);
    switch (inst.op) {
    case SpvOpExtInst: return is_debug_instruction(r, inst);
    case SpvOpExtInstImport: return is_debug_set(r, first);
    case SpvOpCapability:
        return first == SpvCapabilityMemoryAccessAliasingINTEL || first == VARIABLE_HINTS;
    case SpvOpExtension:
        return same_text(spirv_text(inst, 1), "SPV_INTEL_memory_access_aliasing") ||
               same_text(spirv_text(inst, 1), "SPV_INTEL_global_variable_decorations") ||
               same_text(spirv_text(inst, 1), "SPV_KHR_non_semantic_info");
    case SpvOpDecorate:
    case SpvOpDecorateId: return is_dropped_decoration(r, inst);
    case SpvOpName: return is_hidden(r, first) || is_debug_instruction(r, definition(r, first));
    case SpvOpDecorateString:
    case SpvOpMemberDecorateString:
    case SpvOpLine:
    case SpvOpNoLine:
    case SpvOpAliasDomainDeclINTEL:
    case SpvOpAliasScopeDeclINTEL:
    case SpvOpAliasScopeListDeclINTEL: return true;
    default: return false;
    }
}

static bool is_of_head(SpvOp op)
{
    return op <= SpvOpExtInstImport
               ? op != SpvOpUndef
               : (op >= SpvOpMemoryModel && op <= SpvOpCapability) || op == SpvOpExecutionModeId;
}

/* DPC++ leaves some variables out, and to OpenCL the list means nothing. */
static void list_all_variables(struct rewriter *r, struct spirv_inst entry)
{
    size_t kept = MIN(entry.count - 1, 3 + strlen(spirv_text(entry, 3)) / sizeof(uint32_t));
    size_t added = MIN(r->variables.count, UINT16_MAX - 1 - kept);
    bytes_put_u32(&r->sections[HEAD], (uint32_t)(1 + kept + added) << SpvWordCountShift | entry.op);
    bytes_append(&r->sections[HEAD], entry.words + 1, kept * sizeof(uint32_t));
    bytes_append(&r->sections[HEAD], r->variables.at, added * sizeof(uint32_t));
}

static void rewrite(struct rewriter *r, struct spirv_inst inst)
{
    follow_position(r, inst);
    if (is_dropped(r, inst))
        return;
    r->section = MAX(r->section, inst.op == SpvOpFunction ? FUNCTIONS
                                 : is_of_head(inst.op)    ? HEAD
                                                          : GLOBALS);
    mark_position(r, inst.op);
    if (inst.op == SpvOpEntryPoint && r->lists_variables)
        list_all_variables(r, inst);
    else
        emit_downgraded(r, inst);
}

static void hide_id(struct rewriter *r, struct spirv_inst decoration)
{
    struct spirv_inst variable = definition(r, spirv_word(decoration, 1));
    if (spirv_word(decoration, 2) == SpvDecorationLinkageAttributes &&
        function_for_id(spirv_text(decoration, 3), ID_PREFIX) && variable.op == SpvOpVariable &&
        spirv_word(variable, 3) == SpvStorageClassCrossWorkgroup) {
        memcpy(decoration.words + 3, HIDDEN_ID_PREFIX, sizeof HIDDEN_ID_PREFIX - 1);
        r->is_hidden[decoration.words[1]] = true;
    }
}

static void note_definition(struct rewriter *r, struct spirv_inst inst)
{
    bool has_result, has_type;
    SpvHasResultAndType(inst.op, &has_result, &has_type);
    uint32_t id = spirv_word(inst, 1 + has_type);
    if (has_result && id < r->known_ids)
        r->by_id[id] = inst;
    if (inst.op == SpvOpVariable && spirv_word(inst, 3) != SpvStorageClassFunction)
        PUSH(r->variables, id);
    if (inst.op == SpvOpTypeVoid)
        r->void_type = id;
    if (inst.op == SpvOpTypeInt && spirv_word(inst, 2) == 32)
        r->word_type = id;
    if (inst.op == SpvOpTypeInt && spirv_word(inst, 2) == 64)
        r->long_type = id;
    if (inst.op == SpvOpTypeFunction && inst.count == 5 && inst.words[2] == r->void_type &&
        inst.words[3] == r->word_type && inst.words[4] == r->word_type)
        r->marker_type = id;
}

static bool survey(struct rewriter *r, struct bytes *module, struct diag *diag)
{
    size_t read = SPIRV_HEADER_WORDS * sizeof(uint32_t);
    EACH_SPIRV (inst, module) {
        if (inst.op == SpvOpMemoryModel && spirv_word(inst, 2) != SpvMemoryModelOpenCL)
            return FAIL(diag, "the module is not one for OpenCL; it may be a shader for Vulkan");
        if (inst.op == SpvOpMemoryModel)
            r->pointer_bits = spirv_word(inst, 1) == SpvAddressingModelPhysical64 ? 64 : 32;
        note_definition(r, inst);
        read += inst.count * sizeof *inst.words;
    }
    EACH_SPIRV (inst, module)
        if (inst.op == SpvOpDecorate)
            hide_id(r, inst);
    return read == module->size ||
           FAIL(diag,
                "the module is not valid SPIR-V: the instruction at byte %zu is empty or cut short",
                read);
}

static void write_module(struct rewriter *r, struct bytes *module, struct bytes *out)
{
    EACH_SPIRV (inst, module)
        rewrite(r, inst);
    memcpy(module->data + SPIRV_BOUND * sizeof r->bound, &r->bound, sizeof r->bound);
    bytes_append(out, module->data, SPIRV_HEADER_WORDS * sizeof(uint32_t));
    for (enum section section = 0; section < SECTION_COUNT; section++) {
        bytes_append(out, r->sections[section].data, r->sections[section].size);
        out->failed |= r->sections[section].failed;
        bytes_free(&r->sections[section]);
    }
    order_blocks(r, out);
}

bool spirv_prepare(struct bytes *module, struct bytes *out, struct diag *diag)
{
    if (!is_spirv(module->data, module->size))
        return FAIL(diag, "the input is not SPIR-V");
    uint32_t header[SPIRV_HEADER_WORDS];
    memcpy(header, module->data, sizeof header);
    uint32_t bound = header[SPIRV_BOUND];
    if (bound > MOST_IDS)
        return FAIL(diag, "the module has ids up to %u, and the limit is %d", bound, MOST_IDS);
    struct rewriter r = {NEW(struct spirv_inst, bound), NEW(bool, bound), bound, bound,
                         .lists_variables = header[SPIRV_VERSION] >= 0x10400};
    bool is_readable = survey(&r, module, diag);
    if (is_readable)
        write_module(&r, module, out);
    TABLE_FREE(r.markers.entries);
    TABLE_FREE(r.constants.entries);
    ARRAY_FREE(r.variables);
    ARRAY_FREE(r.uninitialized);
    free(r.by_id);
    free(r.is_hidden);
    return is_readable;
}
