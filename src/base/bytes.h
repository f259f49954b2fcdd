/* A growing run of bytes or text, and a cursor to read one back. */
#pragma once

#include "base/util.h"

#include <stdarg.h>

/* A zeroed one is empty. The data always ends in a NUL that `size` does not count. Running out of
 * memory sets `failed` and makes later appends do nothing, so one check at the end is enough. */
struct bytes {
    char *data;
    size_t size, capacity;
    bool failed;
};

void bytes_append(struct bytes *bytes, const void *data, size_t size);
void bytes_append_text(struct bytes *bytes, const char *text);

/* In the C locale, whichever the host program has set. */
void bytes_printf(struct bytes *bytes, const char *format, ...) PRINTF_LIKE(2);
void bytes_vprintf(struct bytes *bytes, const char *format, va_list args)
    __attribute__((format(printf, 2, 0)));

void bytes_clear(struct bytes *bytes);
void bytes_free(struct bytes *bytes);

/* Never NULL. */
static inline const char *bytes_text(const struct bytes *bytes)
{
    return bytes->data ? bytes->data : "";
}

/* Records for files and pipes, little-endian. A blob is a 32-bit size and that many bytes. */
void bytes_put_u32(struct bytes *bytes, uint32_t value);
void bytes_put_blob(struct bytes *bytes, const void *data, size_t size);
void bytes_put_text(struct bytes *bytes, const char *text);

/* Reading past the end sets `failed`, and from then on everything reads as zero or empty. */
struct reader {
    const char *at;
    size_t left;
    bool failed;
};

static inline struct reader reader_of(const void *data, size_t size)
{
    return (struct reader){.at = data, .left = size};
}

/* These return pointers into the data being read. */
const void *reader_take(struct reader *reader, size_t size);
const void *reader_blob(struct reader *reader, size_t *size);
const char *reader_text(struct reader *reader);
uint32_t reader_u32(struct reader *reader);

/* An ARRAY of plain data as one blob. Reading copies it into an empty array. */
#define BYTES_PUT_ARRAY(bytes, array) \
    bytes_put_blob(bytes, (array).at, (array).count * sizeof *(array).at)
#define READER_ARRAY(reader, array)                                        \
    ((array).at = reader_copy(reader, sizeof *(array).at, &(array).count), \
     (array).capacity = (array).count)

void *reader_copy(struct reader *reader, size_t element_size, uint32_t *count);
