#include "target/vc4/syntax/statement.h"

#include "base/text.h"

static bool check_count(struct assembler *as, const struct statement *s, size_t least, size_t most)
{
    size_t bound = s->count < least ? least : most;
    return (s->count >= least && s->count <= most) ||
           vc4_fail(as, "'%.*s' takes %s%zu operand%s", TOKEN(s->mnemonic),
                    least == most      ? ""
                    : s->count < least ? "at least "
                                       : "at most ",
                    bound, PLURAL(bound));
}

static bool is_plain(struct extensions extensions)
{
    return !extensions.sets_flags && !extensions.has_condition &&
           !extensions.has_branch_condition && !is_packed(extensions.pack) &&
           !is_packed(extensions.unpack);
}

bool vc4_check_plain(struct assembler *as, struct extensions rest)
{
    return is_plain(rest) || vc4_fail(as, "an extension here has nothing to apply to");
}

/* Takes the extension out, so that what is left can be refused. */
static bool move_packing(struct assembler *as, struct packing *from, struct packing *to)
{
    if (!is_packed(*from))
        return true;
    if (is_packed(*to))
        return vc4_fail(as, "this register has its packing already");
    *to = *from;
    *from = (struct packing){0};
    return true;
}

static bool apply_to_destination(struct assembler *as, struct extensions *from,
                                 struct operation *to)
{
    if (from->has_condition && to->condition != COND_ALWAYS)
        return vc4_fail(as, "this destination has two conditions");
    to->condition = from->has_condition ? from->condition : to->condition;
    to->sets_flags |= from->sets_flags;
    from->has_condition = from->sets_flags = false;
    return move_packing(as, &from->pack, &to->destination.packing);
}

/* The mnemonic's extensions go to the first. */
static bool take_destination(struct assembler *as, struct statement *s, size_t index,
                             struct operation *operation)
{
    struct argument *argument = &s->arguments[index];
    struct value value = argument->value;
    operation->is_there = true;
    operation->condition = COND_ALWAYS;
    operation->destination = NO_REGISTER;
    if (index < s->count) {
        as->frame->part = argument->place;
        if (value.kind != A_REGISTER)
            return vc4_fail(as, "a destination is a register or '-', not %s", vc4_kind_name(value));
        if (!value.reg.is_writable)
            return vc4_fail(as, "this register cannot be written%s",
                            value.reg.address == WRITE_R5 ? "; use r5quad or r5rep" : "");
        operation->destination = value.reg;
    }
    return apply_to_destination(as, &s->extensions, operation) &&
           apply_to_destination(as, &argument->extensions, operation) &&
           vc4_check_plain(as, argument->extensions);
}

static bool take_operand(struct assembler *as, struct argument *argument, struct operand *operand)
{
    as->frame->part = argument->place;
    *operand = (struct operand){argument->value.kind != A_REGISTER};
    if (operand->is_immediate)
        return vc4_check(as, vc4_word_of(argument->value, &operand->word, &as->diag)) &&
               vc4_check_plain(as, argument->extensions);
    operand->reg = argument->value.reg;
    return (operand->reg.is_readable || vc4_fail(as, "this register cannot be read")) &&
           move_packing(as, &argument->extensions.unpack, &operand->reg.packing) &&
           vc4_check_plain(as, argument->extensions);
}

static bool is_r4(struct named_register reg)
{
    return reg.is_accumulator && reg.address == ADDRESS_OF_R4;
}

/* The mnemonic's unpacking goes to the operand that can give its type. */
static bool apply_unpack(struct assembler *as, struct packing *unpack, struct operation *operation)
{
    bool on_floats = vc4_ops[operation->op].takes_floats, is_taken = false;
    for (size_t i = 0; i < 2 && is_packed(*unpack); i++) {
        struct named_register *reg = &operation->operands[i].reg;
        bool suits_a = operation->is_move || !unpack->type || (unpack->type == 'f') == on_floats;
        if (is_r4(*reg) ? unpack->type != 'i'
                        : reg->files == IN_A && !reg->is_accumulator && suits_a) {
            struct packing copy = *unpack;
            if (!move_packing(as, &copy, &reg->packing))
                return false;
            is_taken = true;
        }
    }
    *unpack = is_taken ? (struct packing){0} : *unpack;
    return true;
}

/* Shifts use only five bits, and -16 is a small immediate where 16 is none. */
static void fit_immediate(struct operation *operation)
{
    struct operand *second = &operation->operands[1];
    if (second->is_immediate && operation->op >= VC4_shr && operation->op <= VC4_shl)
        second->word = (uint32_t)sign_extend(second->word, 5);
    if (second->is_immediate && second->word == 16 &&
        (operation->op == VC4_add || operation->op == VC4_sub)) {
        operation->op = operation->op == VC4_add ? VC4_sub : VC4_add;
        second->word = (uint32_t)-16;
    }
}

bool vc4_make_operation(struct assembler *as, struct statement *s, struct part *part)
{
    struct operation *operation = part->operations;
    size_t operands = vc4_ops[operation->op].operands;
    if (!check_count(as, s, operands ? 1 + operands : 0, 1 + operands) ||
        !take_destination(as, s, 0, operation))
        return false;
    for (size_t i = 0; i < operands; i++)
        if (!take_operand(as, &s->arguments[1 + i], &operation->operands[i]))
            return false;
    if (operands == 1)
        operation->operands[1] = operation->operands[0];
    fit_immediate(operation);
    return apply_unpack(as, &s->extensions.unpack, operation);
}

static bool take_destinations(struct assembler *as, struct statement *s, size_t count,
                              struct part *part)
{
    return take_destination(as, s, 0, &part->operations[0]) &&
           (count == 1 || take_destination(as, s, 1, &part->operations[1]));
}

static bool take_vector(struct assembler *as, struct value vector, struct part *part)
{
    bool is_large = vector.integer & HAS_LARGE_LANE;
    if (part->fields.unpack == LOAD_WORD)
        part->fields.unpack = is_large ? LOAD_UNSIGNED_LANES : LOAD_SIGNED_LANES;
    part->fields.immediate = (uint32_t)vector.integer;
    return (part->fields.unpack == LOAD_SIGNED_LANES && !is_large) ||
           (part->fields.unpack == LOAD_UNSIGNED_LANES && !(vector.integer & HAS_NEGATIVE_LANE)) ||
           vc4_fail(as, "this instruction cannot load those lanes");
}

bool vc4_make_load(struct assembler *as, struct statement *s, struct part *part)
{
    if (!check_count(as, s, 2, 3) || !take_destinations(as, s, s->count - 1, part))
        return false;
    struct argument *last = &s->arguments[s->count - 1];
    uint32_t word;
    as->frame->part = last->place;
    part->kind = PART_LOAD;
    part->fields.sig = SIGNAL_load;
    if (!vc4_check_plain(as, last->extensions))
        return false;
    if (last->value.kind == A_VECTOR)
        return take_vector(as, last->value, part);
    if (last->value.kind == A_SEMAPHORE && part->fields.unpack == LOAD_WORD) {
        part->fields.unpack = LOAD_SEMAPHORE;
        last->value.kind = AN_INTEGER;
    }
    if (!vc4_check(as, vc4_word_of(last->value, &word, &as->diag)))
        return false;
    part->fields.immediate = word | (token_is(s->mnemonic, "sacq") ? SEMAPHORE_ACQUIRES : 0);
    return !token_is(s->mnemonic, "srel") || !(word & SEMAPHORE_ACQUIRES) ||
           vc4_fail(as, "the semaphores have the numbers 0 to %d", SEMAPHORES - 1);
}

bool vc4_make_move(struct assembler *as, struct statement *s, struct part *part)
{
    if (!check_count(as, s, 2, 3))
        return false;
    struct argument *last = &s->arguments[s->count - 1];
    if (last->value.kind != A_REGISTER && (!is_number(last->value) || s->count == 3)) {
        part->operations[0] = (struct operation){0};
        return vc4_make_load(as, s, part);
    }
    struct operation *move = part->operations;
    if (!take_operand(as, last, move->operands))
        return false;
    move->operands[1] = move->operands[0];
    move->is_move = true;
    move->is_constant = move->operands[0].is_immediate;
    move->word = move->operands[0].word;
    if (!apply_unpack(as, &s->extensions.unpack, move))
        return false;
    part->operations[1] = s->count == 3 ? *move : (struct operation){0};
    return take_destinations(as, s, s->count - 1, part);
}

bool vc4_make_read(struct assembler *as, struct statement *s, struct part *part)
{
    struct operand *operand = part->operations[0].operands;
    part->kind = PART_READ;
    return check_count(as, s, 1, 1) && take_operand(as, s->arguments, operand) &&
           ((!operand->reg.is_accumulator && !operand->reg.rotation &&
             !is_packed(operand->reg.packing)) ||
            vc4_fail(as, "'read' takes a plain register of a file, or a small immediate"));
}

static bool take_target(struct assembler *as, struct argument *target, struct part *part,
                        bool *has_offset)
{
    struct value value = target->value;
    struct named_register reg = value.reg;
    uint32_t word;
    as->frame->part = target->place;
    if (value.kind == A_REGISTER && reg.address == READ_NOTHING)
        return true;
    if (value.kind == A_REGISTER && !part->fields.reg && reg.files == IN_A &&
        reg.address < FILE_SIZE && !reg.rotation && !is_packed(reg.packing)) {
        part->fields.reg = true;
        part->fields.raddr_br = reg.address;
        return true;
    }
    if ((value.kind != AN_INTEGER && value.kind != A_LABEL) || *has_offset)
        return vc4_fail(as, "a branch goes to a label or an integer, plus one of ra0 to ra31");
    *has_offset = true;
    part->has_label = value.kind == A_LABEL && part->fields.rel;
    if (!vc4_check(as, vc4_word_of(integer_value(value.integer), &word, &as->diag)))
        return false;
    part->fields.immediate = word;
    return true;
}

/* The bit for the flags is also the lowest of the register's number. */
bool vc4_make_branch(struct assembler *as, struct statement *s, struct part *part)
{
    struct extensions *extensions = &s->extensions;
    size_t destinations = s->count == LONGEST_LIST ? 2 : 1;
    bool has_offset = false, sets_flags = extensions->sets_flags;
    part->kind = PART_BRANCH;
    part->fields.sig = SIGNAL_branch;
    part->fields.rel = token_is(s->mnemonic, "brr");
    part->fields.cond_br = extensions->has_branch_condition ? extensions->condition : BRANCH_ALWAYS;
    extensions->has_branch_condition = extensions->sets_flags = false;
    if (extensions->has_condition)
        return vc4_fail(as, "a branch asks about all lanes or any, as in .allz or .anynz");
    for (size_t i = 0; i < s->count; i++)
        if (!vc4_check_plain(as, s->arguments[i].extensions))
            return false;
    if (!check_count(as, s, 2, LONGEST_LIST) || !vc4_check_plain(as, *extensions) ||
        !take_destinations(as, s, destinations, part))
        return false;
    for (size_t i = destinations; i < s->count; i++)
        if (!take_target(as, &s->arguments[i], part, &has_offset))
            return false;
    if (sets_flags && part->fields.reg && !part->fields.sf)
        return vc4_fail(as, "a branch through a register sets the flags just if its number is odd");
    part->fields.sf |= sets_flags;
    return true;
}

bool vc4_make_signal(struct assembler *as, struct statement *s, struct part *part)
{
    part->kind = PART_SIGNAL;
    return check_count(as, s, 0, 0);
}
