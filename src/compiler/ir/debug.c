/* What debug information says of the source: positions, and the names of variables. */
#include "compiler/ir/ir.h"
#include "module/maths.h"

#include <llvm-c/DebugInfo.h>

struct position position_of(LLVMValueRef value)
{
    struct position position = {.line = LLVMGetDebugLocLine(value)};
    if (position.line)
        position.file = LLVMGetDebugLocFilename(value, &position.file_length);
    if (LLVMIsAInstruction(value))
        position.column = LLVMGetDebugLocColumn(value);
    return position;
}

static struct position position_among_users(LLVMValueRef inst, unsigned depth)
{
    struct position position = position_of(inst);
    LLVMUseRef use = LLVMGetFirstUse(inst);
    return position.line || !use || !depth ? position
                                           : position_among_users(LLVMGetUser(use), depth - 1);
}

static struct position position_among_operands(LLVMValueRef value, unsigned depth)
{
    if (!LLVMIsAInstruction(value))
        return (struct position){0};
    struct position position = position_of(value);
    /* Backward, so that a store looks at its address first. */
    for (unsigned i = MIN(operand_count(value), 3U); !position.line && depth && i-- > 0;)
        position = position_among_operands(operand_of(value, i), depth - 1);
    return position;
}

/* Stores on both sides of an `if` become one store of a value that the `if` chooses. */
static struct position position_of_choice(LLVMValueRef value)
{
    struct position position = {0};
    for (unsigned i = 0; LLVMIsAPHINode(value) && !position.line && i < LLVMCountIncoming(value);
         i++)
        position = position_of(LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(value, i)));
    return position.line ? position
                         : position_among_operands(
                               LLVMIsASelectInst(value) ? operand_of(value, 0) : value, 1);
}

struct position likely_position_of(LLVMValueRef inst)
{
    enum { DEPTH = 3 };
    struct position position = position_among_users(inst, DEPTH);
    if (!position.line && LLVMIsAStoreInst(inst))
        position = position_of_choice(operand_of(inst, 0));
    return position.line ? position : position_among_operands(inst, DEPTH);
}

/* By scope: twice the number, plus one for doubles. */
static struct map enclosed_builtins;

void enclose_builtin(LLVMValueRef call, struct builtin_call builtin)
{
    LLVMMetadataRef place = LLVMInstructionGetDebugLoc(call);
    if (!place)
        return;
    unsigned line = LLVMDILocationGetLine(place), column = LLVMDILocationGetColumn(place);
    LLVMMetadataRef outer = LLVMDILocationGetScope(place);
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(LLVMGetGlobalParent(function_of(call)));
    LLVMMetadataRef file = LLVMDIScopeGetFile(outer),
                    block = LLVMDIBuilderCreateLexicalBlock(builder, outer, file, line, column),
                    scope = LLVMDIBuilderCreateLexicalBlockFile(
                        builder, block, file, BUILTIN_DISCRIMINATOR + builtin.number);
    LLVMDisposeDIBuilder(builder);
    map_set(&enclosed_builtins, key_of(scope), 2U * builtin.number + builtin.in_doubles);
    LLVMInstructionSetDebugLoc(call,
                               LLVMDIBuilderCreateDebugLocation(llvm_context, line, column, scope,
                                                                LLVMDILocationGetInlinedAt(place)));
}

/* What the optimizer has moved has no position, and goes with its user. */
struct builtin_call builtin_of(LLVMValueRef inst)
{
    enum { DEPTH = 3 };
    for (unsigned i = 0; i < DEPTH && !LLVMInstructionGetDebugLoc(inst) && LLVMGetFirstUse(inst);
         i++)
        inst = LLVMGetUser(LLVMGetFirstUse(inst));
    LLVMMetadataRef place = LLVMInstructionGetDebugLoc(inst);
    uint32_t code = place ? map_get(&enclosed_builtins, key_of(LLVMDILocationGetScope(place))) : 0;
    return (struct builtin_call){(uint8_t)(code / 2), code % 2};
}

/* All positions in a file share its node, so that is changed in place. */
static void rename_in_scope(LLVMMetadataRef scope, const char *old_name, const char *new_name)
{
    LLVMMetadataRef file = scope ? LLVMDIScopeGetFile(scope) : NULL;
    unsigned length = 0;
    const char *name = file ? LLVMDIFileGetFilename(file, &length) : NULL;
    if (length && length == strlen(old_name) && memcmp(name, old_name, length) == 0)
        LLVMReplaceMDNodeOperandWith(
            LLVMMetadataAsValue(llvm_context, file), DI_FILE_NAME,
            LLVMMDStringInContext2(llvm_context, new_name, strlen(new_name)));
}

void rename_file(LLVMModuleRef module, const char *old_name, const char *new_name)
{
    EACH_FUNCTION (function, module) {
        rename_in_scope(LLVMGetSubprogram(function), old_name, new_name);
        EACH_IN_FUNCTION (inst, function) {
            LLVMMetadataRef place = LLVMInstructionGetDebugLoc(inst);
            if (place)
                rename_in_scope(LLVMDILocationGetScope(place), old_name, new_name);
        }
    }
}

unsigned metadata_count(LLVMMetadataRef node)
{
    return node ? operand_count(LLVMMetadataAsValue(llvm_context, node)) : 0;
}

static LLVMValueRef value_in(LLVMMetadataRef node, unsigned index)
{
    return index < metadata_count(node) ? operand_of(LLVMMetadataAsValue(llvm_context, node), index)
                                        : NULL;
}

LLVMMetadataRef metadata_operand(LLVMMetadataRef node, unsigned index)
{
    return value_in(node, index) ? LLVMValueAsMetadata(value_in(node, index)) : NULL;
}

const char *metadata_text(LLVMMetadataRef node, unsigned index)
{
    unsigned length = 0;
    const char *text = value_in(node, index) ? LLVMGetMDString(value_in(node, index), &length) : "";
    return length ? copy_text(text, length) : "";
}

uint64_t metadata_number(LLVMMetadataRef node, unsigned index)
{
    LLVMValueRef number = LLVMIsAConstantInt(value_in(node, index));
    return number ? (uint64_t)MAX(LLVMConstIntGetSExtValue(number), 0) : 0;
}

#if LLVM_VERSION_MAJOR >= 22
static void add_records(declaration_list *list, LLVMValueRef function, enum record_kind kind)
{
    LLVMDbgRecordKind wanted = kind == RECORD_OF_VALUE ? LLVMDbgRecordValue : LLVMDbgRecordDeclare;
    EACH_IN_FUNCTION (inst, function)
        for (LLVMDbgRecordRef at = LLVMGetFirstDbgRecord(inst); at; at = LLVMGetNextDbgRecord(at))
            if (LLVMDbgRecordGetKind(at) == wanted)
                PUSH(*list, (struct declaration){function, LLVMDbgVariableRecordGetValue(at, 0),
                                                 LLVMDbgVariableRecordGetVariable(at),
                                                 LLVMDbgRecordGetDebugLoc(at)});
}

static declaration_list records_in(LLVMModuleRef module, enum record_kind kind)
{
    declaration_list list = {0};
    EACH_FUNCTION (function, module)
        add_records(&list, function, kind);
    return list;
}
#else
/* NULL if the record has lost it. */
static LLVMValueRef value_of_record(LLVMValueRef record)
{
    LLVMValueRef held = LLVMIsAValueAsMetadata(operand_of(record, 0));
    return held ? operand_of(held, 0) : NULL;
}

/* This C API reaches debug records only in their old form, as calls. */
static declaration_list records_in(LLVMModuleRef module, enum record_kind kind)
{
    const char *name = kind == RECORD_OF_VALUE ? "llvm.dbg.value" : "llvm.dbg.declare";
    declaration_list list = {0};
    LLVMSetIsNewDbgInfoFormat(module, false);
    EACH_FUNCTION (function, module)
        EACH_IN_FUNCTION (inst, function)
            if (same_text(callee_name(inst), name))
                PUSH(list, (struct declaration){function, value_of_record(inst),
                                                LLVMValueAsMetadata(operand_of(inst, 1)),
                                                LLVMInstructionGetDebugLoc(inst)});
    LLVMSetIsNewDbgInfoFormat(module, true);
    return list;
}
#endif

void each_binding(LLVMModuleRef module, enum record_kind kind,
                  void (*visit)(void *context, struct binding binding), void *context)
{
    declaration_list records = records_in(module, kind);
    EACH (record, records) {
        const char *name = metadata_text(record->variable, DI_VARIABLE_NAME);
        if (LLVMIsAInstruction(record->address) && name[0])
            visit(context, (struct binding){record->address, name});
    }
    ARRAY_FREE(records);
}

declaration_list declarations_in(LLVMModuleRef module)
{
    declaration_list list = {0}, records = records_in(module, RECORD_OF_ADDRESS);
    EACH (record, records)
        if (LLVMIsAAllocaInst(record->address) || LLVMIsAArgument(record->address))
            PUSH(list, *record);
    ARRAY_FREE(records);
    return list;
}

LLVMMetadataRef variable_of_global(LLVMValueRef global)
{
    size_t count;
    LLVMMetadataRef variable = NULL;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) == metadata_kind("dbg"))
            variable = LLVMDIGlobalVariableExpressionGetVariable(
                LLVMValueMetadataEntriesGetMetadata(entries, i));
    LLVMDisposeValueMetadataEntries(entries);
    return variable;
}
