/* Makes the file of a captured launch. */
#pragma once

#include "base/bytes.h"
#include "base/digest.h"
#include "base/table.h"
#include "capture/format.h"

/* A zeroed one is empty. Callers append to the sections, and a lack of memory shows when the file
 * is written. */
struct capture_writer {
    struct bytes sections[SECTION_COUNT];
    struct bytes file;
    uint64_t section_bytes;
    TABLE(struct stored_page { struct digest key; }) pages;
};

/* Enters a page in MEMORY, STATES or RESULTS, unless that has reached its address already. */
void capture_add_page(struct capture_writer *writer, enum capture_section section, uint32_t address,
                      const uint8_t page[GUEST_PAGE]);

/* A source file for reports to quote. */
void capture_add_file(struct capture_writer *writer, const char *name, const char *text);

/* Replaces the file at once. It may be called again, after other sections have been filled. */
bool capture_write(struct capture_writer *writer, const char *path, struct diag *diag);
void capture_writer_free(struct capture_writer *writer);
