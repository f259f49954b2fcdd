/* Replaces the marks of debug_marks.c: by calls for the statements, and by stores to the mirror.
 * The debugger reads that copy of a variable, which leaves the optimizer free with the real one. */
#include "compiler/instrument/debug.h"

#include <llvm-c/DebugInfo.h>

enum { MIRROR_ALIGNMENT = 16 };

static LLVMValueRef add_block(struct instrumenter *in, uint32_t size)
{
    LLVMValueRef block = add_slot(in->function, LLVMArrayType2(int_type(8), size));
    LLVMSetAlignment(block, MIRROR_ALIGNMENT);
    set_mark(block, SHADOW_MARK);
    return block;
}

void mirror_start(struct instrumenter *in, const struct source_variables *variables)
{
    in->mirror = NEW(struct mirror, 1);
    *in->mirror = (struct mirror){variables, source_map_start(), add_block(in, 1)};
}

void mirror_finish(struct instrumenter *in)
{
    replace_instruction(in->mirror->block, add_block(in, MAX(in->mirror->size, 1U)));
    const char *text = source_map_text(&in->mirror->map);
    do
        PUSH(in->checks->source_map, *text);
    while (*text++);
}

bool is_address_mark(LLVMValueRef inst)
{
    return starts_with(callee_name(inst), ADDRESS_PREFIX);
}

/* Each inlined copy of a variable has room of its own. */
static struct mirror_room room_for(struct instrumenter *in, LLVMValueRef mark, uint64_t bytes,
                                   unsigned flags)
{
    struct mirror *mirror = in->mirror;
    struct source_variable variable =
        mirror->variables->at[LLVMConstIntGetZExtValue(operand_of(mark, 0))];
    LLVMMetadataRef place = LLVMInstructionGetDebugLoc(mark);
    struct inlined key = {variable.node, LLVMDILocationGetInlinedAt(place)};
    uint32_t size = (uint32_t)round_up(bytes, MIRROR_ALIGNMENT);
    if (!TABLE_FIND(mirror->offsets, &key)) {
        if (!TABLE_ADD(mirror->offsets, (struct numbered){key, mirror->size}))
            out_of_memory();
        variable.flags |= flags;
        source_map_add_variable(&mirror->map, variable, place, mirror->size, size);
        mirror->size += 2 * size;
    }
    return (struct mirror_room){TABLE_FIND(mirror->offsets, &key)->number, size};
}

struct mirror_room mirror_room_of(struct instrumenter *in, LLVMValueRef direct, uint64_t size)
{
    EACH_USE (use, direct)
        if (is_address_mark(LLVMGetUser(use)))
            return room_for(in, LLVMGetUser(use), size, 0);
    return (struct mirror_room){0};
}

LLVMValueRef mirror_address(struct instrumenter *in, struct mirror_room room, bool of_undefined)
{
    LLVMValueRef offset = int_constant(32, room.offset + (of_undefined ? room.size : 0));
    return LLVMBuildGEP2(in->builder, int_type(8), in->mirror->block, &offset, 1, "");
}

static void mirror_value(struct instrumenter *in, LLVMValueRef mark, unsigned flags)
{
    struct shadowed value = as_bits(in, shadow_of(in, operand_of(mark, 1)));
    struct mirror_room room =
        room_for(in, mark, LLVMStoreSizeOfType(in->layout, LLVMTypeOf(value.value)), flags);
    for (int of_undefined = 0; of_undefined <= 1; of_undefined++)
        LLVMSetAlignment(LLVMBuildStore(in->builder, of_undefined ? value.undefined : value.value,
                                        mirror_address(in, room, of_undefined)),
                         MIRROR_ALIGNMENT);
}

static void call_for_statement(struct instrumenter *in, LLVMValueRef mark)
{
    uint32_t number = source_map_add_statement(&in->mirror->map, LLVMInstructionGetDebugLoc(mark),
                                               !LLVMIsNull(operand_of(mark, 0)));
    call_checker(in, (struct check_site){CHECK_STATEMENT, .detail = number}, NULL,
                 &in->mirror->block, 1);
}

bool instrument_debug_mark(struct instrumenter *in, LLVMValueRef inst)
{
    if (!starts_with(callee_name(inst), DEBUG_PREFIX))
        return false;
    if (starts_with(callee_name(inst), STATEMENT_PREFIX))
        call_for_statement(in, inst);
    else if (!is_address_mark(inst))
        mirror_value(in, inst, 0);
    else if (!direct_variable_at(in, operand_of(inst, 1)))
        mirror_value(in, inst, IS_BY_ADDRESS);
    replace_with(in, (struct shadowed){0});
    return true;
}
