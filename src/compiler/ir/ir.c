#include "compiler/ir/ir.h"

LLVMContextRef llvm_context;

struct dialect dialect = {32};

struct dialect dialect_of(LLVMModuleRef module)
{
    struct dialect found = {LLVMPointerSize(LLVMGetModuleDataLayout(module)) * 8};
    unsigned count = LLVMGetNamedMetadataNumOperands(module, LANGUAGE_VERSIONS);
    LLVMValueRef *versions = NEW(LLVMValueRef, count);
    LLVMGetNamedMetadataOperands(module, LANGUAGE_VERSIONS, versions);
    for (unsigned i = 0; i < count; i++)
        found.has_generic_pointers |=
            operand_count(versions[i]) && operand_of(versions[i], 0) != int_constant(32, 1);
    free((void *)versions);
    return found;
}

const char *const primitive_names[PRIMITIVE_COUNT] = {
    [PRIMITIVE_LOCAL_ID] = "__heddle_local_id_",
    [PRIMITIVE_GROUP_ID] = "__heddle_group_id_",
    [PRIMITIVE_GROUP_SIZE] = "__heddle_group_size_",
    [PRIMITIVE_GROUP_ORIGIN] = "__heddle_group_origin_",
    [PRIMITIVE_CHECK] = CHECKER_PREFIX,
    [PRIMITIVE_BARRIER] = "__heddle_barrier",
    [PRIMITIVE_FENCE] = "__heddle_fence",
    [PRIMITIVE_PRINTF] = "printf",
    [PRIMITIVE_READ_IMAGE] = "__heddle_read_image",
    [PRIMITIVE_WRITE_IMAGE] = "__heddle_write_image",
    [PRIMITIVE_QUERY_IMAGE] = "__heddle_query_image",
    [PRIMITIVE_SPECIAL] = "__heddle_special_",
    [PRIMITIVE_LANE] = "__heddle_lane",
    [PRIMITIVE_WARP] = "__heddle_warp",
    [PRIMITIVE_LANES] = "__heddle_lanes",
    [PRIMITIVE_BALLOT] = "__heddle_ballot",
    [PRIMITIVE_SHUFFLE] = "__heddle_shuffle",
    [PRIMITIVE_BROADCAST] = "__heddle_broadcast",
};

enum primitive primitive_of(LLVMValueRef call)
{
    const char *name = callee_name(call), *const *names = primitive_names;
    for (enum primitive which = PRIMITIVE_NONE + 1; name[0] && which < PRIMITIVE_COUNT; which++)
        if (ends_with(names[which], "_") ? starts_with(name, names[which])
                                         : same_text(name, names[which]))
            return which;
    return PRIMITIVE_NONE;
}

unsigned axis_of(LLVMValueRef call)
{
    const char *name = callee_name(call);
    return ends_with(name, "_z") ? 2 : ends_with(name, "_y");
}

const char *name_of(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

const char *source_name_of(LLVMValueRef function)
{
    const char *name = name_of(function);
    if (!starts_with(name, "_Z"))
        return name;
    char *start;
    size_t length = strtoul(name + 2, &start, 10);
    return length ? copy_text(start, strnlen(start, length)) : name;
}

LLVMValueRef direct_callee(LLVMValueRef value)
{
    return LLVMIsACallInst(value) ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
}

const char *callee_name(LLVMValueRef inst)
{
    LLVMValueRef callee = direct_callee(inst);
    return callee ? name_of(callee) : "";
}

const char *assembly_text(LLVMValueRef value)
{
    LLVMValueRef code = LLVMIsACallInst(value) ? LLVMIsAInlineAsm(LLVMGetCalledValue(value)) : NULL;
    size_t length;
    return code ? LLVMGetInlineAsmAsmString(code, &length) : NULL;
}

bool is_indirect_call(LLVMValueRef value)
{
    return LLVMIsACallInst(value) && !direct_callee(value) && !assembly_text(value);
}

bool is_call_target(LLVMUseRef use)
{
    LLVMValueRef user = LLVMGetUser(use);
    return LLVMIsACallInst(user) && LLVMGetOperandUse(user, operand_count(user) - 1) == use;
}

bool is_pointed_to(LLVMValueRef function)
{
    EACH_USE (use, function)
        if (!is_call_target(use))
            return true;
    return false;
}

bool may_call_our_code(LLVMValueRef inst)
{
    LLVMValueRef callee = direct_callee(inst);
    return callee ? !LLVMIsDeclaration(callee) : is_indirect_call(inst);
}

LLVMOpcode opcode_of(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : LLVMGetInstructionOpcode(value);
}

unsigned member_count(LLVMTypeRef type)
{
    if (is_struct(type))
        return LLVMCountStructElementTypes(type);
    return is_vector(type) ? LLVMGetVectorSize(type) : (unsigned)LLVMGetArrayLength2(type);
}

LLVMTypeRef member_type(LLVMTypeRef type, unsigned index)
{
    return is_struct(type) ? LLVMStructGetTypeAtIndex(type, index) : LLVMGetElementType(type);
}

uint32_t member_offset(LLVMTargetDataRef layout, LLVMTypeRef type, unsigned index)
{
    return (uint32_t)(is_struct(type) ? LLVMOffsetOfElement(layout, type, index)
                                      : index * LLVMABISizeOfType(layout, member_type(type, 0)));
}

unsigned integer_bits(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMPointerTypeKind)
        return dialect.pointer_bits;
    return kind == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 0;
}

LLVMValueRef incoming_from(LLVMValueRef phi, LLVMBasicBlockRef block)
{
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        if (LLVMGetIncomingBlock(phi, i) == block)
            return LLVMGetIncomingValue(phi, i);
    internal_error("a phi has no value for one of its edges");
}

unsigned metadata_kind(const char *name)
{
    return LLVMGetMDKindIDInContext(llvm_context, name, (unsigned)strlen(name));
}

LLVMValueRef *metadata_of(LLVMValueRef function, const char *name)
{
    unsigned kind = metadata_kind(name);
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(function, &count);
    LLVMValueRef *operands = NULL;
    for (unsigned i = 0; i < count && !operands; i++) {
        if (LLVMValueMetadataEntriesGetKind(entries, i) != kind)
            continue;
        LLVMValueRef node =
            LLVMMetadataAsValue(llvm_context, LLVMValueMetadataEntriesGetMetadata(entries, i));
        operands = NEW(LLVMValueRef, LLVMGetMDNodeNumOperands(node));
        LLVMGetMDNodeOperands(node, operands);
    }
    LLVMDisposeValueMetadataEntries(entries);
    return operands;
}

unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

void add_attribute(LLVMValueRef function, const char *name)
{
    LLVMAddAttributeAtIndex(function, FUNCTION_ATTRIBUTES,
                            LLVMCreateEnumAttribute(llvm_context, attribute_kind(name), 0));
}

unsigned argument_alignment(LLVMValueRef call, unsigned index)
{
    LLVMAttributeRef attribute =
        LLVMGetCallSiteEnumAttribute(call, index + 1, attribute_kind("align"));
    return attribute ? (unsigned)LLVMGetEnumAttributeValue(attribute) : 1;
}

enum lir_atomic atomic_of(LLVMValueRef inst)
{
    if (LLVMIsAAtomicCmpXchgInst(inst))
        return LIR_ATOMIC_compare_exchange;
    switch (LLVMGetAtomicRMWBinOp(inst)) {
    case LLVMAtomicRMWBinOpXchg: return LIR_ATOMIC_exchange;
    case LLVMAtomicRMWBinOpAdd: return LIR_ATOMIC_add;
    case LLVMAtomicRMWBinOpSub: return LIR_ATOMIC_sub;
    case LLVMAtomicRMWBinOpAnd: return LIR_ATOMIC_and;
    case LLVMAtomicRMWBinOpOr: return LIR_ATOMIC_or;
    case LLVMAtomicRMWBinOpXor: return LIR_ATOMIC_xor;
    case LLVMAtomicRMWBinOpMax: return LIR_ATOMIC_max;
    case LLVMAtomicRMWBinOpMin: return LIR_ATOMIC_min;
    case LLVMAtomicRMWBinOpUMax: return LIR_ATOMIC_umax;
    case LLVMAtomicRMWBinOpUMin: return LIR_ATOMIC_umin;
    case LLVMAtomicRMWBinOpFAdd: return LIR_ATOMIC_fadd;
    case LLVMAtomicRMWBinOpFMin: return LIR_ATOMIC_fmin;
    case LLVMAtomicRMWBinOpFMax: return LIR_ATOMIC_fmax;
    default: return LIR_ATOMIC_COUNT;
    }
}

enum lir_space lane_space(LLVMValueRef pointer)
{
    unsigned space = space_of(pointer);
    return space == SPACE_PRIVATE ? LIR_PRIVATE : space == SPACE_LOCAL ? LIR_LOCAL : LIR_GLOBAL;
}

bool is_kernel(LLVMValueRef function)
{
    return !LLVMIsDeclaration(function) &&
           LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv;
}

void reject_undefined(LLVMValueRef call)
{
    LLVMValueRef callee = direct_callee(call);
    if (!callee)
        reject(call, "inline assembly and calls through pointers are not supported");
    reject(call, "function '%s' is declared but never defined", source_name_of(callee));
}

LLVMValueRef declare_memory(LLVMModuleRef module, const char *name, unsigned space)
{
    LLVMValueRef memory = LLVMGetNamedGlobal(module, name);
    if (memory)
        return memory;
    LLVMTypeRef bytes = LLVMArrayType2(int_type(8), 0);
    memory = LLVMAddGlobalInAddressSpace(module, bytes, name, space);
    LLVMSetGlobalConstant(memory, space == SPACE_CONSTANT);
    return memory;
}

uint32_t place_variable(LLVMValueRef variable, uint32_t *size, LLVMValueRef where)
{
    LLVMTargetDataRef layout = layout_of(variable);
    uint64_t start = round_up(*size, LLVMPreferredAlignmentOfGlobal(layout, variable));
    uint64_t end = start + LLVMABISizeOfType(layout, LLVMGlobalGetValueType(variable));
    if (end > INT32_MAX)
        reject(where, "'%s' is too large for the device's memory", name_of(variable));
    *size = (uint32_t)end;
    return (uint32_t)start;
}

uint32_t place_variable_once(struct map *offsets, LLVMValueRef variable, uint32_t *size,
                             LLVMValueRef where)
{
    if (!map_get(offsets, key_of(variable)))
        map_set(offsets, key_of(variable), place_variable(variable, size, where) + 1);
    return map_get(offsets, key_of(variable)) - 1;
}

struct address address_of(LLVMTargetDataRef layout, LLVMValueRef gep)
{
    struct address address = {0};
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    for (unsigned i = 1; i < operand_count(gep); i++) {
        LLVMValueRef index = operand_of(gep, i);
        if (i > 1 && is_struct(type)) {
            unsigned field = (unsigned)LLVMConstIntGetZExtValue(index);
            address.offset += LLVMOffsetOfElement(layout, type, field);
            type = LLVMStructGetTypeAtIndex(type, field);
            continue;
        }
        if (i > 1)
            type = LLVMGetElementType(type);
        uint64_t scale = LLVMABISizeOfType(layout, type);
        if (LLVMIsAConstantInt(index))
            address.offset += (uint64_t)LLVMConstIntGetSExtValue(index) * scale;
        else
            PUSH(address.terms, (struct address_term){index, scale});
    }
    return address;
}

/* The operand of a binary instruction whose other one lies in a range of constants; or NULL. */
static LLVMValueRef operand_with(LLVMValueRef value, LLVMOpcode opcode, uint64_t least,
                                 uint64_t most)
{
    LLVMValueRef right = LLVMIsABinaryOperator(value) && opcode_of(value) == opcode
                             ? LLVMIsAConstantInt(operand_of(value, 1))
                             : NULL;
    return right && LLVMConstIntGetZExtValue(right) - least <= most - least ? operand_of(value, 0)
                                                                            : NULL;
}

/* The optimizer writes the extension of a truncated value as shifts, or as a mask. */
struct widening widening_of(LLVMValueRef value)
{
    if (integer_bits(LLVMTypeOf(value)) != 64)
        return (struct widening){0};
    if ((LLVMIsASExtInst(value) || LLVMIsAZExtInst(value)) &&
        integer_bits(LLVMTypeOf(operand_of(value, 0))) <= 32)
        return (struct widening){operand_of(value, 0), LLVMIsASExtInst(value) != NULL};
    LLVMValueRef raised = operand_with(value, LLVMAShr, 1, 32);
    if (raised)
        return (struct widening){operand_with(raised, LLVMShl, 32, 32), true,
                                 32 - (unsigned)LLVMConstIntGetZExtValue(operand_of(value, 1))};
    return (struct widening){operand_with(value, LLVMAnd, UINT32_MAX, UINT32_MAX)};
}

bool is_global_id(LLVMValueRef value)
{
    if (!LLVMIsABinaryOperator(value) || opcode_of(value) != LLVMAdd)
        return false;
    LLVMValueRef a = operand_of(value, 0), b = operand_of(value, 1);
    unsigned both = 1U << primitive_of(a) | 1U << primitive_of(b);
    return both == (1U << PRIMITIVE_GROUP_ORIGIN | 1U << PRIMITIVE_LOCAL_ID) &&
           axis_of(a) == axis_of(b);
}
