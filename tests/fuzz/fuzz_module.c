/* Program binaries and compiled modules. What passes the verifier must print and decode. */
#include "compiler/toolchain/binary.h"
#include "engine/interp/interp.h"
#include "engine/interp/step.h"
#include "fuzz.h"
#include "module/module.h"

/* No mutation gets past the sums, so the input is also packed as a binary's parts. */
static void read_binaries(const struct bytes *input)
{
    struct bytes bitcode = {0}, source = {0}, binary = {0};
    binary_read(input->data, input->size, &bitcode, &source);
    bytes_clear(&bitcode);
    bytes_clear(&source);
    binary_write(BINARY_OBJECT, input, input, &binary);
    enum binary_kind kind = binary_read(binary.data, binary.size, &bitcode, &source);
    assert(kind == BINARY_OBJECT && same_bytes(&bitcode, input) && same_bytes(&source, input));
    bytes_free(&bitcode);
    bytes_free(&source);
    bytes_free(&binary);
}

static void use(const struct module *module)
{
    struct bytes text = {0};
    module_write(module, &text);
    assert(text.size == module->encoded.size);
    EACH (kernel, module->kernels) {
        struct code code;
        lir_print(&kernel->program, &text);
        bool is_decoded = interp_decode(&code, &kernel->program, 4, ISA_PORTABLE);
        assert(is_decoded);
        for (uint32_t i = 0; i < kernel->program.insts.count; i++)
            assert(code.steps[i].run);
        interp_free(&code);
    }
    bytes_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = {0};
    bytes_append(&input, data, size);
    read_binaries(&input);
    struct module module;
    struct diag diag = {0};
    if (explained(module_read(&module, &input, &diag), &diag))
        use(&module);
    module_free(&module);
    return 0;
}
