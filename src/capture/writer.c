#include "capture/writer.h"

#include "base/file.h"

#include <zstd.h>

/* Moves a section into the file. What does not get smaller is stored as it is. */
static void pack_section(struct capture_writer *writer, enum capture_section section)
{
    enum { FASTEST_LEVEL = 1 };
    struct bytes *content = &writer->sections[section], *file = &writer->file;
    if (!file->size)
        bytes_append(file, &(struct capture_header){0}, sizeof(struct capture_header));
    file->failed |= content->failed;
    writer->section_bytes += section == SECTION_PAGES ? 0 : content->size;
    if (content->size && file->size <= LARGEST_FILE) {
        char *packed = malloc(content->size);
        size_t size = packed ? ZSTD_compress(packed, content->size - 1, content->data,
                                             content->size, FASTEST_LEVEL)
                             : 0;
        bool is_packed = packed && !ZSTD_isError(size);
        bytes_put_u32(file, section);
        bytes_put_u32(file, (uint32_t)content->size);
        bytes_put_blob(file, is_packed ? packed : content->data, is_packed ? size : content->size);
        free(packed);
    }
    bytes_clear(content);
}

static uint32_t store_page(struct capture_writer *writer, const uint8_t page[GUEST_PAGE])
{
    struct bytes *pending = &writer->sections[SECTION_PAGES];
    struct stored_page added = {digest_of(page, GUEST_PAGE)};
    const struct stored_page *known = TABLE_FIND(writer->pages, &added.key);
    if (known)
        return (uint32_t)(known - writer->pages.at);
    writer->file.failed |= !TABLE_ADD(writer->pages, added);
    bytes_append(pending, page, GUEST_PAGE);
    if (pending->size == (size_t)PAGES_AT_ONCE * GUEST_PAGE)
        pack_section(writer, SECTION_PAGES);
    return writer->pages.count - 1;
}

void capture_add_page(struct capture_writer *writer, enum capture_section section, uint32_t address,
                      const uint8_t page[GUEST_PAGE])
{
    struct bytes *entries = &writer->sections[section];
    struct page_entry last;
    if (entries->size) {
        memcpy(&last, entries->data + entries->size - sizeof last, sizeof last);
        if (last.address >= address)
            return;
    }
    bytes_append(entries, &(struct page_entry){address, store_page(writer, page)}, sizeof last);
}

void capture_add_file(struct capture_writer *writer, const char *name, const char *text)
{
    bytes_put_text(&writer->sections[SECTION_FILES], name);
    bytes_put_text(&writer->sections[SECTION_FILES], text);
}

bool capture_write(struct capture_writer *writer, const char *path, struct diag *diag)
{
    struct bytes *file = &writer->file;
    for (enum capture_section section = 0; section < SECTION_COUNT; section++)
        pack_section(writer, section);
    if (file->failed)
        return FAIL_NO_MEMORY(diag);
    size_t size = file->size + sizeof(struct digest);
    if (size > LARGEST_FILE)
        return FAIL(diag, "a capture may have at most %d GiB", LARGEST_FILE >> 30);
    if (writer->section_bytes > MOST_SECTION_BYTES)
        return FAIL(diag, "its code and sources may have at most %d MiB", MOST_SECTION_BYTES >> 20);

    struct capture_header header = {.format = CAPTURE_FORMAT, (uint32_t)size};
    memcpy(header.magic, CAPTURE_MAGIC, sizeof header.magic);
    memcpy(file->data, &header, sizeof header);
    struct digest sum = digest_of(file->data, file->size);
    bytes_append(file, &sum, sizeof sum);
    if (file->failed)
        return FAIL_NO_MEMORY(diag);
    file->size -= sizeof sum;
    return file_replace(path, file->data, size) || FAIL(diag, "%m");
}

void capture_writer_free(struct capture_writer *writer)
{
    for (enum capture_section section = 0; section < SECTION_COUNT; section++)
        bytes_free(&writer->sections[section]);
    bytes_free(&writer->file);
    TABLE_FREE(writer->pages);
    writer->section_bytes = 0;
}
