/* The commands that show values. */
#include "tools/debug/command.h"

#include <inttypes.h>

struct scope_of_lanes scope_of_focus(struct command_call *call, struct call_frame *frame)
{
    struct debugger *d = call->debugger;
    *frame = d->frame < find_frames(d, &call->warp, d->focus.lane) ? d->frames.at[d->frame]
                                                                   : (struct call_frame){0};
    return (struct scope_of_lanes){d->gpu, &call->warp, frame, UINT64_C(1) << d->focus.lane};
}

/* Appends the value for each of those lanes, after what `label` has appended for it. */
static bool print_for(struct command_call *call, uint64_t lanes,
                      void (*label)(const struct command_call *call, uint64_t lane))
{
    struct call_frame frame;
    struct scope_of_lanes scope = scope_of_focus(call, &frame);
    expression nodes = {0};
    struct value value;
    scope.lanes = lanes;
    bool is_known = expression_parse(&nodes, call->argument, call->diag) &&
                    evaluate(&scope, &nodes, &value, call->diag);
    EACH_LANE (lane, is_known ? lanes : 0) {
        scope.lanes = UINT64_C(1) << lane;
        label(call, lane);
        format_value(&scope, &value, call->format, call->out);
        bytes_append_text(call->out, call->warp.mask >> lane & 1 ? "\n" : "  (inactive)\n");
    }
    ARRAY_FREE(nodes);
    return is_known;
}

static void label_by_expression(const struct command_call *call, uint64_t lane)
{
    (void)lane;
    bytes_printf(call->out, "%s = ", call->argument);
}

bool print_expression(struct command_call *call)
{
    return print_for(call, UINT64_C(1) << call->debugger->focus.lane, label_by_expression);
}

static void label_by_lane(const struct command_call *call, uint64_t lane)
{
    bytes_printf(call->out, "%c lane %2" PRIu64 ": ",
                 lane == call->debugger->focus.lane ? '*' : ' ', lane);
}

/* A group may end within its last warp. */
bool print_lanes(struct command_call *call)
{
    const struct debugger *d = call->debugger;
    uint64_t lanes = call->warp.mask;
    for (uint32_t lane = 0; lane < call->warp.lanes; lane++)
        lanes |= (uint64_t)d->inspector->identify(d->gpu, &call->warp, lane, &(struct work_item){0})
                 << lane;
    return print_for(call, lanes, label_by_lane);
}

struct listing {
    struct command_call *call;
    struct scope_of_lanes scope;
    unsigned count;
};

static void add_variable(void *context, const struct named_values *found)
{
    struct listing *listing = context;
    struct bytes *out = listing->call->out;
    if ((found->flags & (IS_PARAMETER | IS_PROGRAM_WIDE)) != (unsigned)listing->call->detail)
        return;
    bytes_printf(out, "%s = ", found->name);
    format_value(&listing->scope, &(struct value){found->values}, listing->call->format, out);
    bytes_append_text(out, "\n");
    listing->count++;
}

bool list_variables(struct command_call *call)
{
    const struct debugger *d = call->debugger;
    struct call_frame frame;
    struct listing listing = {call, scope_of_focus(call, &frame)};
    if (d->inspector->read_variables)
        d->inspector->read_variables(
            d->gpu, &frame,
            &(struct value_query){&call->warp, listing.scope.lanes, NULL, add_variable, &listing});
    if (!listing.count)
        bytes_printf(call->out, "No %s are known here.\n",
                     call->detail ? "arguments" : "variables");
    return true;
}

static void add_register(void *context, const struct named_values *found)
{
    struct listing *listing = context;
    struct bytes *out = listing->call->out;
    const struct source_type *type = found->values.type;
    uint64_t bits =
        found->values.bits[listing->call->debugger->focus.lane] & low_bits(type->size * 8);
    bytes_printf(out, "%-8s 0x%0*" PRIx64 "  ", found->name, (int)type->size * 2, bits);
    format_value(&listing->scope, &(struct value){found->values}, listing->call->format, out);
    bytes_append_text(out, "\n");
    listing->count++;
}

bool list_registers(struct command_call *call)
{
    const struct debugger *d = call->debugger;
    struct call_frame frame;
    struct listing listing = {call, scope_of_focus(call, &frame)};
    const char *name = call->argument[0] ? call->argument + (call->argument[0] == '$') : NULL;
    if (!d->inspector->read_registers)
        return FAIL(
            call->diag,
            "this kernel runs as no machine code, so it has no registers; try `info locals`");
    d->inspector->read_registers(d->gpu, &(struct value_query){&call->warp, listing.scope.lanes,
                                                               name, add_register, &listing});
    return listing.count || FAIL(call->diag, "there is no register '%s' here", call->argument);
}
