/* The file of a captured launch. docs/capture.md has the format, which is a promise. */
#pragma once

#include "engine/memory.h"

#define CAPTURE_ENDING ".launch"
#define CAPTURE_MAGIC "heddle\0L"

enum { CAPTURE_FORMAT = 1 };

struct capture_header {
    char magic[8];
    uint32_t format, size; /* of the whole file */
};

/* The numbers are stored. Only the first may come more than once. */
enum capture_section {
    SECTION_PAGES,
    SECTION_LAUNCH,
    SECTION_PROGRAM, /* only for an OpenCL kernel */
    SECTION_JOB,
    SECTION_FILES,
    SECTION_REGIONS,
    SECTION_MEMORY,
    SECTION_STATES,
    SECTION_OUTPUTS,
    SECTION_ENDING, /* this and the next are missing until the launch has ended */
    SECTION_RESULTS,
    SECTION_COUNT
};

/* What a file may unpack to: the pages of one section and of all, and the bytes of all others. */
enum { PAGES_AT_ONCE = 256, MOST_STORED_PAGES = 3 * GUEST_PAGES, MOST_SECTION_BYTES = 256 << 20 };

/* An entry of the sections MEMORY, STATES and RESULTS, which are in the order of addresses. */
struct page_entry {
    uint32_t address, index; /* among all stored pages */
};

/* A page of STATES has one for each byte. One that is missing is all unset. */
enum byte_state {
    BYTE_UNSET,
    BYTE_SET,
    BYTE_ASSUMED, /* an unchecked launch may have set it */
};

enum capture_verb { CAPTURED_BY_RUN, CAPTURED_BY_CHECK, CAPTURED_BY_PROFILE };

struct capture_ending {
    uint32_t is_completed;
    uint32_t has_host_written; /* during the launch, as far as its API shows */
    uint64_t printed;          /* as in struct gpu */
};

typedef ARRAY(struct region) region_list;
