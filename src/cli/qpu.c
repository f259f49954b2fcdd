/* heddle as, and heddle dis for QPU code. */
#include "base/file.h"
#include "base/text.h"
#include "cli/cli.h"
#include "frontend/qpu/syntax.h"
#include "machine/machine.h"
#include "report/terminal.h"

#include <errno.h>
#include <inttypes.h>

static const char SEPARATORS[] = " \t\r\n,[]";

static bool starts_with_hex(const char *text)
{
    return starts_with(text, "0x") || starts_with(text, "0X");
}

/* A list of 64-bit numbers, as py-videocore6 dumps it or as a C array has it. */
static bool is_hex_list(const struct bytes *file)
{
    const char *text = text_skip_bom(bytes_text(file));
    return strlen(bytes_text(file)) == file->size &&
           starts_with_hex(text + strspn(text, SEPARATORS));
}

static bool parse_hex_list(const char *path, const char *text, struct bytes *code,
                           struct diag *diag)
{
    unsigned line = 1;
    for (char *end; *text; text = end) {
        line += *text == '\n';
        end = (char *)text + 1;
        if (strchr(SEPARATORS, *text))
            continue;
        errno = 0;
        uint64_t word = strtoull(text, &end, 16);
        end += strspn(end, "uUlL");
        if (!starts_with_hex(text) || errno || !strchr(SEPARATORS, *end))
            return FAIL(diag, "%s:%u: expected a number of 64 bits, such as 0x3c003186bb800000",
                        path, line);
        bytes_append(code, &word, sizeof word);
    }
    return true;
}

static bool read_code(const char *path, struct bytes *code, struct diag *diag)
{
    struct bytes file = {0};
    bool is_read =
        file_read(path, &file) || FAIL(diag, "cannot read %s: %s", path, strerror(errno));
    if (is_read && is_hex_list(&file))
        is_read = parse_hex_list(path, text_skip_bom(bytes_text(&file)), code, diag);
    else
        bytes_append(code, file.data, file.size);
    bytes_free(&file);
    return is_read && (code->size || FAIL(diag, "%s: the file is empty", path)) &&
           (code->size % QPU_INST_SIZE == 0 ||
            FAIL(diag, "%s: the file is cut short: a QPU instruction has 8 bytes", path));
}

static uint64_t word_at(const struct bytes *code, size_t offset)
{
    uint64_t word;
    memcpy(&word, code->data + offset, sizeof word);
    return word;
}

bool is_qpu_file(const char *path)
{
    struct bytes file = {0};
    bool is_qpu = file_read(path, &file) && is_hex_list(&file);
    size_t count = file.size % QPU_INST_SIZE ? 0 : file.size / QPU_INST_SIZE, valid = 0, idle = 0;
    for (size_t i = 0; i < count && !is_qpu; i++) {
        struct qpu_inst inst = qpu_decode(word_at(&file, i * QPU_INST_SIZE));
        valid += inst.kind != QPU_INVALID;
        idle += inst.alu[QPU_MUL].op == QPU_mul_nop && inst.kind == QPU_ALU;
    }
    bytes_free(&file);
    return is_qpu || (valid == count && idle);
}

int list_qpu_code(const char *path)
{
    struct bytes code = {0}, line = {0};
    struct diag diag;
    bool is_read = read_code(path, &code, &diag);
    for (size_t offset = 0; is_read && offset < code.size; offset += QPU_INST_SIZE) {
        qpu_disassemble(word_at(&code, offset), &line);
        bytes_append_text(&line, "\n");
        terminal_print(stdout, &line);
    }
    bytes_free(&code);
    return is_read ? EXIT_FINE : complain("%s", diag.message);
}

/* A hex list for stdout and for names that end in .hex or .txt; otherwise the raw words. */
static int write_code(const struct bytes *code, const char *path)
{
    struct bytes list = {0};
    for (size_t offset = 0; offset < code->size; offset += QPU_INST_SIZE)
        bytes_printf(&list, "0x%016" PRIx64 "\n", word_at(code, offset));
    const struct bytes *content =
        !path || ends_with(path, ".hex") || ends_with(path, ".txt") ? &list : code;
    errno = ENOMEM;
    bool is_written = !content->failed &&
                      (path ? write_file(path, content) : fputs(bytes_text(content), stdout) >= 0);
    int status =
        is_written ? EXIT_FINE : complain("cannot write %s: %m", path ? path : "the output");
    bytes_free(&list);
    return status;
}

static int assemble(const char *path, const char *output)
{
    struct bytes text = {0}, code = {0}, error = {0};
    int status = EXIT_USAGE;
    if (!file_read(path, &text))
        complain("cannot read %s: %m", path);
    else if (strlen(bytes_text(&text)) != text.size)
        complain("%s: not a text file; save it as UTF-8", path);
    else if (qpu_assemble(path, bytes_text(&text), &code, &error))
        status = write_code(&code, output);
    terminal_print(stderr, &error);
    bytes_free(&text);
    bytes_free(&code);
    return status;
}

int command_as(char **argv)
{
    const char *path = NULL, *output = NULL;
    for (argv++; *argv; argv++)
        if (same_text(*argv, "--help"))
            return print_help();
        else if (same_text(*argv, "-o") && argv[1])
            output = *++argv;
        else if (same_text(*argv, "--machine") && argv[1] && same_text(argv[1], DEFAULT_VIDEOCORE))
            argv++;
        else if (path || **argv == '-')
            return complain("unexpected '%s'; usage: heddle as FILE [-o OUTPUT]", *argv);
        else
            path = *argv;
    return path ? assemble(path, output) : complain("usage: heddle as FILE [-o OUTPUT]");
}
