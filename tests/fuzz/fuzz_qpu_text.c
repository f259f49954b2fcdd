/* QPU assembly and files of QPU code. What is accepted must come back from its own listings. */
#include "fuzz.h"
#include "target/v3d/isa/code_file.h"
#include "target/v3d/isa/syntax.h"

static void list_and_read_back(const struct v3d_version *version, const struct bytes *code)
{
    struct bytes assembly = {0}, list = {0}, again = {0}, error = {0};
    for (size_t offset = 0; offset < code->size; offset += QPU_INST_SIZE) {
        qpu_disassemble(version, qpu_word_at(code, offset), &assembly);
        bytes_append_text(&assembly, "\r\n");
    }
    bool is_read = qpu_assemble(version, "listing", assembly.data, &again, &error);
    assert(is_read && same_bytes(code, &again));

    bytes_clear(&again);
    qpu_file_write(code, QPU_LIST_OF_WORDS, &list);
    is_read = qpu_file_is_code(&list) && qpu_file_parse("list", &list, &again, &(struct diag){0});
    assert(is_read && same_bytes(code, &again));
    bytes_free(&assembly);
    bytes_free(&list);
    bytes_free(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes file = {0}, code = {0}, error = {0};
    const struct v3d_version *version = &v3d_versions[size % V3D_VERSIONS];
    bytes_append(&file, data, size);
    if (!qpu_assemble(version, "input", file.data, &code, &error))
        assert(starts_with(error.data, "input:") && ends_with(error.data, "^\n"));
    else if (code.size)
        list_and_read_back(version, &code);

    struct diag diag = {0};
    bytes_clear(&code);
    if (qpu_file_is_code(&file) && explained(qpu_file_parse("input", &file, &code, &diag), &diag))
        assert(code.size && code.size % QPU_INST_SIZE == 0);
    bytes_free(&file);
    bytes_free(&code);
    bytes_free(&error);
    return 0;
}
