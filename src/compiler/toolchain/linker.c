#include "compiler/toolchain/linker.h"

#include "base/child.h"
#include "base/disk_cache.h"

#include <errno.h>
#include <glob.h>

/* Debian's libraries that have no instruction which Vortex may lack. */
static const char *variant_of(struct runtime runtime)
{
    return runtime.is_64 ? "rv64ifd/lp64d" : "rv32imf/ilp32f";
}

struct path runtime_path(struct runtime runtime, const char *name)
{
    return runtime_shared_path(
        path_format("%s%s/%s", runtime.isa->name, runtime.is_64 ? "-rv64" : "", name).text);
}

struct path runtime_shared_path(const char *name)
{
    return path_installed(path_format("lib/heddle/%s", name).text);
}

static struct path libc_path(struct runtime runtime)
{
    return path_format(PICOLIBC_PATH "/lib/%s/libc.a", variant_of(runtime));
}

/* The last version in the order of names, or else the pattern, for a message to name. */
static struct path libgcc_path(struct runtime runtime)
{
    struct path path = path_format(LIBGCC_PATTERN "/%s/libgcc.a", variant_of(runtime));
    glob_t found = {0};
    if (glob(path.text, 0, NULL, &found) == 0)
        path = path_format("%s", found.gl_pathv[found.gl_pathc - 1]);
    globfree(&found);
    return path;
}

static bool is_there(const char *path, const char *remedy, struct bytes *key, struct bytes *log)
{
    if (cache_key_add_tool(key, path))
        return true;
    bytes_printf(log, "error: compiling for Vortex needs %s: %s; %s\n", path, strerror(errno),
                 remedy);
    return false;
}

bool linker_has_its_files(struct runtime runtime, struct bytes *key, struct bytes *log)
{
    static const char *const OWN_FILES[] = {"runtime.a", "support.a", "start.o", "spawn.bc"};
    static const char REINSTALL[] = "build or install heddle again";
    if (!runtime.isa->runtime_macro) {
        bytes_printf(
            log, "error: heddle compiles for vortex-1.x, vortex-2.3 and vortex-3.0, not for %s\n",
            runtime.isa->name);
        return false;
    }
    struct bytes unused = {0};
    key = key ? key : &unused;
    bool found = is_there(LLD_PATH, "install the package lld-" LLVM_MAJOR, key, log) &&
                 is_there(libc_path(runtime).text,
                          "install the package picolibc-riscv64-unknown-elf", key, log) &&
                 is_there(libgcc_path(runtime).text, "install the package gcc-riscv64-unknown-elf",
                          key, log) &&
                 is_there(runtime_shared_path("link.ld").text, REINSTALL, key, log);
    for (size_t i = 0; found && i < COUNT_OF(OWN_FILES); i++)
        found = is_there(runtime_path(runtime, OWN_FILES[i]).text, REINSTALL, key, log);
    cache_key_add_tool(key, runtime_path(runtime, "launch.o").text);
    bytes_free(&unused);
    return found;
}

/* In the form of a compiler's error. False unless the place ends in a line. */
static bool say_undefined(const char *place, size_t length, const char *name, size_t name_length,
                          struct bytes *log)
{
    if (!length || place[length - 1] < '0' || place[length - 1] > '9')
        return false;
    bytes_printf(log, "%.*s:1: error: '%.*s' is declared but never defined\n", (int)length, place,
                 (int)name_length, name);
    return true;
}

/* GNU ld's first complaint of this form:
 *
 *     FILE:LINE: undefined reference to `NAME'
 *     FILE:LINE:(SECTION+OFFSET): undefined reference to `NAME' */
static bool restate_gnu_ld(const char *errors, struct bytes *log)
{
    static const char UNDEFINED[] = ": undefined reference to `";
    const char *end = strstr(errors, UNDEFINED),
               *place = end ? memrchr(errors, '\n', (size_t)(end - errors)) : NULL;
    if (!place)
        return false;
    for (place++; starts_with(place, "./");)
        place += strlen("./");
    const char *name = end + strlen(UNDEFINED);
    const char *section = memmem(place, (size_t)(end - place), ":(", strlen(":("));
    return say_undefined(place, (size_t)((section ? section : end) - place), name,
                         strcspn(name, "'\n"), log);
}

/* lld's:
 *
 *     ld.lld: error: undefined symbol: NAME
 *     >>> referenced by FILE:LINE, or by BASENAME:LINE (PATH:LINE) */
static bool restate_lld(const char *errors, struct bytes *log)
{
    static const char UNDEFINED[] = "undefined symbol: ", REFERENCED[] = "\n>>> referenced by ";
    const char *name = strstr(errors, UNDEFINED), *place = name ? strstr(name, REFERENCED) : NULL;
    if (!place)
        return false;
    name += strlen(UNDEFINED);
    const char *after_name = place;
    place += strlen(REFERENCED);
    size_t length = strcspn(place, "\n");
    const char *path = memchr(place, '(', length);
    if (path) {
        length -= (size_t)(path - place) + 2;
        place = path + 1;
    }
    return say_undefined(place, length, name, (size_t)(after_name - name), log);
}

/* Writes each blob as a file in the folder, and lists those. */
static bool add_objects(struct strlist *list, const struct bytes *blobs, const char *folder,
                        const char *stem)
{
    for (struct reader reader = reader_of(blobs->data, blobs->size); reader.left;) {
        size_t size;
        const void *data = reader_blob(&reader, &size);
        struct path path = path_format("%s/%s%zu.o", folder, stem, list->count);
        if (!file_replace(path.text, data, size))
            return false;
        strlist_add(list, path.text);
    }
    return true;
}

static bool run(const char *tool, const char *package, const struct strlist *arguments,
                const struct bytes *input, struct bytes *output, struct bytes *log)
{
    struct bytes errors = {0};
    enum child_status status = strlist_run(tool, arguments, input, output, &errors);
    if (status == CHILD_NOT_STARTED)
        child_explain(tool, path_format("install the package %s", package).text, log);
    else if (!restate_lld(bytes_text(&errors), log) && !restate_gnu_ld(bytes_text(&errors), log))
        bytes_append_text(log, bytes_text(&errors));
    bytes_free(&errors);
    return status == CHILD_SUCCEEDED;
}

struct link {
    struct runtime runtime;
    const char *start;
    const struct bytes *object;
    const struct c_program *others;
    struct strlist arguments;
    struct path folder; /* for the others' files; empty if they have none */
    struct bytes *executable, *log;
};

static bool cannot_write(const struct link *link)
{
    bytes_printf(link->log, "error: cannot write a temporary file: %m\n");
    return false;
}

static bool add_inputs(struct link *link)
{
    strlist_add(&link->arguments, "--gc-sections");
    strlist_add(&link->arguments, "--discard-locals");
    strlist_add(&link->arguments, "--nmagic");
    if (!link->others->has_script)
        strlist_add_option(&link->arguments, "-T", runtime_shared_path("link.ld").text);
    if (link->start)
        strlist_add(&link->arguments, runtime_path(link->runtime, link->start).text);
    EACH_WORD (word, link->others->linker_arguments)
        strlist_add(&link->arguments, word);
    return add_objects(&link->arguments, &link->others->objects, link->folder.text, "object");
}

/* Ours come first, so that their definitions win over picolibc's. */
static void add_libraries(struct link *link)
{
    if (link->start)
        strlist_add(&link->arguments, runtime_path(link->runtime, "runtime.a").text);
    strlist_add(&link->arguments, runtime_path(link->runtime, "support.a").text);
    strlist_add(&link->arguments, libc_path(link->runtime).text);
    strlist_add(&link->arguments, libgcc_path(link->runtime).text);
}

static bool link_by_lld(struct link *link)
{
    struct strlist *arguments = &link->arguments;
    strlist_add(arguments, "--threads=1");
    strlist_add_option(arguments, "-o", "-");
    if (!add_inputs(link))
        return cannot_write(link);
    if (link->object->size)
        strlist_add(arguments, "/dev/stdin");
    strlist_add(arguments, "--start-lib");
    if (!add_objects(arguments, &link->others->lazy_objects, link->folder.text, "member"))
        return cannot_write(link);
    strlist_add(arguments, "--end-lib");
    add_libraries(link);
    return run(LLD_PATH, "lld-" LLVM_MAJOR, arguments, link->object, link->executable, link->log);
}

static bool run_binutil(const struct link *link, const char *name, const struct strlist *arguments)
{
    struct bytes nothing = {0};
    bool is_done = run(path_format(BINUTILS_PREFIX "%s", name).text, "binutils-riscv64-unknown-elf",
                       arguments, &nothing, &nothing, link->log);
    bytes_free(&nothing);
    return is_done;
}

static bool add_archive(struct link *link)
{
    struct path archive = path_format("%s/members.a", link->folder.text);
    struct strlist arguments = {0};
    strlist_add(&arguments, "rcs");
    strlist_add(&arguments, archive.text);
    bool is_done = add_objects(&arguments, &link->others->lazy_objects, link->folder.text, "member")
                       ? run_binutil(link, "ar", &arguments)
                       : cannot_write(link);
    strlist_add(&link->arguments, archive.text);
    bytes_free(&arguments.text);
    return is_done;
}

/* RV64, and scripts such as upstream's, count on GNU ld. Unlike lld, it lets code at any address
 * reach a small absolute symbol, and it starts thread-local variables at tp whatever their
 * alignment. */
static bool link_by_gnu_ld(struct link *link)
{
    struct path object = path_format("%s/program.o", link->folder.text),
                output = path_format("%s/program.elf", link->folder.text);
    strlist_add(&link->arguments, link->runtime.is_64 ? "-melf64lriscv" : "-melf32lriscv");
    strlist_add(&link->arguments, "--no-warn-rwx-segments");
    strlist_add_option(&link->arguments, "-o", output.text);
    if (!add_inputs(link) || !file_replace(object.text, link->object->data, link->object->size))
        return cannot_write(link);
    if (link->object->size)
        strlist_add(&link->arguments, object.text);
    /* What picolibc needs, it would look for in picolibc first, which has no heap and no lock. */
    if (link->start)
        strlist_add(&link->arguments, "--undefined=__retarget_lock_acquire");
    strlist_add(&link->arguments, "--start-group");
    if (!add_archive(link))
        return false;
    add_libraries(link);
    strlist_add(&link->arguments, "--end-group");
    return run_binutil(link, "ld", &link->arguments) &&
           (file_read(output.text, link->executable) || cannot_write(link));
}

bool linker_run(struct runtime runtime, const char *start, const struct bytes *object,
                const struct c_program *others, struct bytes *executable, struct bytes *log)
{
    static const struct c_program NONE;
    others = others ? others : &NONE;
    struct link link = {runtime, start, object, others, .executable = executable, log};
    bool needs_gnu_ld = others->has_script || runtime.is_64,
         has_files = needs_gnu_ld || others->objects.size || others->lazy_objects.size;
    if (has_files && !folder_create_temporary(&link.folder))
        return cannot_write(&link);
    bool is_done = needs_gnu_ld ? link_by_gnu_ld(&link) : link_by_lld(&link);
    if (has_files)
        folder_remove(link.folder.text);
    bytes_free(&link.arguments.text);
    return is_done;
}
