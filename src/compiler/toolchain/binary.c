#include "compiler/toolchain/binary.h"

#include "base/digest.h"
#include "compiler/toolchain/line_table.h"

static const char MAGIC[8] = {'h', 'e', 'd', 'd', 'l', 'e', 'c', 'l'};
enum { FORMAT = 2, IS_WIDE = 1 << 8 /* is added to the kind */ };

static void write_part(const struct bytes *part, struct bytes *out)
{
    struct digest sum = digest_of(part->data, part->size);
    bytes_append(out, &sum, sizeof sum);
    bytes_put_blob(out, part->data, part->size);
}

void binary_write(enum binary_kind kind, const struct linkable *content, struct bytes *out)
{
    struct bytes sources = {0};
    sources_write(content->sources, &sources);
    bytes_append(out, MAGIC, sizeof MAGIC);
    bytes_put_u32(out, FORMAT);
    bytes_put_u32(out, kind | (content->is_wide ? IS_WIDE : 0));
    write_part(&content->bitcode, out);
    write_part(&sources, out);
    out->failed |= sources.failed;
    bytes_free(&sources);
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

/* Format 1 has one text or none, which its bitcode calls "<source>". */
static struct sources *sources_of_format_1(const struct bytes *text)
{
    struct sources *sources =
        sources_create(&(struct source){"<source>", bytes_text(text)}, text->size != 0);
    if (sources)
        sources->are_anonymous = true;
    return sources;
}

enum binary_kind binary_read(const void *data, size_t size, struct linkable *content)
{
    struct reader in = reader_of(data, size);
    const void *magic = reader_take(&in, sizeof MAGIC);
    uint32_t format = reader_u32(&in), kind = reader_u32(&in);
    content->is_wide = kind & IS_WIDE;
    kind &= ~(uint32_t)IS_WIDE;
    if (in.failed || memcmp(magic, MAGIC, sizeof MAGIC) != 0 || format < 1 || format > FORMAT ||
        kind > BINARY_EXECUTABLE || !read_part(&in, &content->bitcode))
        return BINARY_NONE;
    struct bytes part = {0};
    if (!in.left || read_part(&in, &part))
        content->sources = format == 1 ? sources_of_format_1(&part)
                                       : sources_read(reader_of(part.data, part.size));
    bytes_free(&part);
    return content->sources ? kind : BINARY_NONE;
}
