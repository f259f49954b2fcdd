/* The memory in which a launch leaves its results: what is known of it before, and whether it
 * matches the capture afterwards. */
#include "api/replay/parts.h"
#include "base/text.h"

#include <inttypes.h>

enum { MOST_LINES = 8, WORD = 4 };

struct survey {
    const region_list *regions;
    struct output *outputs;
    struct gpu *gpu;
    bool starts_as_zeros;
};

struct output *outputs_create(const struct capture *capture)
{
    struct output *outputs = calloc(capture->outputs.count + 1, sizeof *outputs);
    for (uint32_t i = 0; outputs && i < capture->outputs.count; i++)
        outputs[i] = (struct output){capture->outputs.at[i].start, .is_read = true};
    return outputs;
}

static unsigned element_size(const struct output *output)
{
    return output->type ? output->type->size : WORD;
}

/* An output's part of some bytes of the capture. They lie in one page, here as there. */
struct overlap {
    uint32_t next; /* among the outputs, plus one; it starts as 0 */
    struct output *output;
    uint32_t start, size; /* in the capture */
    uint32_t offset;      /* in the output */
};

static bool next_overlap(const struct survey *survey, struct region bytes, struct overlap *overlap)
{
    const region_list *regions = survey->regions;
    if (!overlap->next)
        overlap->next = MAX(regions_up_to(regions->at, regions->count, bytes.start), 1U);
    for (uint32_t i; (i = overlap->next++ - 1) < regions->count;) {
        struct region region = regions->at[i];
        uint32_t start = MAX(region.start, bytes.start);
        uint64_t end = MIN(region_end(region), region_end(bytes));
        if (start >= region_end(bytes))
            break;
        if (start < end) {
            *overlap = (struct overlap){overlap->next, &survey->outputs[i], start,
                                        (uint32_t)(end - start), start - region.start};
            return true;
        }
    }
    return false;
}

static void read_page_of(struct gpu *gpu, const struct output *output, uint32_t offset,
                         uint8_t page[GUEST_PAGE])
{
    gpu_read_page(gpu, (output->address + offset) / GUEST_PAGE * GUEST_PAGE, page);
}

/* Where memory starts as zeros, an element that is not zero has been set. */
static void count_assumed(void *context, struct region bytes, enum byte_state state)
{
    static const uint8_t ZEROS[8];
    const struct survey *survey = context;
    for (struct overlap part = {0}; state == BYTE_ASSUMED && next_overlap(survey, bytes, &part);) {
        uint8_t page[GUEST_PAGE];
        unsigned size = element_size(part.output);
        read_page_of(survey->gpu, part.output, part.offset, page);
        for (uint32_t at = part.start % GUEST_PAGE, end = at + part.size; at < end; at++)
            part.output->assumed +=
                !survey->starts_as_zeros || memcmp(page + at - at % size, ZEROS, size) == 0;
    }
}

static struct diag name_of(const struct output *output)
{
    struct diag name;
    if (output->argument)
        diag_set(&name, "the buffer of argument '%s'", output->argument);
    else
        diag_set(&name, "the buffer at 0x%08x", output->address);
    return name;
}

static bool warn_of_assumed(struct survey *survey, const struct capture *capture,
                            const struct settings *settings, struct diag *diag)
{
    if (!capture_visit_states(capture, count_assumed, survey, diag))
        return false;
    unsigned count = 0;
    for (const struct output *output = survey->outputs;
         output < survey->outputs + survey->regions->count; output++) {
        if (!output->assumed || !output->is_read || ++count > MOST_LINES)
            continue;
        struct diag text;
        diag_set(&text,
                 "it cannot tell whether an earlier launch has set %" PRIu64 " byte%s of %s%s, so "
                 "no read of those is reported; take it under `heddle check` to know",
                 output->assumed, PLURAL(output->assumed), name_of(output).message,
                 count == MOST_LINES ? ", and perhaps of more buffers" : "");
        replay_warn(settings, text.message);
    }
    return true;
}

static struct digest digest_of_output(struct gpu *gpu, const struct output *output, uint32_t size)
{
    struct digest sums[2] = {0};
    uint8_t page[GUEST_PAGE];
    for (uint32_t offset = 0, part; offset < size; offset += part) {
        uint32_t start = (output->address + offset) % GUEST_PAGE;
        part = MIN(size - offset, GUEST_PAGE - start);
        read_page_of(gpu, output, offset, page);
        sums[1] = digest_of(page + start, part);
        sums[0] = digest_of(sums, sizeof sums);
    }
    return sums[0];
}

bool outputs_begin(struct output *outputs, const struct replay_request *request,
                   const struct settings *settings, struct gpu *gpu, struct diag *diag)
{
    const struct capture *capture = request->capture;
    struct survey survey = {&capture->outputs, outputs, gpu, capture_is_of_kernel(capture)};
    if (capture->ending.has_host_written)
        diag_print(0,
                   "warning: %s: the program wrote to the device during this launch, and a "
                   "replay has no program",
                   request->path);
    for (uint32_t i = 0; i < capture->outputs.count; i++)
        if (outputs[i].may_be_hosts)
            outputs[i].before = digest_of_output(gpu, &outputs[i], capture->outputs.at[i].size);
    return !settings->checks || warn_of_assumed(&survey, capture, settings, diag);
}

static void note_difference(struct output *output, uint32_t offset, const uint8_t *page,
                            uint32_t in_page)
{
    unsigned size = element_size(output), within = MIN(offset % size, in_page);
    if (output->different++ && offset - within >= output->first)
        return;
    output->first = offset - within;
    memcpy(output->expected, page + in_page - within, MIN(size, GUEST_PAGE - (in_page - within)));
}

static void compare_page(void *context, uint32_t address, const uint8_t expected[GUEST_PAGE])
{
    const struct survey *survey = context;
    uint8_t page[GUEST_PAGE];
    for (struct overlap part = {0};
         next_overlap(survey, (struct region){address, GUEST_PAGE}, &part);) {
        uint32_t start = part.start - address;
        read_page_of(survey->gpu, part.output, part.offset, page);
        if (memcmp(page + start, expected + start, part.size) == 0)
            continue;
        for (uint32_t i = 0; i < part.size; i++)
            if (page[start + i] != expected[start + i])
                note_difference(part.output, part.offset + i, expected, start + i);
    }
}

static void print_element(const struct output *output, const uint8_t *bytes, FILE *out)
{
    element_print(output->type ? output->type : element_type_named("uint"), bytes, !output->type,
                  out);
}

static void print_difference(struct gpu *gpu, const struct output *output, uint32_t size)
{
    uint8_t page[GUEST_PAGE + sizeof output->expected] = {0};
    read_page_of(gpu, output, output->first, page);
    fprintf(stderr, "  %s differs in %" PRIu64 " of its %u bytes: %s %u is ",
            name_of(output).message, output->different, size,
            output->type ? output->type->name : "word", output->first / element_size(output));
    print_element(output, page + (output->address + output->first) % GUEST_PAGE, stderr);
    fputs(", and was ", stderr);
    print_element(output, output->expected, stderr);
    fputc('\n', stderr);
}

/* A driver's program writes to memory unseen, also while a launch runs. */
static bool is_hosts_doing(struct gpu *gpu, const struct output *output, uint32_t size)
{
    return output->may_be_hosts && same_digest(output->before, digest_of_output(gpu, output, size));
}

/* Returns how many still differ. */
static uint32_t excuse_hosts_doing(const struct survey *survey)
{
    uint32_t count = 0, excused = 0;
    for (uint32_t i = 0; i < survey->regions->count; i++) {
        struct output *output = &survey->outputs[i];
        if (output->different && is_hosts_doing(survey->gpu, output, survey->regions->at[i].size)) {
            output->different = 0;
            excused++;
        }
        count += output->different != 0;
    }
    if (excused)
        diag_print(0,
                   "%u buffer%s that the replay leaves alone changed during the captured launch, "
                   "probably by the program's own writes",
                   excused, PLURAL(excused));
    return count;
}

static void print_differences(const struct survey *survey, uint32_t count)
{
    for (uint32_t i = 0, lines = 0; i < survey->regions->count && lines < MOST_LINES; i++)
        if (survey->outputs[i].different) {
            print_difference(survey->gpu, &survey->outputs[i], survey->regions->at[i].size);
            lines++;
        }
    if (count > MOST_LINES)
        fprintf(stderr, "  and %u more\n", count - MOST_LINES);
}

/* Without an edit, a difference may be as harmless as another order of atomics. */
int outputs_judge(struct output *outputs, const struct replay_request *request, struct gpu *gpu)
{
    const struct capture *capture = request->capture;
    struct survey survey = {&capture->outputs, outputs, gpu};
    struct diag diag;
    fflush(stdout);
    if (!capture->ending.is_completed)
        return diag_print(EXIT_FINE, "the captured launch did not run to its end, so it has no "
                                     "outputs to compare");
    if (!capture_visit_pages(capture, SECTION_RESULTS, compare_page, &survey, &diag))
        return replay_refuse(request, &diag);
    uint32_t count = excuse_hosts_doing(&survey);
    bool prints_same = gpu->printed == capture->ending.printed;
    if (!count && prints_same)
        return request->is_quiet ? EXIT_FINE
                                 : diag_print(EXIT_FINE, "the outputs match the capture");
    diag_print(0, "the outputs differ from the capture");
    print_differences(&survey, count);
    if (!prints_same)
        fputs("  the text that it prints differs\n", stderr);
    return request->source || request->build_options ? EXIT_FOUND : EXIT_FINE;
}
