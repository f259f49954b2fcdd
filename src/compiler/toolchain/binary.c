#include "compiler/toolchain/binary.h"

#include "base/cache.h"

static const char MAGIC[8] = {'h', 'e', 'd', 'd', 'l', 'e', 'c', 'l'};
enum { FORMAT = 1 };

static void write_part(const struct bytes *part, struct bytes *out)
{
    struct digest sum = digest_of(part->data, part->size);
    bytes_append(out, &sum, sizeof sum);
    bytes_put_blob(out, part->data, part->size);
}

void binary_write(enum binary_kind kind, const struct bytes *bitcode, const struct bytes *source,
                  struct bytes *out)
{
    bytes_append(out, MAGIC, sizeof MAGIC);
    bytes_put_u32(out, FORMAT);
    bytes_put_u32(out, kind);
    write_part(bitcode, out);
    if (source->size)
        write_part(source, out);
}

static bool read_part(struct reader *in, struct bytes *part)
{
    const void *stored_sum = reader_take(in, sizeof(struct digest));
    size_t size;
    const void *content = reader_blob(in, &size);
    struct digest sum = digest_of(content, size);
    if (in->failed || memcmp(stored_sum, &sum, sizeof sum) != 0)
        return false;
    bytes_append(part, content, size);
    return !part->failed;
}

enum binary_kind binary_read(const void *data, size_t size, struct bytes *bitcode,
                             struct bytes *source)
{
    struct reader in = reader_of(data, size);
    const void *magic = reader_take(&in, sizeof MAGIC);
    uint32_t format = reader_u32(&in), kind = reader_u32(&in);
    if (in.failed || memcmp(magic, MAGIC, sizeof MAGIC) != 0 || format != FORMAT ||
        kind > BINARY_EXECUTABLE || !read_part(&in, bitcode))
        return BINARY_NONE;
    return !in.left || read_part(&in, source) ? kind : BINARY_NONE;
}
