/* The file of a captured launch. The format is a promise: tests/stored has a sample of each kind.
 *
 * Numbers are little-endian and have 32 bits, unless said otherwise. A blob is a size and that many
 * bytes, and a text is a blob that ends in a NUL. A range is an address and a size, and a list is a
 * blob of ranges in address order.
 *
 * A file is a struct capture_header, sections, and the XXH3-128 of all before it, with the low half
 * first. A section is its number, its size and a blob. The blob is a Zstandard frame, or the
 * content itself if it has that size. Empty sections are left out, and unknown ones ignored.
 *
 *   PAGES    Up to 256 pages of 4,096 bytes, numbered from 0 through all such sections. No two are
 *            equal.
 *   LAUNCH   Three texts: the name, the machine's file, and the names of plug-in instructions. Then
 *            an enum capture_verb.
 *   PROGRAM  See compiler/toolchain/recipe.h.
 *   JOB      See below.
 *   FILES    Two texts for each source file to quote: its name and its content.
 *   REGIONS  The upper half of a pointer of 64 bits, and the page at which the allocator goes on. A
 *            list of all regions, and one of those whose content is kept. A blob of pages with
 *            other than full rights: their range, an address, and how many bytes from there may be
 *            read and written.
 *   MEMORY   A struct page_entry for each page that is not zero, or on a Vortex host not unwritten.
 *   STATES   The same, for pages of enum byte_state.
 *   OUTPUTS  A list.
 *   ENDING   A struct capture_ending. `printed` is the sum of the low halves of the XXH3-128 of
 *            each printf or console line.
 *   RESULTS  As MEMORY, for every page of the outputs after the launch.
 *
 * A job is one of these. An extent is a range, the offset of a pointer in it, and flags: 1
 * read-only, 2 write-only, 4 freed.
 *
 *   OpenCL   The kernel's name. The dimensions, three each of global sizes, group sizes and
 *            offsets, and whether heddle has chosen the group. The address of the program's data,
 *            16 bytes that identify its variables, and a blob of those if they have changed. A
 *            count of arguments, and a count of extents of shared memory, each before its items.
 *            An argument is its kind: 0 value, 1 global, 2 constant, 3 local, 4 image, 5 sampler.
 *            Then texts of its name and its type, and a blob of its bytes. A buffer adds its
 *            extent. An image adds its address, OpenCL's codes of its order and type, its
 *            dimensions, whether it is an array, three sizes and three pitches.
 *   Vortex   For an executable: 0, a blob of the ELF file beside it, and a blob of its own file.
 *            For a host: 1, a blob of the ELF file, one of the launch registers and one of 3.0's
 *            configuration registers. A list of the allocations, and their limit in 64 bits. Then a
 *            range and its flags for each permission.
 *   QPU      The 7 words of SUBMIT_CSD. Flags: 1 all buffers are known, 2 a driver has compiled it.
 *            A list of the program's buffers.
 *   Rogue    Three counts of groups, a group's size, the registers of a work-item, the bytes of the
 *            common store, and the shared words in use. Twelve presets of a bank, a register and an
 *            id in 16 bits each, their twelve values, and 2,048 shared registers. Blobs of the
 *            shader and of the one that clears local memory. */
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
