#include "compiler/lower/lowering.h"

lir_reg new_reg(struct lowering *l, enum lir_class class)
{
    PUSH(l->program->regs, (struct lir_reg_info){.class = class});
    return l->program->regs.count - 1;
}

lir_reg input_reg(struct lowering *l, enum lir_input input, enum lir_class class, uint64_t value)
{
    lir_reg reg = map_get(&l->inputs[input][class], value);
    if (!reg) {
        reg = new_reg(l, class);
        l->program->regs.at[reg] = (struct lir_reg_info){class, input, value};
        map_set(&l->inputs[input][class], value, reg);
    }
    return reg;
}

lir_reg constant(struct lowering *l, unsigned bits, uint64_t value)
{
    value &= low_bits(bits);
    return input_reg(l, LIR_CONSTANT, class_for(bits, false), bits == 1 ? -value : value);
}

bool is_constant(const struct lowering *l, lir_reg reg, uint64_t value)
{
    const struct lir_reg_info *info = &l->program->regs.at[reg];
    return info->input == LIR_CONSTANT && info->value == value;
}

void start_instruction(struct lowering *l, LLVMValueRef inst)
{
    l->inst = inst;
    l->is_uniform = !l->verify && is_uniform(l->divergence, inst);
    l->is_counted = true;
    l->guest = 0;
}

/* LLVM keeps one copy of each name, so its address can be the key. */
static uint32_t file_name(struct lowering *l, struct position position)
{
    if (!position.line)
        return 0;
    uint32_t known = map_get(&l->file_names, key_of(position.file));
    if (known)
        return known - 1;
    uint32_t offset = l->program->strings.count;
    for (unsigned i = 0; i < position.file_length; i++)
        PUSH(l->program->strings, position.file[i]);
    PUSH(l->program->strings, '\0');
    map_set(&l->file_names, key_of(position.file), offset + 1);
    return offset;
}

static uint32_t add_guest(struct lowering *l, struct position position)
{
    struct lir_guest guest = {file_name(l, position), position.line, position.column};
    PUSH(l->program->guests, guest);
    return l->program->guests.count - 1;
}

void start_program(struct lowering *l, LLVMValueRef function)
{
    PUSH(l->program->strings, '\0');
    new_reg(l, LIR_SCALAR32);
    add_guest(l, position_of(function));
}

static bool is_native(LLVMValueRef inst)
{
    return primitive_of(inst) == PRIMITIVE_SPECIAL ||
           (opcode_of(inst) == LLVMFDiv && LLVMGetTypeKind(LLVMTypeOf(inst)) == LLVMFloatTypeKind &&
            LLVMGetFastMathFlags(inst) & LLVMFastMathAllowReciprocal);
}

static void start_guest(struct lowering *l)
{
    LLVMValueRef inst = l->inst;
    l->guest = add_guest(l, likely_position_of(inst));
    struct lir_guest *guest = &l->program->guests.at[l->guest];
    struct builtin_call builtin = builtin_of(inst);
    guest->builtin = builtin.number;
    guest->indexes = (uint8_t)map_get(&l->indexing, key_of(inst));
    guest->is_native = is_native(inst);
    guest->in_doubles = builtin.number ? builtin.in_doubles
                                       : has_doubles(inst) || (operand_count(inst) &&
                                                               has_doubles(operand_of(inst, 0)));
}

void append(struct lowering *l, struct lir_inst inst)
{
    if (l->is_counted && !l->guest)
        start_guest(l);
    inst.guest = l->is_counted ? l->guest : 0;
    PUSH(l->program->insts, inst);
    l->program->blocks.at[l->program->blocks.count - 1].count++;
}

/* A uniform result can have varying operands, as in (id + a) - (id + b). Any one lane gives it. */
static lir_reg one_lane_of(struct lowering *l, lir_reg reg)
{
    if (!lir_is_vector(l->program, reg))
        return reg;
    unsigned bits = lir_reg_size(l->program, reg) * 8;
    lir_reg scalar = new_reg(l, class_for(bits, false));
    append(l, (struct lir_inst){bits == 32 ? LIR_first_i32 : LIR_first_i64, .result = scalar,
                                .operand = {reg}});
    return scalar;
}

lir_reg emit3(struct lowering *l, enum lir_op op, lir_reg a, lir_reg b, lir_reg c)
{
    struct lir_inst inst = {(uint16_t)op, .operand = {a, b, c}};
    bool varies = !l->is_uniform && lir_ops[op].operand[0] == LIR_MASK;
    for (unsigned i = 0; i < 3; i++) {
        if (l->is_uniform)
            inst.operand[i] = one_lane_of(l, inst.operand[i]);
        varies |= lir_is_vector(l->program, inst.operand[i]);
    }
    inst.result = new_reg(l, lir_class_of(lir_ops[op].result, varies));
    append(l, inst);
    return inst.result;
}

uint32_t add_call(struct lowering *l, enum helper helper, const lir_reg *operands, unsigned reads,
                  unsigned writes)
{
    struct lir_program *program = l->program;
    PUSH(program->calls, (struct lir_call){helper, program->call_operands.count, reads, writes});
    for (unsigned i = 0; i < reads + writes; i++)
        PUSH(program->call_operands, operands[i]);
    return program->calls.count - 1;
}

void emit_call(struct lowering *l, enum helper helper, const lir_reg *operands, unsigned reads,
               unsigned writes)
{
    append(l, (struct lir_inst){LIR_call, .imm = add_call(l, helper, operands, reads, writes)});
}

label new_label(struct lowering *l)
{
    PUSH(l->labels, NO_BLOCK);
    return l->labels.count - 1;
}

void start_block(struct lowering *l, label name)
{
    l->labels.at[name] = l->program->blocks.count;
    PUSH(l->program->blocks, (struct lir_block){.first = l->program->insts.count});
}

void end_block(struct lowering *l, struct lir_inst terminator, label first, label second)
{
    append(l, terminator);
    struct lir_block *block = &l->program->blocks.at[l->program->blocks.count - 1];
    block->next[0] = first;
    block->next[1] = second;
}

void resolve_labels(struct lowering *l)
{
    EACH (block, l->program->blocks)
        for (unsigned i = 0; i < lir_ops[lir_terminator(l->program, block)->op].successors; i++)
            block->next[i] = l->labels.at[block->next[i]];
}

void reject_unsupported(const struct lowering *l, LLVMValueRef what)
{
    const char *text = LLVMPrintValueToString(what);
    text += strspn(text, " ");
    const char *end = strstr(text, ", !");
    reject(l->inst, "heddle does not support what this compiles to: %.*s",
           (int)(end ? (size_t)(end - text) : strlen(text)), text);
}
