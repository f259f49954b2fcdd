/* VideoCore IV's assembly and files of its code. All code must come back from its own listings. */
#include "fuzz.h"
#include "target/qpu/file.h"
#include "target/vc4/loader.h"
#include "target/vc4/syntax/syntax.h"

/* A loop makes more than there is time to list. */
enum { LONGEST_CODE = 64 * VC4_INST_SIZE };

static void list_and_read_back(struct bytes code)
{
    struct bytes assembly = {0}, list = {0}, again = {0}, error = {0};
    code.size = MIN(code.size, LONGEST_CODE);
    vc4_disassemble(&code, &assembly);
    bool is_read = vc4_assemble("listing", assembly.data, &again, &error);
    assert(is_read && same_bytes(&code, &again));

    bytes_clear(&again);
    qpu_file_write(&code, QPU_LIST_OF_PAIRS, &list);
    is_read = loader_for(&list) == &vc4_loader &&
              qpu_file_parse("list", &list, &again, &(struct diag){0});
    assert(is_read && same_bytes(&code, &again));
    bytes_free(&assembly);
    bytes_free(&list);
    bytes_free(&again);
}

/* A source that includes others would read the host's files. */
static void assemble(const char *text)
{
    struct bytes code = {0}, error = {0};
    if (strstr(text, ".include"))
        return;
    if (!vc4_assemble("input", text, &code, &error))
        assert(starts_with(error.data, "input:") && ends_with(error.data, "\n"));
    else if (code.size)
        list_and_read_back(code);
    bytes_free(&code);
    bytes_free(&error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes file = {0}, code = {0};
    struct diag diag = {0};
    bytes_append(&file, data, size);
    assemble(bytes_text(&file));
    bool is_claimed = vc4_loader.claims(&file);
    assert(!is_claimed || size);
    if (explained(qpu_file_parse("input", &file, &code, &diag), &diag)) {
        assert(code.size && code.size % VC4_INST_SIZE == 0);
        list_and_read_back(code);
    }
    bytes_free(&file);
    bytes_free(&code);
    return 0;
}
