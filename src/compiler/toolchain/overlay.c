#include "compiler/toolchain/overlay.h"

#include "base/disk_cache.h"

static void print_quoted(const char *text, struct bytes *out)
{
    bytes_append_text(out, "\"");
    for (const char *c = text; *c; c++)
        if (*c == '"' || *c == '\\' || (unsigned char)*c < ' ')
            bytes_printf(out, "\\u%04x", (unsigned)*c);
        else
            bytes_append(out, c, 1);
    bytes_append_text(out, "\"");
}

static void print_entry(const char *type, const char *name, const char *real, struct bytes *out)
{
    bytes_printf(out, "{\"type\": \"%s\", \"name\": ", type);
    print_quoted(name, out);
    bytes_append_text(out, ", \"external-contents\": ");
    print_quoted(real, out);
    bytes_append_text(out, "},\n");
}

static void print_own_headers(const char *clang, struct bytes *out)
{
    struct path real;
    if (!realpath(clang, real.text))
        return;
    struct path folder = path_format("%s/lib/clang/" LLVM_MAJOR "/include",
                                     path_folder(path_folder(real.text).text).text);
    print_entry("directory-remap", folder.text, folder.text, out);
}

/* The headers get numbers for names, so that none of theirs is ever written to. */
static bool write_overlay(const struct clang_job *job, const struct overlay *overlay,
                          const char *folder, const char *path)
{
    struct bytes text = {0};
    bytes_printf(&text,
                 "{\"version\": 0, \"use-external-names\": false, \"redirecting-with\": \"%s\", "
                 "\"roots\": [\n",
                 overlay->prefers_disk ? "fallback" : "redirect-only");
    /* Without a working folder, clang crashes. */
    bytes_append_text(&text, "{\"type\": \"directory\", \"contents\": [], \"name\": ");
    print_quoted(path_absolute(".").text, &text);
    bytes_append_text(&text, "},\n");
    print_entry("file", "/dev/fd/0", "/dev/fd/0", &text);
    print_own_headers(job->toolchain->clang.text, &text);
    print_own_headers(CLANG_PATH, &text); /* the other may be a script that runs this */
    bool is_written = true;
    struct reader in = overlay->headers;
    for (unsigned number = 0; is_written && in.left && !in.failed; number++) {
        const char *name = reader_text(&in), *content = reader_text(&in);
        struct path copy = path_format("%s/%u", folder, number);
        print_entry("file", path_absolute(name).text, copy.text, &text);
        is_written = file_create(copy.text, content, strlen(content));
    }
    bytes_append_text(&text, "]}\n");
    is_written = is_written && !text.failed && file_create(path, text.data, text.size);
    bytes_free(&text);
    return is_written;
}

static enum build_status run_with_files(struct clang_job *job, const struct overlay *overlay)
{
    struct path folder;
    bool has_folder = folder_create_temporary(&folder);
    struct path path = path_format("%s/overlay", has_folder ? folder.text : "");
    enum build_status status = BUILD_FAILED;
    if (has_folder && write_overlay(job, overlay, folder.text, path.text)) {
        strlist_add(&job->arguments, "-ivfsoverlay");
        strlist_add(&job->arguments, path.text);
        status = clang_run(job, false);
    } else {
        bytes_printf(&job->messages, "error: cannot provide the headers: %m\n");
    }
    if (has_folder)
        folder_remove(folder.text);
    return status;
}

/* Without the disk, the key has all that the result depends on. An entry holds the warnings and the
 * bitcode. */
enum build_status overlay_run(struct clang_job *job, const struct overlay *overlay)
{
    const char *cache = overlay->prefers_disk ? "" : job->toolchain->cache.text;
    struct bytes key = {0}, entry = {0};
    bytes_put_text(&key, "overlay");
    cache_key_add_tool(&key, job->toolchain->clang.text);
    bytes_put_blob(&key, job->arguments.text.data, job->arguments.text.size);
    bytes_put_blob(&key, job->input.data, job->input.size);
    bytes_put_blob(&key, overlay->headers.at, overlay->headers.left);
    key.failed |= job->arguments.text.failed || job->input.failed;
    enum build_status status = BUILD_DONE;
    if (disk_cache_get(cache, &key, &entry)) {
        struct reader in = reader_of(entry.data, entry.size);
        bytes_append_text(&job->messages, reader_text(&in));
        bytes_append(&job->bitcode, in.at, in.left);
    } else if ((status = run_with_files(job, overlay)) == BUILD_DONE) {
        bytes_put_text(&entry, bytes_text(&job->messages));
        bytes_append(&entry, job->bitcode.data, job->bitcode.size);
        disk_cache_put(cache, &key, &entry);
    }
    bytes_free(&key);
    bytes_free(&entry);
    return status;
}
