/* The steps that heddle-compile does. */
#include "base/text.h"
#include "toolchain/cache.h"
#include "toolchain/child.h"
#include "toolchain/toolchain.h"

#include <errno.h>
#include <stdlib.h>

static struct path compiler_path(void)
{
    return path_installed("libexec/heddle-compile");
}

static enum build_status run_compiler(const char *action, const struct bytes *input,
                                      struct bytes *output, struct bytes *log)
{
    struct path compiler = compiler_path();
    const char *arguments[] = {compiler.text, action, NULL};
    enum child_status status = child_run(&(struct child){arguments, input, output, log, NULL});
    if (status != CHILD_NOT_STARTED)
        return status == CHILD_SUCCEEDED ? BUILD_DONE : BUILD_FAILED;
    bytes_printf(log, "error: cannot run %s: %s; build or install heddle again\n", compiler.text,
                 strerror(errno));
    return BUILD_FAILED;
}

enum build_status toolchain_link(const struct bytes *objects, struct bytes *bitcode,
                                 struct bytes *log)
{
    return run_compiler("link", objects, bitcode, log);
}

/* Cuts ":NUMBER" off the end of a text. */
static uint32_t cut_number(char *text)
{
    char *colon = strrchr(text, ':');
    uint64_t number;
    if (!colon || !text_to_count(colon + 1, &number))
        return 0;
    *colon = '\0';
    return (uint32_t)number;
}

/* The compiler has no source, so here its "FILE:LINE:COLUMN: error: ..." gains the line itself. */
static void quote_error(const char *error, const struct source *source, struct bytes *log)
{
    const char *end = strstr(error, ": error: ");
    struct path file = path_format("%.*s", end ? (int)(end - error) : 0, error);
    uint32_t column = cut_number(file.text), line = cut_number(file.text);
    struct bytes text = {0};
    if (line && source_line(source, file.text, line, &text))
        text_quote(bytes_text(&text), column, log);
    bytes_free(&text);
}

static enum build_status lower_cached(const struct toolchain *toolchain,
                                      const struct bytes *bitcode, struct bytes *encoded,
                                      struct bytes *errors)
{
    const char *action = toolchain->verify_divergence ? "lower-verified" : "lower";
    struct bytes key = {0};
    bytes_put_text(&key, action);
    cache_key_add_tool(&key, compiler_path().text);
    cache_key_add_tool(&key, LIBCLC_PATH);
    bytes_append(&key, bitcode->data, bitcode->size);

    enum build_status status = BUILD_DONE;
    if (!cache_get(toolchain->cache.text, &key, encoded)) {
        status = run_compiler(action, bitcode, encoded, errors);
        if (status == BUILD_DONE)
            cache_put(toolchain->cache.text, &key, encoded);
    }
    bytes_free(&key);
    return status;
}

enum build_status toolchain_lower(const struct toolchain *toolchain, enum generation generation,
                                  const struct bytes *bitcode, const struct source *source,
                                  struct module *module, struct bytes *log)
{
    if (generation) {
        bytes_printf(log, "error: OpenCL C cannot be compiled for %s\n",
                     generations[generation].name);
        return BUILD_FAILED;
    }
    struct bytes encoded = {0}, errors = {0};
    enum build_status status = lower_cached(toolchain, bitcode, &encoded, &errors);
    bytes_append_text(log, bytes_text(&errors));
    quote_error(bytes_text(&errors), source, log);

    struct diag diag;
    if (status == BUILD_DONE && !module_read(module, &encoded, &diag)) {
        bytes_printf(log, "error: %s\n", diag.message);
        module_free(module);
        status = BUILD_FAILED;
    }
    bytes_free(&encoded);
    bytes_free(&errors);
    return status;
}
