/* For the debugger: marks the statements and the variables of clang's own output with calls, which
 * outlast inlining and promotion. mirror.c then replaces them. */
#include "compiler/instrument/debug.h"

#include <llvm-c/DebugInfo.h>

struct marker {
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    struct source_variables *variables;
};

static void call_mark(const struct marker *m, const char *prefix, LLVMValueRef *operands,
                      unsigned count)
{
    LLVMValueRef mark = function_returning(m->module, prefix, LLVMVoidTypeInContext(llvm_context));
    LLVMBuildCall2(m->builder, LLVMGlobalGetValueType(mark), mark, operands, count, "");
}

/* A variable must lose its value before the statement that declares it can be stopped at. */
static bool belongs_to_birth(LLVMValueRef inst)
{
    LLVMValueRef source = LLVMIsAStoreInst(inst)    ? operand_of(inst, 0)
                          : LLVMIsAMemSetInst(inst) ? operand_of(inst, 1)
                                                    : inst;
    return starts_with(callee_name(source), UNDEFINED_PREFIX) ||
           starts_with(callee_name(inst), "llvm.lifetime.");
}

/* 0 for what is no work of the source's, such as the jump that closes a block. A `break` or a
 * `continue` stands alone in its own. */
static unsigned line_of(LLVMValueRef inst)
{
    bool is_jump = LLVMIsABranchInst(inst) && !LLVMIsConditional(inst);
    bool is_written = !LLVMGetPreviousInstruction(inst) &&
                      ends_with(LLVMGetBasicBlockName(LLVMGetInstructionParent(inst)), "then");
    return (is_jump && !is_written) || LLVMIsAPHINode(inst) || LLVMIsAAllocaInst(inst) ||
                   belongs_to_birth(inst)
               ? 0
               : position_of(inst).line;
}

/* Whether a loop goes back to the block without leaving the line. */
static bool starts_loop_of_one_line(LLVMBasicBlockRef head, unsigned line)
{
    for (LLVMBasicBlockRef block = head; block; block = LLVMGetNextBasicBlock(block)) {
        EACH_INSTRUCTION (inst, block)
            if (line_of(inst) && line_of(inst) != line)
                return false;
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++)
            if (LLVMGetSuccessor(end, i) == head)
                return true;
    }
    return false;
}

/* For a variable that is not the first of its line, as in `int a = 1, b = 2`. */
static void hoist_births(const struct marker *m, LLVMValueRef statement)
{
    for (LLVMValueRef inst = LLVMGetNextInstruction(statement), next;
         inst && !starts_with(callee_name(inst), STATEMENT_PREFIX); inst = next) {
        next = LLVMGetNextInstruction(inst);
        if (belongs_to_birth(inst) && !starts_with(callee_name(inst), "llvm.lifetime.end") &&
            position_of(inst).line == position_of(statement).line)
            move_before(m->builder, inst, statement);
    }
}

/* A statement starts where the line changes. clang lays blocks out in the order of the source, so
 * all ways into one have been seen before it, but for those that loop. */
static void mark_statements(const struct marker *m, LLVMValueRef function)
{
    enum { SEVERAL_LINES = UINT32_MAX };
    struct map entered_from = {0};
    bool is_first = true;
    EACH_BLOCK (block, function) {
        unsigned line = map_get(&entered_from, key_of(block));
        line = line && !starts_loop_of_one_line(block, line) ? line : SEVERAL_LINES;
        EACH_INSTRUCTION (inst, block) {
            if (!line_of(inst) || line_of(inst) == line)
                continue;
            line = line_of(inst);
            build_before(m->builder, inst);
            call_mark(m, STATEMENT_PREFIX, (LLVMValueRef[]){int_constant(32, is_first)}, 1);
            is_first = false;
        }
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++) {
            uint64_t next = key_of(LLVMGetSuccessor(end, i));
            unsigned known = map_get(&entered_from, next);
            map_set(&entered_from, next, !known || known == line ? line : SEVERAL_LINES);
        }
    }
    TABLE_FREE(entered_from.entries);
    EACH_IN_FUNCTION (inst, function)
        if (starts_with(callee_name(inst), STATEMENT_PREFIX))
            hoist_births(m, inst);
}

static void mark_variable(const struct marker *m, const char *prefix, LLVMValueRef value,
                          LLVMValueRef before, LLVMMetadataRef place)
{
    LLVMPositionBuilderBefore(m->builder, before);
    LLVMSetCurrentDebugLocation2(m->builder, place);
    call_mark(m, prefix, (LLVMValueRef[]){int_constant(32, m->variables->count - 1), value}, 2);
}

/* clang stores a parameter in its variable, or passes a struct by its address. */
static bool is_parameter_at(LLVMValueRef address)
{
    EACH_USE (use, address)
        if (LLVMIsAStoreInst(LLVMGetUser(use)) && !position_of(LLVMGetUser(use)).line &&
            LLVMIsAArgument(operand_of(LLVMGetUser(use), 0)))
            return true;
    return LLVMIsAArgument(address);
}

static void mark_local(const struct marker *m, const struct declaration *declared)
{
    LLVMValueRef address = declared->address;
    PUSH(*m->variables,
         (struct source_variable){declared->variable, is_parameter_at(address) ? IS_PARAMETER : 0});
    if (!is_promotable(address)) {
        mark_variable(m, ADDRESS_PREFIX, address, first_after_allocas(declared->function),
                      declared->place);
        return;
    }
    EACH_USE (use, address) {
        LLVMValueRef store = LLVMIsAStoreInst(LLVMGetUser(use));
        if (store)
            mark_variable(m, VALUE_PREFIX, operand_of(store, 0), store, declared->place);
    }
}

/* A function sees its own static variables, and a kernel also those of the program. */
static void mark_static(const struct marker *m, LLVMValueRef global)
{
    LLVMMetadataRef variable = variable_of_global(global);
    LLVMMetadataRef home = variable ? LLVMDIVariableGetScope(variable) : NULL;
    if (!home || !metadata_text(variable, DI_VARIABLE_NAME)[0] || !LLVMGetFirstUse(global))
        return;
    bool is_wide = LLVMGetMetadataKind(home) != LLVMDISubprogramMetadataKind;
    PUSH(*m->variables, (struct source_variable){variable, is_wide ? IS_PROGRAM_WIDE : 0});
    EACH_FUNCTION (function, m->module) {
        LLVMMetadataRef scope = LLVMGetSubprogram(function);
        if (scope && !LLVMIsDeclaration(function) &&
            (is_wide ? is_kernel(function) : scope == home))
            mark_variable(m, ADDRESS_PREFIX, global, first_after_allocas(function),
                          LLVMDIBuilderCreateDebugLocation(llvm_context, 0, 0, scope, NULL));
    }
}

struct source_variables instrument_mark_source(LLVMModuleRef llvm)
{
    struct source_variables variables = {0};
    struct marker m = {llvm, LLVMCreateBuilderInContext(llvm_context), &variables};
    declaration_list declarations = declarations_in(llvm);
    EACH_FUNCTION (function, llvm)
        mark_statements(&m, function);
    EACH (declared, declarations)
        mark_local(&m, declared);
    EACH_GLOBAL (global, llvm)
        mark_static(&m, global);
    return variables;
}
