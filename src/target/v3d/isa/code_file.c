#include "target/v3d/isa/code_file.h"

#include "base/input.h"
#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

static const char SEPARATORS[] = " \t\r\n,[]";

static bool starts_with_hex(const char *text)
{
    return starts_with(text, "0x") || starts_with(text, "0X");
}

/* One in UTF-16 counts, so that it is refused and not taken for raw words. */
static bool is_hex_list(const struct bytes *file)
{
    static const char WIDE_HEX[] = {'0', 0, 'x', 0};
    const char *text = text_skip_bom(bytes_text(file));
    if (text_is_utf16(text))
        return memmem(file->data, MIN(file->size, 16U), WIDE_HEX, sizeof WIDE_HEX) != NULL;
    return strlen(bytes_text(file)) == file->size &&
           starts_with_hex(text + strspn(text, SEPARATORS));
}

/* Returns how many are instructions, and leaves how many have a nop in the mul unit. */
static size_t count_words(const struct v3d_version *version, const struct bytes *code, size_t *nops)
{
    size_t valid = 0;
    *nops = 0;
    for (size_t offset = 0; offset < code->size; offset += QPU_INST_SIZE) {
        struct qpu_inst inst = qpu_decode(version, qpu_word_at(code, offset));
        valid += inst.kind != QPU_INVALID;
        *nops += inst.kind == QPU_ALU && inst.alu[QPU_MUL].op == QPU_mul_nop;
    }
    return valid;
}

const struct v3d_version *qpu_guess_version(const struct bytes *code)
{
    const struct v3d_version *best = v3d_versions;
    size_t most = 0, nops;
    for (size_t i = 0; i < V3D_VERSIONS; i++) {
        count_words(&v3d_versions[i], code, &nops);
        best = nops > most ? &v3d_versions[i] : best;
        most = MAX(most, nops);
    }
    return best;
}

bool qpu_file_is_code(const struct bytes *file)
{
    size_t nops;
    return is_hex_list(file) ||
           (file->size % QPU_INST_SIZE == 0 &&
            count_words(qpu_guess_version(file), file, &nops) == file->size / QPU_INST_SIZE &&
            nops);
}

static bool parse_hex_list(const char *name, const char *text, struct bytes *code,
                           struct diag *diag)
{
    for (unsigned line = 1; *text;) {
        if (strchr(SEPARATORS, *text)) {
            line += *text++ == '\n';
            continue;
        }
        char *end;
        errno = 0;
        uint64_t word = strtoull(text, &end, 16);
        end += strspn(end, "uUlL");
        if (!starts_with_hex(text) || errno || !strchr(SEPARATORS, *end))
            return FAIL(diag, "%s:%u: expected a number of 64 bits, such as 0x3c003186bb800000",
                        name, line);
        bytes_append(code, &word, sizeof word);
        text = end;
    }
    return true;
}

bool qpu_file_parse(const char *name, const struct bytes *file, struct bytes *code,
                    struct diag *diag)
{
    if (!file->size)
        return FAIL(diag, "%s: the file is empty", name);
    if (!is_hex_list(file)) {
        bytes_append(code, file->data, file->size);
        return (!code->failed || FAIL_NO_MEMORY(diag)) &&
               (file->size % QPU_INST_SIZE == 0 ||
                FAIL(diag, "%s: the file is cut short: a QPU instruction has 8 bytes", name));
    }
    if (text_is_utf16(file->data))
        return FAIL(diag, NOT_TEXT, name);
    struct bytes text = {0};
    text_normalize(file->data, &text);
    bool is_parsed = parse_hex_list(name, bytes_text(&text), code, diag) &&
                     ((!text.failed && !code->failed) || FAIL_NO_MEMORY(diag));
    bytes_free(&text);
    return is_parsed;
}

void qpu_file_list(const struct bytes *code, struct bytes *out)
{
    for (size_t offset = 0; offset < code->size; offset += QPU_INST_SIZE)
        bytes_printf(out, "0x%016" PRIx64 "\n", qpu_word_at(code, offset));
}
