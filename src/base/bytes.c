#include "base/bytes.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "heddle needs a little-endian host");

/* Makes room for `extra` bytes and the final NUL. */
static bool reserve(struct bytes *bytes, size_t extra)
{
    if (bytes->failed)
        return false;
    if (bytes->size + extra < bytes->capacity)
        return true;
    size_t capacity = MAX(bytes->size + extra + 1, bytes->capacity * 2 + 64);
    char *data = realloc(bytes->data, capacity);
    if (!data) {
        bytes->failed = true;
        return false;
    }
    bytes->data = data;
    bytes->capacity = capacity;
    return true;
}

void bytes_append(struct bytes *bytes, const void *data, size_t size)
{
    if (!reserve(bytes, size))
        return;
    if (size)
        memcpy(bytes->data + bytes->size, data, size);
    bytes->size += size;
    bytes->data[bytes->size] = '\0';
}

void bytes_append_text(struct bytes *bytes, const char *text)
{
    bytes_append(bytes, text, strlen(text));
}

void bytes_vprintf(struct bytes *bytes, const char *format, va_list args)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), hosts = uselocale(plain);
    va_list copy;
    va_copy(copy, args);
    int length = vsnprintf(NULL, 0, format, copy);
    va_end(copy);
    if (length >= 0 && reserve(bytes, (size_t)length)) {
        vsnprintf(bytes->data + bytes->size, (size_t)length + 1, format, args);
        bytes->size += (size_t)length;
    }
    uselocale(hosts);
    if (plain)
        freelocale(plain);
}

void bytes_printf(struct bytes *bytes, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    bytes_vprintf(bytes, format, args);
    va_end(args);
}

void bytes_clear(struct bytes *bytes)
{
    bytes->size = 0;
    bytes->failed = false;
    if (bytes->data)
        bytes->data[0] = '\0';
}

void bytes_free(struct bytes *bytes)
{
    free(bytes->data);
    *bytes = (struct bytes){0};
}

void bytes_put_u32(struct bytes *bytes, uint32_t value)
{
    bytes_append(bytes, &value, sizeof value);
}

void bytes_put_blob(struct bytes *bytes, const void *data, size_t size)
{
    if (size > UINT32_MAX)
        bytes->failed = true;
    bytes_put_u32(bytes, (uint32_t)size);
    bytes_append(bytes, data, size);
}

void bytes_put_text(struct bytes *bytes, const char *text)
{
    bytes_put_blob(bytes, text, strlen(text) + 1);
}

const void *reader_take(struct reader *reader, size_t size)
{
    if (reader->failed || size > reader->left) {
        reader->failed = true;
        return NULL;
    }
    const char *data = reader->at;
    reader->at += size;
    reader->left -= size;
    return data;
}

uint32_t reader_u32(struct reader *reader)
{
    uint32_t value = 0;
    const void *data = reader_take(reader, sizeof value);
    if (data)
        memcpy(&value, data, sizeof value);
    return value;
}

const void *reader_blob(struct reader *reader, size_t *size)
{
    *size = reader_u32(reader);
    const void *data = reader_take(reader, *size);
    if (data)
        return data;
    *size = 0;
    return "";
}

const char *reader_text(struct reader *reader)
{
    size_t size;
    const char *text = reader_blob(reader, &size);
    if (strnlen(text, size) + 1 == size)
        return text;
    reader->failed = true;
    return "";
}

void *reader_copy(struct reader *reader, size_t element_size, uint32_t *count)
{
    size_t size;
    const void *data = reader_blob(reader, &size);
    void *copy = size ? malloc(size) : NULL;
    if (size % element_size || (size && !copy))
        reader->failed = true;
    *count = copy ? (uint32_t)(size / element_size) : 0;
    return copy ? memcpy(copy, data, size) : NULL;
}
