/* A captured launch that has been read. It may come from anyone, so whoever takes something from a
 * section tests it. No message here names the file. */
#pragma once

#include "capture/format.h"
#include "machine/machine.h"

/* A section of pages, as it is in the file. */
struct packed_pages {
    struct reader stored;
    uint32_t first, count;
};

struct capture {
    struct bytes file, sections[SECTION_COUNT];
    ARRAY(struct packed_pages) pages;
    uint32_t page_count;

    const char *name;
    const char *plugin_instructions; /* the names of those that were loaded, with blanks between */
    enum capture_verb verb;
    struct machine machine;
    region_list outputs; /* in address order, and apart */
    bool has_ended;
    struct capture_ending ending;
};

/* NULL after a failure. The first takes over the bytes. The second's message does name the file. */
struct capture *capture_parse(struct bytes *file, struct diag *diag);
struct capture *capture_open(const char *path, struct diag *diag);
void capture_close(struct capture *capture);

static inline struct reader capture_reader(const struct capture *capture,
                                           enum capture_section section)
{
    return reader_of(bytes_text(&capture->sections[section]), capture->sections[section].size);
}

static inline bool capture_is_of_kernel(const struct capture *capture)
{
    return capture->sections[SECTION_PROGRAM].size;
}

#define FAIL_DAMAGED(diag, what) FAIL(diag, "the capture is damaged: %s", what)

typedef void page_visitor(void *context, uint32_t address, const uint8_t page[GUEST_PAGE]);

/* Those of MEMORY, STATES or RESULTS, in no particular order. */
bool capture_visit_pages(const struct capture *capture, enum capture_section section,
                         page_visitor *visit, void *context, struct diag *diag);

typedef void state_visitor(void *context, struct region bytes, enum byte_state state);

/* The runs of bytes that are not unset, each within one page. */
bool capture_visit_states(const struct capture *capture, state_visitor *visit, void *context,
                          struct diag *diag);

/* Copies that many bytes, or else zeros. */
void reader_fill(struct reader *in, void *to, size_t size);

/* Reads an array, and fails the reader unless it is in address order, apart and within 4 GiB. */
void reader_regions(struct reader *in, region_list *regions);
