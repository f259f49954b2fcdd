#include "capture/capture.h"

#include "base/digest.h"
#include "base/input.h"

#include <zstd.h>

void reader_fill(struct reader *in, void *to, size_t size)
{
    const void *data = reader_take(in, size);
    if (data)
        memcpy(to, data, size);
    else
        memset(to, 0, size);
}

void reader_regions(struct reader *in, region_list *regions)
{
    uint64_t end = 0;
    READER_ARRAY(in, *regions);
    EACH (region, *regions) {
        in->failed |= region->start < end || !region->size || region_end(*region) > GUEST_SIZE;
        end = region_end(*region);
    }
}

static bool check_frame(const struct bytes *file, struct diag *diag)
{
    struct capture_header header;
    if (memcmp(bytes_text(file), CAPTURE_MAGIC, MIN(file->size, sizeof header.magic)) != 0)
        return FAIL(diag, "not a captured launch; `heddle run --capture DIR` writes those");
    if (file->size < sizeof header + sizeof(struct digest))
        return FAIL(diag, "the capture is cut short: it has only %zu bytes", file->size);
    memcpy(&header, file->data, sizeof header);
    if (header.format > CAPTURE_FORMAT)
        return FAIL(diag,
                    "the capture has format %u, and this heddle reads up to %d; update heddle",
                    header.format, CAPTURE_FORMAT);
    if (file->size < header.size)
        return FAIL(diag, "the capture is cut short: it has %zu of its %u bytes", file->size,
                    header.size);
    size_t size = file->size - sizeof(struct digest);
    struct digest sum = digest_of(file->data, size);
    return (header.format && memcmp(&sum, file->data + size, sizeof sum) == 0) ||
           FAIL_DAMAGED(diag, "its checksum is wrong");
}

/* Never writes more than `size`, whatever the frame claims. */
static bool unpack(struct reader stored, void *to, size_t size)
{
    return stored.left == size ? memcpy(to, stored.at, size) != NULL
                               : ZSTD_decompress(to, size, stored.at, stored.left) == size;
}

/* They stay packed until they are needed. */
static bool take_pages(struct capture *capture, struct reader stored, uint32_t size,
                       struct diag *diag)
{
    struct packed_pages pages = {stored, capture->page_count, size / GUEST_PAGE};
    capture->page_count += pages.count;
    if (size % GUEST_PAGE || pages.count > PAGES_AT_ONCE || capture->page_count > MOST_STORED_PAGES)
        return FAIL_DAMAGED(diag, "it has too many pages, or a part of one");
    return ARRAY_PUSH(capture->pages, pages) || FAIL_NO_MEMORY(diag);
}

static bool take_section(struct bytes *section, struct reader stored, uint32_t size,
                         struct diag *diag)
{
    if (section->data)
        return FAIL_DAMAGED(diag, "a section comes twice");
    if (!(section->data = calloc(size + 1ULL, 1)))
        return FAIL_NO_MEMORY(diag);
    section->size = size;
    return unpack(stored, section->data, size) ||
           FAIL_DAMAGED(diag, "a section cannot be unpacked");
}

/* A section that is not known is one that a reader can do without. */
static bool take_sections(struct capture *capture, struct diag *diag)
{
    struct reader in = reader_of(capture->file.data, capture->file.size - sizeof(struct digest));
    uint64_t total = 0;
    for (reader_take(&in, sizeof(struct capture_header)); in.left;) {
        uint32_t number = reader_u32(&in), size = reader_u32(&in);
        struct reader stored = {0};
        stored.at = reader_blob(&in, &stored.left);
        total += number == SECTION_PAGES ? 0 : size;
        if (in.failed || !size || total > MOST_SECTION_BYTES)
            return FAIL_DAMAGED(diag, "a section has a wrong size");
        if (number == SECTION_PAGES
                ? !take_pages(capture, stored, size, diag)
                : number < SECTION_COUNT &&
                      !take_section(&capture->sections[number], stored, size, diag))
            return false;
    }
    return true;
}

static bool read_launch(struct capture *capture, struct diag *diag)
{
    struct reader in = capture_reader(capture, SECTION_LAUNCH);
    capture->name = reader_text(&in);
    const char *machine = reader_text(&in);
    capture->plugin_instructions = reader_text(&in);
    uint32_t verb = reader_u32(&in);
    if (in.failed || !capture->name[0] || verb > CAPTURED_BY_PROFILE)
        return FAIL_DAMAGED(diag, "it describes no launch");
    capture->verb = verb;
    return machine_parse(&capture->machine, "its machine", machine, diag);
}

static bool read_ending(struct capture *capture, struct diag *diag)
{
    struct reader outputs = capture_reader(capture, SECTION_OUTPUTS),
                  ending = capture_reader(capture, SECTION_ENDING);
    reader_regions(&outputs, &capture->outputs);
    capture->has_ended = ending.left;
    reader_fill(&ending, &capture->ending, sizeof capture->ending);
    return (!outputs.failed && ending.failed != capture->has_ended) ||
           FAIL_DAMAGED(diag, "its outputs make no sense");
}

struct capture *capture_parse(struct bytes *file, struct diag *diag)
{
    struct capture *capture = calloc(1, sizeof *capture);
    if (!capture) {
        (void)FAIL_NO_MEMORY(diag);
        bytes_free(file);
        return NULL;
    }
    capture->file = *file;
    *file = (struct bytes){0};
    if (check_frame(&capture->file, diag) && take_sections(capture, diag) &&
        read_launch(capture, diag) && read_ending(capture, diag))
        return capture;
    capture_close(capture);
    return NULL;
}

struct capture *capture_open(const char *path, struct diag *diag)
{
    struct bytes file = {0};
    struct capture *capture = NULL;
    if (input_read(path, &file, diag) && !(capture = capture_parse(&file, diag)))
        diag_locate(diag, "%s", path);
    bytes_free(&file);
    return capture;
}

void capture_close(struct capture *capture)
{
    if (!capture)
        return;
    bytes_free(&capture->file);
    for (enum capture_section section = 0; section < SECTION_COUNT; section++)
        bytes_free(&capture->sections[section]);
    ARRAY_FREE(capture->pages);
    ARRAY_FREE(capture->outputs);
    free(capture);
}

typedef ARRAY(struct page_entry) page_entries;

static int by_index(const void *a, const void *b)
{
    const struct page_entry *left = a, *right = b;
    return (left->index > right->index) - (left->index < right->index);
}

/* In the order of the stored pages, so that each section of those is unpacked once. */
static bool list_entries(const struct capture *capture, enum capture_section section,
                         page_entries *entries, struct diag *diag)
{
    uint64_t next = 0;
    for (struct reader in = capture_reader(capture, section); in.left;) {
        struct page_entry entry;
        reader_fill(&in, &entry, sizeof entry);
        if (in.failed || entry.address % GUEST_PAGE || entry.address < next ||
            entry.index >= capture->page_count)
            return FAIL_DAMAGED(diag, "a page is out of order, or missing");
        if (!ARRAY_PUSH(*entries, entry))
            return FAIL_NO_MEMORY(diag);
        next = entry.address + 1ULL;
    }
    if (entries->count)
        qsort(entries->at, entries->count, sizeof *entries->at, by_index);
    return true;
}

bool capture_visit_pages(const struct capture *capture, enum capture_section section,
                         page_visitor *visit, void *context, struct diag *diag)
{
    page_entries entries = {0};
    uint8_t *content = malloc((size_t)PAGES_AT_ONCE * GUEST_PAGE);
    bool is_fine = content ? list_entries(capture, section, &entries, diag) : FAIL_NO_MEMORY(diag);
    const struct packed_pages *pages = capture->pages.at, *unpacked = NULL;
    for (uint32_t i = 0; is_fine && i < entries.count; i++) {
        struct page_entry entry = entries.at[i];
        while (entry.index - pages->first >= pages->count)
            pages++;
        is_fine = pages == unpacked ||
                  unpack(pages->stored, content, (size_t)pages->count * GUEST_PAGE) ||
                  FAIL_DAMAGED(diag, "its pages cannot be unpacked");
        unpacked = pages;
        if (is_fine)
            visit(context, entry.address,
                  content + (size_t)(entry.index - pages->first) * GUEST_PAGE);
    }
    ARRAY_FREE(entries);
    free(content);
    return is_fine;
}

struct state_visit {
    state_visitor *visit;
    void *context;
};

static void visit_runs(void *context, uint32_t address, const uint8_t page[GUEST_PAGE])
{
    const struct state_visit *states = context;
    for (uint32_t start = 0, end; start < GUEST_PAGE; start = end) {
        for (end = start + 1; end < GUEST_PAGE && page[end] == page[start]; end++)
            continue;
        if (page[start] != BYTE_UNSET)
            states->visit(states->context, (struct region){address + start, end - start},
                          page[start] == BYTE_SET ? BYTE_SET : BYTE_ASSUMED);
    }
}

bool capture_visit_states(const struct capture *capture, state_visitor *visit, void *context,
                          struct diag *diag)
{
    return capture_visit_pages(capture, SECTION_STATES, visit_runs,
                               &(struct state_visit){visit, context}, diag);
}
