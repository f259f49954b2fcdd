#include "report/analysis.h"

#include "base/text.h"
#include "report/occupancy.h"

static json_int_t count_set(const json_t *array, const char *key)
{
    json_int_t count = 0;
    EACH_ITEM (item, array)
        count += json_is_set(item, key);
    return count;
}

static void describe_code(const json_t *kernel, struct bytes *out)
{
    const json_t *branches = json_object_get(kernel, "branches"),
                 *atomics = json_object_get(kernel, "atomics");
    if (json_array_size(branches))
        bytes_printf(out, "  branches   divergent on %lld of %zu lines\n",
                     count_set(branches, "divergent"), json_array_size(branches));
    if (json_array_size(atomics))
        bytes_printf(out, "  atomics    %lld of %zu rewritten\n", count_set(atomics, "rewritten"),
                     json_array_size(atomics));
    size_t strays = json_array_size(json_object_get(kernel, "stray_doubles"));
    if (strays)
        bytes_printf(out, "  doubles    a constant without an f widens a float in %zu place%s\n",
                     strays, PLURAL(strays));
    if (json_integer_at(kernel, "real_operations"))
        bytes_printf(
            out, "  16-bit     %lld of %lld floating-point operations in the code (%.0f%%)\n",
            json_integer_at(kernel, "half_operations"), json_integer_at(kernel, "real_operations"),
            100 * json_real_at(kernel, "half_share"));
}

static void describe_registers(const json_t *kernel, struct bytes *out)
{
    const json_t *fit = json_object_get(kernel, "occupancy");
    json_int_t peak = json_integer_at(json_object_get(kernel, "register_peak"), "line");
    bytes_printf(out, "  registers  %lld for each thread", json_integer_at(kernel, "registers"));
    if (json_is_set(kernel, "registers_estimated")) {
        if (peak)
            bytes_printf(out, " (most at line %lld)", peak);
        bytes_printf(out, " and %lld uniform: an estimate, as the vendor's compiler will differ",
                     json_integer_at(kernel, "uniform_registers"));
    }
    bytes_append_text(out, "\n");
    if (json_integer_at(fit, "spilled_registers"))
        bytes_printf(out, "  spills     %lld to memory, past the limit of %lld\n",
                     json_integer_at(fit, "spilled_registers"),
                     json_integer_at(fit, "register_limit"));
    if (json_integer_at(kernel, "private_bytes"))
        bytes_printf(out, "  private    %lld bytes of memory for each thread\n",
                     json_integer_at(kernel, "private_bytes"));
}

static void describe_group(const json_t *kernel, struct bytes *out)
{
    if (json_object_get(kernel, "group_size")) {
        bytes_printf(out, "  group      %lld work-items%s", json_integer_at(kernel, "group_size"),
                     json_is_set(kernel, "group_size_assumed") ? " (assumed; see --group-size)"
                                                               : "");
        if (json_integer_at(kernel, "local_bytes"))
            bytes_printf(out, ", %lld bytes of local memory",
                         json_integer_at(kernel, "local_bytes"));
        bytes_append_text(out, json_is_set(kernel, "has_barrier") ? ", a barrier\n" : "\n");
    }
    if (json_is_set(kernel, "has_local_arguments"))
        bytes_append_text(out, "  note       local arguments count only as --local-bytes says\n");
}

static void describe_fit(const json_t *fit, struct bytes *out)
{
    json_int_t warps = json_integer_at(fit, "resident_warps"),
               slots = json_integer_at(fit, "slots");
    json_int_t lanes = json_integer_at(fit, "lanes_per_warp");
    bytes_printf(out,
                 "%lld of %lld slots (%.0f%%), with %lld lane%s each: %lld threads on a core\n",
                 warps, slots, 100.0 * (double)warps / (double)slots, lanes, PLURAL(lanes),
                 json_integer_at(fit, "resident_threads"));
}

static void describe_occupancy(const json_t *kernel, const json_t *fit, struct bytes *out)
{
    const char *limiter = json_text_at(fit, "limiter");
    bytes_append_text(out, "  occupancy  ");
    describe_fit(fit, out);
    bytes_printf(out, "  limit      %s\n", limiter_in_words(limiter));
    const json_t *next = json_object_get(fit, "next");
    if (!next)
        return;
    const char *key = same_text(limiter, "registers") ? "registers" : "local_bytes";
    json_int_t cut = json_integer_at(kernel, key) - json_integer_at(next, key);
    bytes_printf(out, "  next       %lld %s%s fewer: ", cut,
                 same_text(key, "registers") ? "register" : "byte", PLURAL(cut));
    describe_fit(next, out);
}

static void describe_launch(const json_t *launch, const json_t *machine, struct bytes *out)
{
    json_int_t groups = json_integer_at(launch, "groups"), tasks = json_integer_at(launch, "tasks"),
               rounds = json_integer_at(launch, "rounds");
    bytes_printf(
        out,
        "  launch     %lld group%s in %lld task%s, on %lld of %lld cores; the busiest gets "
        "%lld, in %lld round%s\n",
        groups, PLURAL(groups), tasks, PLURAL(tasks), json_integer_at(launch, "busy_cores"),
        json_integer_at(machine, "cores"), json_integer_at(launch, "most_tasks_on_a_core"), rounds,
        PLURAL(rounds));
}

static void describe_machine(const json_t *machine, struct bytes *out)
{
    const json_t *single = json_object_get(machine, "fp32_gflops"),
                 *half = json_object_get(machine, "fp16_gflops");
    json_int_t cores = json_integer_at(machine, "cores");
    bytes_printf(out, "%s: %lld core%s at %lld MHz", json_text_at(machine, "name"), cores,
                 PLURAL(cores), json_integer_at(machine, "clock_mhz"));
    if (single)
        bytes_printf(out, ", a peak of %.1f FP32", json_real_value(single));
    if (single && half)
        bytes_printf(out, " or %.1f FP16", json_real_value(half));
    bytes_append_text(out, single ? " GFLOPS\n" : "\n");
}

void analysis_describe(const json_t *analysis, struct line_reader line_reader, struct bytes *out)
{
    const json_t *machine = json_object_get(analysis, "machine");
    json_t *files = json_object();
    describe_machine(machine, out);
    EACH_IN (kernel, analysis, "kernels") {
        if (line_reader.read) {
            bytes_printf(out, "\nkernel %s\n", json_text_at(kernel, "kernel"));
            analysis_annotate(kernel, line_reader, files, out);
            bytes_append_text(out, "\n");
        }
        describe_code(kernel, out);
        describe_registers(kernel, out);
        describe_group(kernel, out);
        if (json_object_get(kernel, "occupancy"))
            describe_occupancy(kernel, json_object_get(kernel, "occupancy"), out);
        if (json_object_get(kernel, "launch"))
            describe_launch(json_object_get(kernel, "launch"), machine, out);
    }
    json_decref(files);
}
