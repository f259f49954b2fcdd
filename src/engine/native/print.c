/* Control flow. The blocks are walked with no output until what is known at the start of each has
 * settled, and then once more to print them. */
#include "engine/native/print.h"

#include "engine/native/print_ops.h"
#include "lir/liveness.h"

/* Of live registers, summed over the blocks. What a merge in a loop writes is live in all of that
 * loop, so the sum grows with the square of the number of its divergent branches. */
enum { MOST_LIVE = 1 << 24 };

struct start {
    struct value *values; /* of the live registers, in their order */
    bool is_reached;
    bool is_resumed;   /* a timeslice can begin here */
    uint32_t loop_end; /* 1 more than the last block that leads back here, or 0 */
    struct loop *loop; /* that it is part of, or NULL */
};

struct walk {
    struct printer printer;
    struct liveness liveness;
    struct start *starts; /* by block */
    uint32_t *last_use;   /* by register: the last op of the present block that names it */
    ARRAY(void *) owned;
    struct value *kept; /* room for a value of each register */
    ARRAY(uint32_t) pieces;
    struct bytes *source, body; /* the second is that of the present piece */
    bool has_changed, has_memory;
    uint32_t piece_ops, piece; /* the second is being printed */
};

static void *allocate(struct walk *w, size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    if (memory && ARRAY_PUSH(w->owned, memory))
        return memory;
    free(memory);
    return NULL;
}

static bool leaves_piece(const struct walk *w, const struct lir_block *block, unsigned which)
{
    return (block->first + block->count - 1) / w->piece_ops !=
           w->printer.program->blocks.at[block->next[which]].first / w->piece_ops;
}

static void find_stops(struct walk *w)
{
    const struct lir_program *program = w->printer.program;
    w->starts[0].is_resumed = true;
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        const struct lir_block *block = &program->blocks.at[index];
        for (unsigned i = 0; i < lir_ops[lir_terminator(program, block)->op].successors; i++) {
            struct start *next = &w->starts[block->next[i]];
            next->is_resumed |= lir_may_stop(program, index, i) || leaves_piece(w, block, i);
            if (block->next[i] <= index)
                next->loop_end = index + 1;
        }
    }
}

static bool is_tight_loop(const struct walk *w, uint32_t header)
{
    const struct lir_program *program = w->printer.program;
    uint32_t end = w->starts[header].loop_end;
    for (uint32_t index = header; index < end; index++)
        if ((index > header && w->starts[index].loop_end) ||
            lir_terminator(program, &program->blocks.at[index])->op == LIR_barrier)
            return false;
    return end != 0;
}

/* What the loop touches stays in variables, and all else in the frame. */
static bool place_in_loop(struct walk *w, uint32_t header)
{
    const struct lir_program *program = w->printer.program;
    uint32_t end = w->starts[header].loop_end;
    uint8_t *places = allocate(w, program->regs.count, 1);
    struct loop *loop = allocate(w, 1, sizeof *loop);
    if (!places || !loop)
        return false;
    memset(places, IN_FRAME, program->regs.count);
    const struct lir_inst *first = &program->insts.at[program->blocks.at[header].first],
                          *last = lir_terminator(program, &program->blocks.at[end - 1]);
    for (const struct lir_inst *inst = first; inst <= last; inst++)
        for (unsigned i = 0; i < 3; i++)
            places[inst->operand[i]] = IN_BOTH;
    uint8_t steady_spaces = 1 << LIR_GLOBAL | 1 << LIR_LOCAL;
    for (const struct lir_inst *inst = first; inst <= last; inst++) {
        places[inst->result] = IN_VARIABLE;
        if (lir_kind_of(inst) == LIR_KIND_STORE)
            steady_spaces &= (uint8_t)~(1 << inst->space);
        else if (lir_kind_of(inst) == LIR_KIND_ATOMIC || inst->op == LIR_fence ||
                 (inst->op == LIR_call && !program->calls.at[inst->imm].tally.kind &&
                  !program->calls.at[inst->imm].gate))
            steady_spaces = 0;
    }
    *loop = (struct loop){places, steady_spaces};
    for (uint32_t index = header; index < end; index++)
        w->starts[index].loop = loop;
    return true;
}

/* What a merge writes is live from the entry on, but has its first value until an op names it. So
 * it is left out before any piece that no edge leads back from. `named` is room for a set. */
static void trim_liveness(struct walk *w, uint64_t *named)
{
    const struct lir_program *program = w->printer.program;
    const struct lir_block *blocks = program->blocks.at;
    for (uint32_t first = 0, end = 0, loops_end = 0; first < program->blocks.count; first = end) {
        do {
            liveness_add_named(named, program, end);
            loops_end = MAX(loops_end, w->starts[end].loop_end);
        } while (++end < program->blocks.count &&
                 (end < loops_end ||
                  blocks[end].first / w->piece_ops == blocks[end - 1].first / w->piece_ops));
        for (uint32_t index = first; index < end; index++)
            liveness_keep(&w->liveness, index, named);
    }
}

static size_t count_live(const struct walk *w, uint32_t index)
{
    size_t live = 0;
    EACH_LIVE (reg, &w->liveness, index)
        live++;
    return live;
}

static bool prepare(struct walk *w)
{
    const struct lir_program *program = w->printer.program;
    w->printer.values = allocate(w, program->regs.count, sizeof(struct value));
    w->starts = allocate(w, program->blocks.count, sizeof *w->starts);
    w->last_use = allocate(w, program->regs.count, sizeof *w->last_use);
    w->kept = allocate(w, program->regs.count, sizeof *w->kept);
    w->printer.is_named = allocate(w, program->regs.count, sizeof(bool));
    if (!w->kept || !w->printer.is_named || !w->printer.values || !w->starts || !w->last_use ||
        !liveness_find(&w->liveness, program))
        return false;
    find_stops(w);
    uint64_t *named = allocate(w, w->liveness.words, sizeof *named);
    if (!named)
        return false;
    trim_liveness(w, named);
    size_t all_live = 0;
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        size_t live = count_live(w, index);
        if ((all_live += live) > MOST_LIVE)
            return false;
        w->starts[index].values = allocate(w, live, sizeof(struct value));
        if (!w->starts[index].values || (is_tight_loop(w, index) && !place_in_loop(w, index)))
            return false;
    }
    return true;
}

static struct value local_id(const struct printer *p, uint64_t axis)
{
    struct value id = uniform_value(IN_FRAME);
    id.term[ALONG_X] = axis == 0;
    id.term[ALONG_Y] = axis == 1 && p->row < p->layout->width;
    id.known |= (axis == 0 && p->row < p->layout->width) << BASE;
    return id;
}

static void set_first_values(struct printer *p)
{
    const struct lir_program *program = p->program;
    p->values[0] = constant_value(0);
    for (lir_reg reg = 1; reg < program->regs.count; reg++) {
        const struct lir_reg_info *info = &program->regs.at[reg];
        p->values[reg] = info->input == LIR_CONSTANT
                             ? constant_value(info->value & low_bits(bits_of(p, reg)))
                         : info->input == LIR_LOCAL_ID && p->row ? local_id(p, info->value)
                                                                 : value_in_frame(p, reg);
        if (info->input == LIR_PARAMETER_TARGET || info->input == LIR_DATA_ADDRESS)
            p->values[reg].root = reg;
    }
    EACH (inst, program->insts)
        if (inst->op == LIR_join)
            p->values[inst->result] = constant_value(0);
}

/* A register as it is between two timeslices. */
static struct value at_rest(const struct printer *p, lir_reg reg, struct value value)
{
    value.place = IN_FRAME;
    return reg < p->program->machine_regs ? value_in_frame(p, reg) : value;
}

static void enter(struct walk *w, uint32_t index, bool is_resting)
{
    const struct value *value = w->starts[index].values;
    EACH_LIVE (reg, &w->liveness, index) {
        w->printer.values[reg] = is_resting ? at_rest(&w->printer, reg, *value) : *value;
        value++;
    }
}

static bool same_value(struct value a, struct value b)
{
    return a.form == b.form && a.place == b.place && a.known == b.known && a.root == b.root;
}

/* Makes what is known at the start of a block hold for the present values too. */
static void widen(struct walk *w, uint32_t index)
{
    const struct printer *p = &w->printer;
    struct start *start = &w->starts[index];
    struct value *old = start->values;
    EACH_LIVE (reg, &w->liveness, index) {
        struct value new = p->values[reg];
        if (start->is_reached)
            new = value_meet(p, reg, new, *old);
        if (start->is_resumed)
            new = value_meet(p, reg, new, at_rest(p, reg, new));
        new.source = FROM_ANYTHING;
        new.has_view = false;
        if (start->loop)
            new.place = start->loop->places[reg];
        w->has_changed |= !same_value(new, *old);
        *old++ = new;
    }
    w->has_changed |= !start->is_reached;
    start->is_reached = true;
}

/* Readies the registers for a block, or for a timeslice that is to begin there. */
static void pass_to(struct walk *w, uint32_t index, bool is_resting)
{
    struct printer *p = &w->printer;
    if (!p->out) {
        widen(w, index);
        return;
    }
    const struct value *value = w->starts[index].values;
    EACH_LIVE (reg, &w->liveness, index) {
        reg_convert(p, reg, is_resting ? at_rest(p, reg, *value) : *value);
        value++;
    }
}

static void print_edge(struct walk *w, uint32_t index, unsigned which)
{
    const struct lir_block *block = &w->printer.program->blocks.at[index];
    uint32_t next = block->next[which], last = block->first + block->count - 1;
    pass_to(w, next, leaves_piece(w, block, which));
    if (leaves_piece(w, block, which)) {
        uint32_t first = w->printer.program->blocks.at[next].first;
        if (next <= index)
            say(&w->printer, "if (fuel <= 0) STOP(STOP_FUEL, %u, %u);", last, first);
        say(&w->printer, "CONTINUE_AT(%u);", first);
        return;
    }
    if (w->starts[next].loop != w->starts[index].loop)
        enter_loop(&w->printer, w->starts[next].loop);
    if (next <= index)
        say(&w->printer, "if (UNLIKELY(fuel <= 0)) { last = %u; goto stop%u; }", last, next);
    say(&w->printer, "goto block%u;", next);
}

static void print_fork(struct walk *w, uint32_t index, const char *condition)
{
    say(&w->printer, "if (%s) {", condition);
    print_edge(w, index, 0);
    say(&w->printer, "}");
    print_edge(w, index, 1);
}

static void show_waiting_lanes(struct printer *p, const struct lir_inst *inst)
{
    if (p->program->shows_waiting_lanes)
        reg_expose_rarely(p, inst->result);
}

static void print_terminator(struct walk *w, uint32_t index)
{
    struct printer *p = &w->printer;
    const struct lir_block *block = &p->program->blocks.at[index];
    const struct lir_inst *inst = lir_terminator(p->program, block);
    uint32_t last = block->first + block->count - 1;
    struct text waiting = reg_term(p, inst->result, BASE), chosen = chosen_lanes(p, inst);
    say(p, "COUNT(%u);", lir_block_cost(p->program, block));
    switch (inst->op) {
    case LIR_branch:
        print_fork(w, index,
                   p->values[inst->operand[0]].source == FROM_SCALARS
                       ? text_of(p, "%s%s", inst->invert ? "!" : "",
                                 reg_term(p, inst->operand[0], BASE).at)
                             .at
                       : chosen.at);
        break;
    case LIR_split:
        say(p, "chosen = %s;", chosen.at);
        set_base(p, inst->result, text_of(p, "%s | (mask ^ chosen)", waiting.at));
        show_waiting_lanes(p, inst);
        print_fork(w, index, "(mask = chosen)");
        break;
    case LIR_park:
        set_base(p, inst->result, text_of(p, "%s | mask", waiting.at));
        show_waiting_lanes(p, inst);
        say(p, "mask = 0;");
        print_edge(w, index, 0);
        break;
    case LIR_join:
        say(p, "mask |= %s;", waiting.at);
        p->values[inst->result] = constant_value(0);
        show_waiting_lanes(p, inst);
        print_fork(w, index, "mask");
        break;
    case LIR_depth:
        set_base(p, inst->result, text_of(p, "splits->open.count"));
        print_fork(w, index, "splits_have_room(splits)");
        break;
    case LIR_push:
        say(p, "splits_push(splits, &mask, %s, %uU);", chosen.at, inst->imm);
        print_edge(w, index, 0);
        break;
    case LIR_pop: print_fork(w, index, "splits_pop(splits, &mask)"); break;
    case LIR_resume:
        print_fork(w, index, text_of(p, "splits_resume(splits, &mask, %uU)", inst->imm).at);
        break;
    case LIR_barrier:
        pass_to(w, block->next[0], true);
        say(p, "STOP(STOP_BARRIER, %u, %u);", last, p->program->blocks.at[block->next[0]].first);
        break;
    case LIR_exit:
        for (lir_reg reg = 0; reg < p->program->machine_regs; reg++)
            reg_expose(p, reg);
        say(p, "STOP(STOP_EXIT, %u, %u);", last, last);
        break;
    default: print_edge(w, index, 0);
    }
}

static bool is_live_after(const struct walk *w, const struct lir_block *block, lir_reg reg)
{
    bool is_live = false;
    for (unsigned i = 0; i < lir_ops[lir_terminator(w->printer.program, block)->op].successors; i++)
        is_live |= liveness_has(&w->liveness, block->next[i], reg);
    return is_live;
}

/* A wide vector that waited for the end of its block would be spilled, and then copied. */
static void retire(struct walk *w, const struct lir_block *block, lir_reg reg, uint32_t inst)
{
    struct printer *p = &w->printer;
    struct value value = p->values[reg];
    if (w->last_use[reg] != inst || value.form == AFFINE || !is_live_after(w, block, reg))
        return;
    reg_convert(p, reg, at_rest(p, reg, value));
    p->values[reg] = at_rest(p, reg, value);
}

/* Resumes each block that starts in the piece. Any other entry runs on into what follows. */
static void begin_piece(struct walk *w, uint32_t index)
{
    struct printer *p = &w->printer;
    const struct lir_program *program = p->program;
    p->out = &w->body;
    say(p, "switch (timeslice->warp->next_inst) {");
    for (; index < program->blocks.count &&
           program->blocks.at[index].first / w->piece_ops == w->piece;
         index++) {
        if (!w->starts[index].is_resumed || !w->starts[index].is_reached)
            continue;
        say(p, "case %u:", program->blocks.at[index].first);
        enter(w, index, true);
        pass_to(w, index, false);
        enter_loop(p, w->starts[index].loop);
        say(p, "goto block%u;", index);
    }
    say(p, "}");
}

/* Only the body tells which variables a piece needs. All in each would take quadratic room. */
static void end_piece(struct walk *w)
{
    struct printer *p = &w->printer;
    p->out = w->source;
    say(p, "BEGIN_PIECE(%u)", w->piece);
    declare_variables(p);
    bytes_append(w->source, w->body.data, w->body.size);
    say(p, "END_PIECE");
    w->has_memory &= !w->body.failed;
    bytes_free(&w->body);
}

static void go_on_to_piece(struct walk *w, uint32_t op, uint32_t next_block)
{
    if (!w->printer.out || op / w->piece_ops == w->piece)
        return;
    if (w->piece != UINT32_MAX)
        end_piece(w);
    w->piece = op / w->piece_ops;
    w->has_memory &= ARRAY_PUSH(w->pieces, w->piece);
    begin_piece(w, next_block);
}

/* In the middle of a block, all that is known stays so. */
static void cut_block(struct walk *w, uint32_t index, uint32_t op)
{
    struct printer *p = &w->printer;
    size_t count = p->program->regs.count;
    for (lir_reg reg = 1; reg < count; reg++) {
        struct value value = at_rest(p, reg, p->values[reg]);
        if (w->last_use[reg] >= op || is_live_after(w, &p->program->blocks.at[index], reg))
            reg_convert(p, reg, value);
        w->kept[reg] = value;
    }
    say(p, "CONTINUE_AT(%u);", op);
    go_on_to_piece(w, op, index + 1);
    enter_loop(p, p->loop);
    memcpy(p->values + 1, w->kept + 1, (count - 1) * sizeof *w->kept);
}

static void print_ops(struct walk *w, uint32_t index)
{
    struct printer *p = &w->printer;
    const struct lir_block *block = &p->program->blocks.at[index];
    const struct lir_inst *insts = p->program->insts.at;
    uint32_t end = block->first + block->count - 1;
    for (uint32_t i = block->first; i <= end; i++) {
        const lir_reg *operands;
        for (uint32_t k = lir_operands(p->program, &insts[i], &operands); k-- > 0;)
            w->last_use[operands[k]] = i;
        w->last_use[insts[i].result] = i;
    }
    bool retires = p->layout->width > 8 && !w->starts[index].loop;
    for (uint32_t i = block->first, printed = i, piece = i / w->piece_ops; i <= end; i++) {
        if (i == printed && i / w->piece_ops != piece) {
            cut_block(w, index, i);
            piece = i / w->piece_ops;
        }
        if (i == end)
            break;
        if (i == printed)
            printed += print_op(p, &insts[i]);
        for (unsigned k = 0; retires && k <= 3; k++)
            retire(w, block, k < 3 ? insts[i].operand[k] : insts[i].result, i);
    }
}

static void print_blocks(struct walk *w)
{
    struct printer *p = &w->printer;
    set_first_values(p);
    for (uint32_t index = 0; index < p->program->blocks.count; index++) {
        const struct lir_block *block = &p->program->blocks.at[index];
        if (!w->starts[index].is_reached)
            continue;
        go_on_to_piece(w, block->first, index);
        say(p, "__builtin_unreachable();");
        enter(w, index, false);
        if (w->starts[index].loop_end && p->out) {
            say(p, "stop%u:;", index);
            pass_to(w, index, true);
            say(p, "STOP(STOP_FUEL, last, %u);", block->first);
        }
        say(p, "block%u:;", index);
        p->loop = w->starts[index].loop;
        print_ops(w, index);
        print_terminator(w, index);
    }
}

static void print_program(struct walk *w)
{
    struct printer *p = &w->printer;
    say(p, "#define WIDTH %u\n#define ROW %u", p->layout->width,
        p->row ? p->row : p->layout->width);
    say(p, "#include \"engine/native/prelude.h\"");
    print_blocks(w);
    end_piece(w);
    say(p, "ENTRY {");
    if (w->pieces.count == 1) {
        say(p, "RUN_PIECE(0); }");
        return;
    }
    say(p, "for (bool goes_on = true; goes_on;) switch (timeslice->warp->next_inst / %u) {",
        w->piece_ops);
    EACH (piece, w->pieces)
        say(p, "case %u: goes_on = RUN_PIECE(%u); break;", *piece, *piece);
    say(p, "} }");
}

bool native_print(const struct layout *layout, struct print_options options, struct bytes *out)
{
    struct walk w = {{layout->program, layout, options.row,
                      .lacks_rounding = host_isa_lacks_rounding(options.isa)},
                     .source = out,
                     .piece_ops = options.piece_ops,
                     .piece = UINT32_MAX};
    if ((w.has_memory = prepare(&w))) {
        set_first_values(&w.printer);
        widen(&w, 0);
        while (w.has_changed) {
            w.has_changed = false;
            print_blocks(&w);
        }
        w.printer.out = out;
        print_program(&w);
    }
    EACH (memory, w.owned)
        free(*memory);
    ARRAY_FREE(w.owned);
    ARRAY_FREE(w.pieces);
    free(w.liveness.bits);
    return w.has_memory && !out->failed;
}
