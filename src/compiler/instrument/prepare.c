/* Marks what only clang's own output shows: where variables are born, which branches and subscripts
 * the user wrote, and which calls are of builtins. */
#include "compiler/instrument/state.h"

#include <llvm-c/DebugInfo.h>

LLVMValueRef function_returning(LLVMModuleRef module, const char *prefix, LLVMTypeRef type)
{
    static const char *const OPAQUE[] = {"convergent", "nounwind", NULL};
    return declare_by_result(module, prefix, LLVMFunctionType(type, NULL, 0, true), OPAQUE);
}

/* Promoting a variable would turn "no value yet" into any value that suits. So it gets an opaque
 * one. The bytes of an aggregate need no name: they stay in the variable that has it. */
static void give_no_value(LLVMBuilderRef builder, LLVMModuleRef module, LLVMValueRef variable,
                          const char *name)
{
    LLVMTypeRef type = LLVMGetAllocatedType(variable);
    LLVMValueRef source =
        function_returning(module, UNDEFINED_PREFIX, is_aggregate(type) ? int_type(8) : type);
    LLVMValueRef value =
        LLVMBuildCall2(builder, LLVMGlobalGetValueType(source), source, NULL, 0, "");
    if (is_aggregate(type)) {
        uint64_t size = LLVMABISizeOfType(LLVMGetModuleDataLayout(module), type);
        LLVMBuildMemSet(builder, variable, value, int_constant(32, size), 1);
    } else {
        set_mark_text(value, NAME_MARK, name);
        LLVMSetAlignment(LLVMBuildStore(builder, value, variable), LLVMGetAlignment(variable));
    }
}

static void name_variable(void *context, struct binding binding)
{
    (void)context;
    set_mark_text(binding.value, NAME_MARK, binding.name);
}

/* Without debug information, as in a program that comes as a binary, there is only LLVM's name.
 * That has a number added if the function has had the name before. */
static void find_name(LLVMValueRef function, LLVMValueRef variable, struct bytes *out)
{
    if (has_mark(variable, NAME_MARK))
        bytes_append_text(out, mark_text(variable, NAME_MARK));
    else if (same_text(name_of(variable), "retval"))
        bytes_printf(out, "%s()", source_name_of(function));
    else
        bytes_printf(out, "%.*s", (int)strcspn(name_of(variable), "."), name_of(variable));
}

/* A variable is born wherever its lifetime starts, and without that mark with its function. */
static void mark_births(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef variable)
{
    LLVMModuleRef module = LLVMGetGlobalParent(function);
    struct bytes name = {0};
    find_name(function, variable, &name);
    set_mark_text(variable, NAME_MARK, bytes_text(&name));

    ARRAY(LLVMValueRef) births = {0};
    EACH_USE (use, variable)
        if (starts_with(callee_name(LLVMGetUser(use)), "llvm.lifetime.start"))
            PUSH(births, LLVMGetUser(use));
    LLVMMetadataRef scope = LLVMGetSubprogram(function);
    if (!births.count && scope)
        LLVMInstructionSetDebugLoc(
            variable, LLVMDIBuilderCreateDebugLocation(llvm_context, LLVMDISubprogramGetLine(scope),
                                                       0, scope, NULL));
    if (!births.count)
        PUSH(births, variable);
    EACH (birth, births) {
        LLVMValueRef next = LLVMGetNextInstruction(*birth);
        while (LLVMIsAAllocaInst(next))
            next = LLVMGetNextInstruction(next);
        LLVMPositionBuilderBefore(builder, next);
        LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(*birth));
        LLVMInstructionSetDebugLoc(variable, LLVMInstructionGetDebugLoc(*birth));
        give_no_value(builder, module, variable, bytes_text(&name));
    }
    ARRAY_FREE(births);
    bytes_free(&name);
}

static bool calls_atomic(LLVMValueRef inst)
{
    LLVMValueRef callee = direct_callee(inst);
    return callee && LLVMIsDeclaration(callee) &&
           (starts_with(source_name_of(callee), "atomic_") ||
            starts_with(source_name_of(callee), "atom_"));
}

/* `&a[n]` is a fine pointer, and `(&a[0][0])[n]` a common way to see all rows as one. */
static bool is_accessed_at_once(LLVMValueRef address)
{
    EACH_USE (use, address) {
        LLVMValueRef user = LLVMGetUser(use);
        bool is_member = is_gep(user) && operand_count(user) > 2 && LLVMIsNull(operand_of(user, 1));
        bool goes_deeper = (is_member || is_same_pointer(user)) && is_accessed_at_once(user);
        if (!goes_deeper && !LLVMIsALoadInst(user) && !LLVMIsAMemIntrinsic(user) &&
            !is_atomic(user) && !calls_atomic(user) &&
            !(LLVMIsAStoreInst(user) && operand_of(user, 0) != address))
            return false;
    }
    return true;
}

/* clang makes a select of a `?:` between constants. */
static bool decides(LLVMValueRef inst)
{
    return (LLVMIsABranchInst(inst) && LLVMIsConditional(inst)) || LLVMIsASwitchInst(inst) ||
           (LLVMIsASelectInst(inst) && !is_vector(LLVMTypeOf(operand_of(inst, 0))));
}

/* By clang's names, which are missing where an optimizer may have made other arrays of them. */
static bool is_in_member(LLVMValueRef gep)
{
    LLVMValueRef base = operand_of(gep, 0);
    return (starts_with(name_of(gep), "arraydecay") || starts_with(name_of(gep), "arrayidx")) &&
           operand_count(gep) == 3 && LLVMIsAGetElementPtrInst(base) &&
           is_struct(LLVMGetGEPSourceElementType(base));
}

static void mark_member(LLVMBuilderRef builder, LLVMValueRef gep)
{
    LLVMValueRef index = operand_of(gep, 2);
    set_mark(gep, MEMBER_MARK);
    if (!LLVMIsNull(index))
        return;
    LLVMValueRef zero =
        function_returning(LLVMGetGlobalParent(function_of(gep)), ZERO_PREFIX, LLVMTypeOf(index));
    build_before(builder, gep);
    LLVMSetOperand(gep, 2,
                   LLVMBuildCall2(builder, LLVMGlobalGetValueType(zero), zero, NULL, 0, ""));
}

static void mark_function(LLVMBuilderRef builder, LLVMValueRef function)
{
    EACH_IN_FUNCTION (inst, function) {
        if (LLVMIsAAllocaInst(inst))
            mark_births(builder, function, inst);
        else if (decides(inst))
            set_mark(inst, BRANCH_MARK);
        else if (is_gep(inst) && is_accessed_at_once(inst))
            set_mark(inst, SUBSCRIPT_MARK);
        else if (is_gep(inst) && is_in_member(inst))
            mark_member(builder, inst);
    }
    mark_results(builder, function);
    narrow_to_components(function);
}

/* The code of a builtin is instrumented too if it touches memory, or ignores or only moves some of
 * its input. */
static bool is_transparent(LLVMValueRef builtin)
{
    static const char *const CHOOSERS[] = {"select",
                                           "bitselect",
                                           "shuffle",
                                           "shuffle2",
                                           "cross",
                                           "rotate",
                                           "upsample",
                                           "bitfield_insert",
                                           "bitfield_extract_signed",
                                           "bitfield_extract_unsigned"};
    const char *name = source_name_of(builtin);
    if (starts_with(name, "async_work_group_") || same_text(name, "wait_group_events"))
        return false;
    if (starts_with(name, "convert_") && !strchr(name + strlen("convert_"), '_') &&
        !is_real(LLVMGetReturnType(LLVMGlobalGetValueType(builtin))))
        return true;
    for (size_t i = 0; i < COUNT_OF(CHOOSERS); i++)
        if (same_text(name, CHOOSERS[i]))
            return true;
    for (unsigned i = 0; i < LLVMCountParams(builtin); i++)
        if (is_pointer(LLVMTypeOf(LLVMGetParam(builtin, i))))
            return true;
    return false;
}

static void hide(LLVMValueRef builtin)
{
    struct bytes name = {0};
    bytes_printf(&name, HIDDEN_PREFIX "%s", name_of(builtin));
    LLVMSetValueName2(builtin, bytes_text(&name), name.size);
    bytes_free(&name);
}

const char *builtin_called(LLVMValueRef inst)
{
    const char *name = callee_name(inst);
    if (!starts_with(name, HIDDEN_PREFIX))
        return "";
    char *start;
    size_t length = strtoul(name + strlen(HIDDEN_PREFIX "_Z"), &start, 10);
    return copy_text(start, strnlen(start, length));
}

void instrument_prepare(LLVMModuleRef llvm)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(llvm_context);
    EACH_FUNCTION (function, llvm)
        if (starts_with(name_of(function), "heddle."))
            reject(NULL, "the name '%s' is reserved", name_of(function));
    each_binding(llvm, RECORD_OF_ADDRESS, name_variable, NULL);
    EACH_FUNCTION (function, llvm)
        if (!LLVMIsDeclaration(function))
            mark_function(builder, function);
}

void instrument_hide_builtins(LLVMModuleRef llvm)
{
    EACH_FUNCTION (function, llvm)
        if (LLVMIsDeclaration(function) && starts_with(name_of(function), "_Z") &&
            !is_transparent(function))
            hide(function);
}
