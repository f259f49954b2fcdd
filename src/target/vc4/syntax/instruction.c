/* line = ";"? part (";" part)* ";"?
 * part = mnemonic extension* (argument ("," argument)*)?
 * argument = value extension* */
#include "base/text.h"
#include "target/vc4/syntax/assembler.h"
#include "target/vc4/syntax/names.h"

#include <stdio.h>

enum { LONGEST_LIST = 4 };

struct extensions {
    bool sets_flags, has_condition, has_branch_condition;
    uint8_t condition;
    struct packing pack, unpack;
};

struct argument {
    struct value value;
    struct extensions extensions;
    const char *place;
};

struct statement {
    struct token mnemonic;
    struct extensions extensions;
    struct argument arguments[LONGEST_LIST];
    size_t count;
};

static struct token without(struct token word, const char *prefix)
{
    int length = starts_with(word.at, prefix) ? (int)strlen(prefix) : 0;
    return (struct token){word.at + length, word.length - length};
}

static bool find_condition(struct token word, uint8_t *condition)
{
    static const char *const BY_FLAG[CONDITIONS] = {[COND_FLAG_SET] = "zs", "zc", "ns", "nc", "cs"};
    word = without(word, "if");
    for (*condition = 0; *condition < CONDITIONS; ++*condition) {
        const char *name = vc4_condition_names[*condition];
        if (token_is(word, name + (starts_with(name, "if") ? 2 : 0)) ||
            token_is(word, BY_FLAG[*condition]))
            return true;
    }
    return false;
}

static bool find_branch_condition(struct token word, uint8_t *condition)
{
    uint8_t lanes;
    bool is_any = starts_with(word.at, "any");
    if (!is_any && !starts_with(word.at, "all"))
        return false;
    word = without(word, is_any ? "any" : "all");
    /* For a branch, vc4asm's manual has this mean that the carry is clear. */
    word = token_is(word, "nc") ? (struct token){"cc", 2} : word;
    if (!find_condition(word, &lanes) || lanes < COND_FLAG_SET)
        return false;
    *condition = (uint8_t)((lanes - COND_FLAG_SET) / 2 * 4 + (is_any ? IF_ANY_SET : 0) + lanes % 2);
    return true;
}

static bool add_extension(struct token word, struct extensions *to)
{
    bool had_condition = to->has_condition || to->has_branch_condition;
    if (token_is(word, "setf") || token_is(word, "sf"))
        return (to->sets_flags = true);
    if (starts_with(word.at, "pack"))
        return !is_packed(to->pack) && vc4_packing_named(without(word, "pack"), &to->pack);
    if (starts_with(word.at, "unpack"))
        return !is_packed(to->unpack) && vc4_packing_named(without(word, "unpack"), &to->unpack);
    return !had_condition &&
           ((to->has_branch_condition = find_branch_condition(word, &to->condition)) ||
            (to->has_condition = find_condition(word, &to->condition)));
}

static bool read_extensions(struct assembler *as, struct extensions *extensions)
{
    while (*as->at == '.') {
        as->frame->part = as->at++;
        struct token word = vc4_word_at(as->at);
        as->at += word.length;
        if (!add_extension(word, extensions))
            return vc4_fail(as, "'.%.*s' is no extension, or is the second of its kind",
                            TOKEN(word));
    }
    return true;
}

static bool ends_part(struct assembler *as)
{
    return vc4_peek(as) == ';' || vc4_peek(as) == '\n';
}

static bool read_arguments(struct assembler *as, struct statement *s)
{
    if (!read_extensions(as, &s->extensions))
        return false;
    while (!ends_part(as)) {
        if (s->count == LONGEST_LIST || (s->count && !vc4_accept(as, ',')))
            return vc4_fail_expecting(as, s->count == LONGEST_LIST ? "';'" : "',' or ';'");
        struct argument *argument = &s->arguments[s->count++];
        if (!vc4_read_value(as, &argument->value))
            return false;
        argument->place = as->frame->part;
        if (!read_extensions(as, &argument->extensions))
            return false;
    }
    as->frame->part = s->mnemonic.at;
    return true;
}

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

static bool check_plain(struct assembler *as, struct extensions rest)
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
           check_plain(as, argument->extensions);
}

static bool take_operand(struct assembler *as, struct argument *argument, struct operand *operand)
{
    as->frame->part = argument->place;
    *operand = (struct operand){argument->value.kind != A_REGISTER};
    if (operand->is_immediate)
        return vc4_check(as, vc4_word_of(argument->value, &operand->word, &as->diag)) &&
               check_plain(as, argument->extensions);
    operand->reg = argument->value.reg;
    return (operand->reg.is_readable || vc4_fail(as, "this register cannot be read")) &&
           move_packing(as, &argument->extensions.unpack, &operand->reg.packing) &&
           check_plain(as, argument->extensions);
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

static bool make_operation(struct assembler *as, struct statement *s, struct part *part)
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

static bool make_load(struct assembler *as, struct statement *s, struct part *part)
{
    if (!check_count(as, s, 2, 3) || !take_destinations(as, s, s->count - 1, part))
        return false;
    struct argument *last = &s->arguments[s->count - 1];
    uint32_t word;
    as->frame->part = last->place;
    part->kind = PART_LOAD;
    part->fields.sig = SIGNAL_load;
    if (!check_plain(as, last->extensions))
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

static bool make_move(struct assembler *as, struct statement *s, struct part *part)
{
    if (!check_count(as, s, 2, 3))
        return false;
    struct argument *last = &s->arguments[s->count - 1];
    if (last->value.kind != A_REGISTER && (!is_number(last->value) || s->count == 3)) {
        part->operations[0] = (struct operation){0};
        return make_load(as, s, part);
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

static bool make_read(struct assembler *as, struct statement *s, struct part *part)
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
static bool make_branch(struct assembler *as, struct statement *s, struct part *part)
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
        if (!check_plain(as, s->arguments[i].extensions))
            return false;
    if (!check_count(as, s, 2, LONGEST_LIST) || !check_plain(as, *extensions) ||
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

static bool make_signal(struct assembler *as, struct statement *s, struct part *part)
{
    part->kind = PART_SIGNAL;
    return check_count(as, s, 0, 0);
}

struct mnemonic {
    const char *name;
    bool (*make)(struct assembler *as, struct statement *s, struct part *part);
    enum vc4_op op;
    bool is_pinned;
    union vc4_inst fields;
};

/* Those of the ops, the signals and the loads come first. The name is NULL in a gap. */
static bool mnemonic_at(unsigned index, struct mnemonic *mnemonic)
{
    static const struct mnemonic OTHERS[] = {
        {"mov", make_move},
        {"amov", make_move, VC4_or, true},
        {"mmov", make_move, VC4_v8min, true},
        {"anop", make_operation, VC4_nop, true},
        {"mv8adds", make_operation, VC4_v8adds, true},
        {"mv8subs", make_operation, VC4_v8subs, true},
        {"read", make_read},
        {"bra", make_branch},
        {"brr", make_branch},
        {"srel", make_load, .fields = {.unpack = LOAD_SEMAPHORE}},
        {"sacq", make_load, .fields = {.unpack = LOAD_SEMAPHORE}},
    };
    if (index < VC4_OP_COUNT)
        *mnemonic =
            (struct mnemonic){vc4_ops[index].name, make_operation, index, index == VC4_mnop};
    else if ((index -= VC4_OP_COUNT) < SIGNAL_load)
        *mnemonic =
            (struct mnemonic){vc4_signal_name(index), make_signal, .fields = {.sig = index}};
    else if ((index -= SIGNAL_load) < LOAD_SEMAPHORE)
        *mnemonic =
            (struct mnemonic){vc4_load_names[index], make_load, .fields = {.unpack = index}};
    else if ((index -= LOAD_SEMAPHORE) < COUNT_OF(OTHERS))
        *mnemonic = OTHERS[index];
    else
        return false;
    return true;
}

static bool find_mnemonic(struct assembler *as, struct token word, struct mnemonic *mnemonic)
{
    for (unsigned i = 0; mnemonic_at(i, mnemonic); i++)
        if (token_is(word, mnemonic->name))
            return true;
    const struct name *name = vc4_find_name(as, word);
    if (name && name->macro.parameters)
        return vc4_fail(as, "a macro needs a line to itself");
    char text[64];
    struct spelling spelling = {text};
    snprintf(text, sizeof text, "%.*s", TOKEN(word));
    for (unsigned i = 0; mnemonic_at(i, mnemonic); i++)
        if (mnemonic->name)
            spelling_offer(&spelling, mnemonic->name);
    return vc4_fail(as, "'%s' is no instruction and no macro%s", text, spelling.hint);
}

static bool read_part(struct assembler *as, struct part *part)
{
    struct statement s = {vc4_take_word(as)};
    struct mnemonic mnemonic;
    as->frame->part = s.mnemonic.at;
    if (!s.mnemonic.length)
        return vc4_fail_expecting(as, "an instruction");
    if (!find_mnemonic(as, s.mnemonic, &mnemonic) || !read_arguments(as, &s))
        return false;
    *part =
        (struct part){.operations = {{.is_pinned = mnemonic.is_pinned, .op = (uint8_t)mnemonic.op}},
                      mnemonic.fields};
    if (!mnemonic.make(as, &s, part))
        return false;
    as->frame->part = s.mnemonic.at;
    return check_plain(as, s.extensions);
}

bool vc4_read_instruction(struct assembler *as)
{
    struct line line = {.joins_last = vc4_peek(as) == ';'};
    for (;;) {
        line.lets_next_join = vc4_peek(as) == ';';
        while (vc4_accept(as, ';'))
            continue;
        if (vc4_peek(as) == '\n')
            return !line.count || vc4_put_line(as, &line);
        if (line.count == MOST_PARTS)
            return vc4_fail_expecting(as, "the end of the line");
        line.places[line.count] = as->at;
        if (!read_part(as, &line.parts[line.count++]))
            return false;
    }
}
