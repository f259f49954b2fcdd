/* heddle cc: from C or OpenCL C to a program for Vortex. */
#include "base/input.h"
#include "cli/cli.h"
#include "compiler/toolchain/options.h"
#include "device/settings.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char HELP[] =
    "usage: heddle cc [options] FILE... -o OUTPUT\n"
    "\n"
    "Compiles C (.c), C++ without its library (.cpp, .cc) or OpenCL C (.cl) for Vortex.\n"
    "OUTPUT is an ELF file with debug lines, unless its name ends in .bin or .vxbin.\n"
    "\n"
    "options:\n"
    "  --machine NAME|FILE    vortex-2.3 (the default), vortex-1.x, or a file of either isa\n"
    "  --no-atomic-optimizer  leave the atomics of OpenCL C as written\n"
    "  -I -D -U -O -W -w -g -std=    as for clang; the default is -O2\n"
    "  -cl-...                OpenCL's build options\n";

struct request {
    const char *machine, *output;
    ARRAY(const char *) files;
    ARRAY(const char *) options;
    bool is_opencl, wants_help, keeps_atomics;
    struct settings settings;
};

static bool take_file(struct request *request, const char *name, struct diag *diag)
{
    bool is_opencl = ends_with(name, ".cl");
    if (!is_opencl && !ends_with(name, ".c") && !ends_with(name, ".cpp") && !ends_with(name, ".cc"))
        return FAIL(diag, "'%s' does not end in .c, .cpp, .cc or .cl", name);
    if (request->files.count && is_opencl != request->is_opencl)
        return FAIL(diag, "a program is either C or OpenCL C, and '%s' is not like '%s'", name,
                    request->files.at[0]);
    request->is_opencl = is_opencl;
    return ARRAY_PUSH(request->files, name) || FAIL_NO_MEMORY(diag);
}

/* Takes a word, and the next one if that is its value. */
static bool take_word(struct request *request, char ***next, struct diag *diag)
{
    const char *word = *(*next)++, *value = NULL;
    if (word[0] != '-')
        return take_file(request, word, diag);
    if (same_text(word, "--machine") || (strlen(word) == 2 && strchr("oIDU", word[1]))) {
        if (!**next)
            return FAIL(diag, "%s needs a value; see `heddle cc --help`", word);
        value = *(*next)++;
    }
    if (same_text(word, "--help") || same_text(word, "-h"))
        request->wants_help = true;
    else if (same_text(word, "--machine") || starts_with(word, "--machine="))
        request->machine = value ? value : strchr(word, '=') + 1;
    else if (same_text(word, "--no-atomic-optimizer"))
        request->keeps_atomics = true;
    else if (starts_with(word, "-o"))
        request->output = value ? value : word + 2;
    else if (!ARRAY_PUSH(request->options, word) || (value && !ARRAY_PUSH(request->options, value)))
        return FAIL_NO_MEMORY(diag);
    return true;
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool parse(struct request *request, char **argv, struct diag *diag)
{
    for (char **next = argv + 1; *next;)
        if (!take_word(request, &next, diag))
            return false;
    if (request->wants_help)
        return true;
    if (!request->files.count || !request->output)
        return FAIL(diag, "give source files and `-o OUTPUT`; see `heddle cc --help`");
    EACH (file, request->files)
        if (is_same_file(*file, request->output))
            return FAIL(diag, "the output would overwrite the source '%s'", *file);
    struct machine *machine = &request->settings.machine;
    if (!settings_load(&request->settings, DEFAULT_MACHINE, diag) ||
        !machine_load(machine, request->machine, diag))
        return false;
    request->settings.toolchain.keeps_atomics |= request->keeps_atomics;
    return machine->generation == VORTEX_1 || machine->generation == VORTEX_2_3 ||
           FAIL(diag, "cc compiles for vortex-1.x and vortex-2.3, and %s is neither",
                machine->name);
}

/* OpenCL C has its own names for some options. */
static const char *for_opencl(const char *option)
{
    if (starts_with(option, "-O"))
        return same_text(option, "-O0") ? "-cl-opt-disable" : "";
    return option;
}

/* As one string, in the quoting of OpenCL's build options. */
static void join_options(const struct request *request, struct bytes *out)
{
    bool is_value = false;
    EACH (each, request->options) {
        const char *option = request->is_opencl && !is_value ? for_opencl(*each) : *each;
        if (!option[0] && !is_value)
            continue;
        bool is_standard = request->is_opencl && !is_value && starts_with(option, "-std=");
        options_append_quoted(out, is_standard ? path_format("-cl%s", option).text : option);
        is_value = !is_value && strlen(option) == 2 && strchr("IDU", option[1]);
    }
}

/* Appends the file's bitcode as a blob. */
static bool compile_file(const struct request *request, const char *name, struct bytes *objects,
                         struct bytes *log)
{
    struct bytes text = {0}, options = {0}, bitcode = {0};
    struct diag diag;
    bool is_done = input_read_text(name, &text, &diag);
    if (!is_done) {
        bytes_printf(log, "heddle: %s\n", diag.message);
    } else {
        join_options(request, &options);
        struct path folder = path_folder(name);
        struct compilation compilation = {{name, bytes_text(&text)},
                                          bytes_text(&options),
                                          folder.text,
                                          .generation = request->settings.machine.generation};
        is_done = (request->is_opencl ? toolchain_compile : toolchain_compile_c)(
                      &request->settings.toolchain, &compilation, &bitcode, log) == BUILD_DONE;
        bytes_put_blob(objects, bitcode.data, bitcode.size);
    }
    bytes_free(&text);
    bytes_free(&options);
    bytes_free(&bitcode);
    return is_done;
}

static bool build_kernels(const struct request *request, const struct bytes *objects,
                          struct bytes *image, struct bytes *log)
{
    struct bytes bitcode = {0};
    struct module module = {0};
    bool is_done =
        toolchain_link(objects, &bitcode, log) == BUILD_DONE &&
        toolchain_lower(&request->settings.toolchain, request->settings.machine.generation,
                        &bitcode, &(struct source){0}, &module, log) == BUILD_DONE;
    bytes_append(image, module.image.at, module.image.count);
    module_free(&module);
    bytes_free(&bitcode);
    return is_done;
}

static bool build(const struct request *request, struct bytes *image, struct bytes *log)
{
    struct bytes objects = {0};
    bool is_done = true;
    EACH (file, request->files)
        is_done = is_done && compile_file(request, *file, &objects, log);
    if (is_done && request->is_opencl)
        is_done = build_kernels(request, &objects, image, log);
    else if (is_done)
        is_done =
            toolchain_build_c(&request->settings.toolchain, request->settings.machine.generation,
                              &objects, image, log) == BUILD_DONE;
    bytes_free(&objects);
    return is_done;
}

/* The memory from the start-up address on, from an ELF file of our own linker script. Returns the
 * address at which .bss ends. */
static uint64_t flatten(const struct bytes *elf, struct bytes *flat)
{
    Elf32_Ehdr header;
    memcpy(&header, elf->data, sizeof header);
    uint64_t end = VORTEX_STARTUP;
    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf32_Phdr segment;
        memcpy(&segment, elf->data + header.e_phoff + i * sizeof segment, sizeof segment);
        if (segment.p_type != PT_LOAD || !segment.p_memsz)
            continue;
        while (segment.p_filesz && flat->size < segment.p_vaddr - VORTEX_STARTUP && !flat->failed)
            bytes_append(flat, "", 1);
        bytes_append(flat, elf->data + segment.p_offset, segment.p_filesz);
        end = (uint64_t)segment.p_vaddr + segment.p_memsz;
    }
    return end;
}

static void convert(const char *name, struct bytes *image)
{
    if (!ends_with(name, ".bin") && !ends_with(name, ".vxbin"))
        return;
    struct bytes flat = {0};
    uint64_t range[2] = {VORTEX_STARTUP, flatten(image, &flat)};
    bytes_clear(image);
    if (ends_with(name, ".vxbin"))
        bytes_append(image, range, sizeof range);
    bytes_append(image, flat.data, flat.size);
    image->failed |= flat.failed;
    bytes_free(&flat);
}

/* In place, since the name may be that of a device or a pipe. */
static int write_output(const char *name, const struct bytes *image)
{
    if (image->failed)
        return complain("out of host memory");
    int file = open(name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    bool is_written = file >= 0 && file_write_descriptor(file, image->data, image->size);
    is_written = file >= 0 && close(file) == 0 && is_written;
    return is_written ? EXIT_FINE : complain("cannot write %s: %m", name);
}

static int fulfil(const struct request *request)
{
    struct bytes image = {0}, log = {0};
    bool is_built = build(request, &image, &log);
    fputs(bytes_text(&log), stderr);
    if (is_built && !image.failed)
        convert(request->output, &image);
    int status = is_built ? write_output(request->output, &image) : EXIT_USAGE;
    bytes_free(&image);
    bytes_free(&log);
    return status;
}

int command_cc(char **argv)
{
    struct request request = {.machine = generations[VORTEX_2_3].name};
    struct diag diag;
    int status = EXIT_FINE;
    if (!parse(&request, argv, &diag))
        status = complain("%s", diag.message);
    else if (request.wants_help)
        fputs(HELP, stdout);
    else
        status = fulfil(&request);
    ARRAY_FREE(request.files);
    ARRAY_FREE(request.options);
    return status;
}
