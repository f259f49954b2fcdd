#include "compiler/toolchain/recipe.h"

#include "base/input.h"
#include "compiler/toolchain/binary.h"
#include "compiler/toolchain/line_table.h"
#include "compiler/toolchain/options.h"
#include "compiler/toolchain/spirv.h"

enum { FROM_SOURCE, FROM_SPIRV, FROM_BINARY };
enum { MOST_HEADERS = 1 << 12 };

/* Takes a line of clang's list, which has a backslash before each backslash and quote. */
static void add_header_name(const char **rest, struct strlist *names)
{
    struct bytes name = {0};
    const char *at = *rest;
    for (; *at && *at != '\n'; at++) {
        at += *at == '\\' && at[1];
        bytes_append(&name, at, 1);
    }
    *rest = at + (*at == '\n');
    const char *plain = bytes_text(&name);
    while (starts_with(plain, "./"))
        plain += 1 + strspn(plain + 1, "/");
    if (plain[0] && !strstr(plain, "/lib/clang/" LLVM_MAJOR "/include/"))
        strlist_add_once(names, plain);
    bytes_free(&name);
}

static void put_headers(const char *included, struct bytes *out)
{
    struct strlist names = {0};
    while (*included)
        add_header_name(&included, &names);
    EACH_WORD (name, names) {
        struct bytes text = {0};
        if (input_read_to_quote(name, &text)) {
            bytes_put_text(out, name);
            bytes_put_text(out, bytes_text(&text));
        }
        out->failed |= text.failed;
        bytes_free(&text);
    }
    out->failed |= names.text.failed;
    bytes_free(&names.text);
}

enum build_status recipe_record(const struct toolchain *toolchain, struct compilation compilation,
                                struct bytes *bitcode, struct bytes *log, struct bytes *recipe)
{
    const struct sources *sources = compilation.source.all;
    struct bytes included = {0};
    compilation.included = &included;
    enum build_status status = toolchain_compile(toolchain, &compilation, bitcode, log);
    bytes_put_u32(recipe, sources->spirv.size ? FROM_SPIRV : FROM_SOURCE);
    bytes_put_text(recipe, compilation.options);
    if (sources->spirv.size) {
        bytes_put_blob(recipe, sources->spirv.data, sources->spirv.size);
    } else {
        bytes_put_text(recipe, sources->are_anonymous ? "" : compilation.source.name);
        bytes_put_text(recipe, compilation.source.text);
        bytes_put_text(recipe, compilation.folder ? compilation.folder : "");
        put_headers(bytes_text(&included), recipe);
    }
    recipe->failed |= included.failed;
    bytes_free(&included);
    return status;
}

void recipe_record_binary(const struct linkable *content, struct bytes *recipe)
{
    bytes_put_u32(recipe, FROM_BINARY);
    bytes_put_text(recipe, "");
    binary_write(BINARY_EXECUTABLE, content, recipe);
}

static bool read_source(struct recipe *recipe, struct reader in)
{
    const char *name = reader_text(&in), *text = reader_text(&in), *folder = reader_text(&in);
    recipe->folder = folder[0] ? folder : NULL;
    recipe->overlay.headers = in;
    for (unsigned count = 0; in.left && !in.failed; count++) {
        const char *header = reader_text(&in);
        reader_text(&in);
        in.failed |= !header[0] || count == MOST_HEADERS;
    }
    return !in.failed && (recipe->content.sources =
                              sources_create(&(struct source){name[0] ? name : NULL, text}, 1));
}

static bool read_spirv(struct recipe *recipe, struct reader in)
{
    struct bytes module = {0};
    module.data = (char *)reader_blob(&in, &module.size);
    struct sources *sources = recipe->content.sources = sources_of_spirv(&module);
    return sources && is_spirv(sources->spirv.data, sources->spirv.size);
}

bool recipe_read(struct recipe *recipe, struct reader in)
{
    *recipe = (struct recipe){0};
    uint32_t origin = reader_u32(&in);
    bytes_append_text(&recipe->options, reader_text(&in));
    switch (in.failed || recipe->options.failed ? UINT32_MAX : origin) {
    case FROM_SOURCE: return read_source(recipe, in);
    case FROM_SPIRV: return read_spirv(recipe, in);
    case FROM_BINARY:
        return binary_read(in.at, in.left, &recipe->content) == BINARY_EXECUTABLE &&
               recipe->content.bitcode.size;
    default: return false;
    }
}

void recipe_free(struct recipe *recipe)
{
    linkable_free(&recipe->content);
    bytes_free(&recipe->options);
}

bool recipe_edit(struct recipe *recipe, const char *path, const char *options, struct diag *diag)
{
    if (path) {
        linkable_free(&recipe->content);
        if (!(recipe->content.sources = sources_of_file(path, diag)))
            return false;
        struct bytes captured = recipe->options;
        recipe->options = (struct bytes){0};
        bytes_append_text(&recipe->options, "-I");
        options_append_quoted(&recipe->options, path_folder(path).text);
        bytes_printf(&recipe->options, " %s", bytes_text(&captured));
        bytes_free(&captured);
        recipe->overlay.prefers_disk = true;
    }
    if (options && recipe->content.bitcode.size)
        return FAIL(diag, "its program was linked or loaded as a binary, so --build-options needs "
                          "--source");
    if (options)
        bytes_printf(&recipe->options, " %s", options);
    return !recipe->options.failed || FAIL_NO_MEMORY(diag);
}

struct compilation recipe_compilation(const struct recipe *recipe)
{
    return (struct compilation){sources_first(recipe->content.sources),
                                bytes_text(&recipe->options), recipe->folder,
                                .overlay = &recipe->overlay};
}
