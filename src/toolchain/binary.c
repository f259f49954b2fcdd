#include "toolchain/binary.h"

#include "base/cache.h"

static const char MAGIC[8] = {'h', 'e', 'd', 'd', 'l', 'e', 'c', 'l'};
enum { FORMAT = 1 };

void binary_write(enum binary_kind kind, const struct bytes *bitcode, struct bytes *out)
{
    struct digest sum = digest_of(bitcode->data, bitcode->size);
    bytes_append(out, MAGIC, sizeof MAGIC);
    bytes_put_u32(out, FORMAT);
    bytes_put_u32(out, kind);
    bytes_append(out, &sum, sizeof sum);
    bytes_put_blob(out, bitcode->data, bitcode->size);
}

enum binary_kind binary_read(const void *data, size_t size, struct bytes *bitcode)
{
    struct reader in = reader_of(data, size);
    const void *magic = reader_take(&in, sizeof MAGIC);
    uint32_t format = reader_u32(&in), kind = reader_u32(&in);
    const void *stored_sum = reader_take(&in, sizeof(struct digest));
    size_t content_size;
    const void *content = reader_blob(&in, &content_size);
    struct digest sum = digest_of(content, content_size);
    if (in.failed || memcmp(magic, MAGIC, sizeof MAGIC) != 0 || format != FORMAT ||
        kind > BINARY_EXECUTABLE || memcmp(stored_sum, &sum, sizeof sum) != 0)
        return BINARY_NONE;
    bytes_append(bitcode, content, content_size);
    return bitcode->failed ? BINARY_NONE : kind;
}
