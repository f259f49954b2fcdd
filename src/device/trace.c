#include "device/trace.h"

#include "base/file.h"
#include "base/text.h"
#include "report/terminal.h"

#include <stdio.h>

static bool parse_range(char *text, uint64_t *first, uint64_t *last)
{
    const char *start = strsep(&text, "-");
    return text_to_count(start, first) && text_to_count(text ? text : start, last) &&
           *first <= *last;
}

static bool parse_term(struct trace_filter *filter, char *value)
{
    const char *key = strsep(&value, "=");
    if (!value)
        return same_text(key, "all");
    if (same_text(key, "core"))
        return parse_range(value, &filter->cores.first, &filter->cores.last);
    if (same_text(key, "warp"))
        return parse_range(value, &filter->warps.first, &filter->warps.last);
    size_t length = (size_t)snprintf(filter->function, sizeof filter->function, "%s", value);
    return same_text(key, "function") && length && length < sizeof filter->function;
}

bool trace_parse(struct trace_filter *filter, const char *text, struct diag *diag)
{
    *filter = (struct trace_filter){true, {0, UINT64_MAX}, {0, UINT64_MAX}};
    struct path terms = path_format("%s", text);
    for (char *rest = terms.text; rest;)
        if (!parse_term(filter, strsep(&rest, ",")))
            return FAIL(diag, "expected a filter such as core=0,warp=1-3,function=main, not '%s'",
                        text);
    return true;
}

/* Lane 0 comes first. */
static void print_mask(uint32_t mask, unsigned lanes, struct bytes *out)
{
    for (unsigned lane = 0; lane < lanes; lane++)
        bytes_append_text(out, mask >> lane & 1 ? "1" : "0");
}

static void print_results(const struct gpu_step *step, unsigned lanes, struct bytes *out)
{
    bytes_printf(out, "  %s =", rv_register_name(step->inst.rd));
    for (unsigned lane = 0; lane < lanes; lane++) {
        uint32_t value = step->results[lane];
        if (!(step->place.lanes >> lane & 1))
            bytes_append_text(out, " -");
        else if (step->inst.rd < RV_F0)
            bytes_printf(out, " 0x%x", value);
        else if (step->upper)
            bytes_printf(out, " %.17g",
                         __builtin_bit_cast(double, (uint64_t)step->upper[lane] << 32 | value));
        else
            bytes_printf(out, " %.9g", __builtin_bit_cast(float, value));
    }
}

void trace_step(const struct trace_filter *filter, unsigned lanes, const struct symbols *symbols,
                const struct gpu_step *step)
{
    struct gpu_place place = step->place;
    if (place.core < filter->cores.first || place.core > filter->cores.last ||
        place.warp < filter->warps.first || place.warp > filter->warps.last)
        return;
    const struct symbol *symbol = symbols_at(symbols, place.pc);
    if (filter->function[0] && (!symbol || !same_text(symbol->name, filter->function)))
        return;

    struct bytes line = {0}, text = {0};
    bytes_printf(&line, "core %u warp %u ", place.core, place.warp);
    print_mask(place.lanes, lanes, &line);
    bytes_printf(&line, " %08x ", place.pc);
    if (symbol)
        bytes_printf(&line, "%-16s ", symbol->name);
    rv_disassemble(&step->inst, &text);
    bool has_more = step->results || step->lanes_after != place.lanes;
    bytes_printf(&line, "%-*s", has_more ? 28 : 0, bytes_text(&text));
    if (step->results)
        print_results(step, lanes, &line);
    if (step->lanes_after != place.lanes) {
        bytes_append_text(&line, "  mask = ");
        print_mask(step->lanes_after, lanes, &line);
    }
    bytes_append_text(&line, "\n");
    terminal_print(stderr, &line);
    bytes_free(&text);
}
