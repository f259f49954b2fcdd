/* What warps spend their cycles on: the words, the colours and the bars. */
#include "base/text.h"
#include "report/html/parts.h"
#include "tools/profile/profile.h"

/* The first goes on from "warps are". */
static const struct {
    const char *words, *meaning;
} STATES[STATE_COUNT] = {
    [STATE_issue] = {"executing", "The warp issues an instruction."},
    [STATE_fetch] = {"fetching code", "Its next instruction has not arrived."},
    [STATE_branch] = {"waiting for a branch",
                      "A branch, or a change of its active lanes, has yet to take effect."},
    [STATE_dependency] = {"waiting for a result", "It needs the result of earlier arithmetic."},
    [STATE_unit] = {"waiting for a busy unit", "The arithmetic unit that it needs is taken."},
    [STATE_local_memory] = {"waiting for local memory",
                            "A load has not come back, or the banks have no room for an access."},
    [STATE_global_memory] = {"waiting for global memory",
                             "A load has not come back, or the cache has no room for an access."},
    [STATE_barrier] = {"waiting at a barrier", "Other warps have yet to arrive."},
    [STATE_other_warps] = {"waiting for their turn", "It is ready, but another warp issues."},
    [STATE_dma] = {"waiting for DMA", "A transfer between memory and the VPM is under way."},
};

void put_colour(struct bytes *out, const char *state)
{
    const char *known = state_names[STATE_other_warps];
    for (size_t i = 0; i < STATE_COUNT; i++)
        known = same_text(state, state_names[i]) ? state_names[i] : known;
    PUT(out, "var(--%s)", known);
}

static double cycles_in(const json_t *entry, enum warp_state state)
{
    const json_t *stalls = json_object_get(entry, "stalls");
    if (state != STATE_issue)
        return json_real_at(stalls, state_names[state]);
    double issuing = json_real_at(entry, "warp_cycles");
    for (size_t i = STATE_issue + 1; i < STATE_COUNT; i++)
        issuing -= json_real_at(stalls, state_names[i]);
    return issuing;
}

unsigned states_of(const json_t *entry)
{
    unsigned states = 0;
    for (enum warp_state state = 0; state < STATE_COUNT; state++)
        states |= (unsigned)(cycles_in(entry, state) > 0) << state;
    return states;
}

void put_legend(struct bytes *out, unsigned states)
{
    PUT(out, "<p class=legend><span>Warps are</span> ");
    for (size_t i = 0; i < STATE_COUNT; i++)
        if (states >> i & 1)
            PUT(out, "<span title=\"%s\"><i style=\"background:var(--%s)\"></i>%s</span> ",
                STATES[i].meaning, state_names[i], STATES[i].words);
    PUT(out, "</p>\n");
}

static void put_piece(struct bytes *out, const json_t *entry, enum warp_state state, double whole)
{
    double cycles = cycles_in(entry, state);
    if (share_of(cycles, whole) >= 0.002)
        PUT(out, "<i style=\"width:%.1f%%;background:var(--%s)\" title=\"%s: %.0f%%\"></i>",
            100 * cycles / whole, state_names[state], STATES[state].words,
            100 * share_of(cycles, json_real_at(entry, "warp_cycles")));
}

void put_states(struct bytes *out, const json_t *entry, double whole)
{
    PUT(out, "<span class=bar>");
    for (enum warp_state state = 0; state < STATE_COUNT; state++)
        put_piece(out, entry, state, whole);
    PUT(out, "</span>");
}

void put_stalls(const struct section *s)
{
    double all = json_real_at(s->kernel, "warp_cycles");
    PUT(s->out, "<figure class=stalls><figcaption>What warps spend their time on</figcaption>"
                "<table>");
    for (enum warp_state state = 0; state < STATE_COUNT; state++) {
        double share = share_of(cycles_in(s->kernel, state), all);
        if (share < 0.005)
            continue;
        PUT(s->out, "<tr><td class=left>%s<small>%s</small><td class=states><span class=bar>",
            STATES[state].words, STATES[state].meaning);
        put_piece(s->out, s->kernel, state, all);
        PUT(s->out, "</span><td>%.0f%%", 100 * share);
    }
    PUT(s->out, "</table></figure>\n");
}
