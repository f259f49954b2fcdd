#include "target/v3d/isa/code_file.h"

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
    enum qpu_file_kind kind = qpu_file_kind(file);
    return kind == QPU_LIST_OF_WORDS ||
           (kind == QPU_RAW_WORDS && file->size % QPU_INST_SIZE == 0 &&
            count_words(qpu_guess_version(file), file, &nops) == file->size / QPU_INST_SIZE &&
            nops);
}
