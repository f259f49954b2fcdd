/* What reads SPIR-V before the validator has. Its result must be made of whole instructions. */
#include "compiler/spirv/spirv.h"
#include "compiler/toolchain/spirv.h"
#include "fuzz.h"

/* The API takes only a value of the constant's size, whatever the module says that is. */
static void specialize(struct bytes *module, uint32_t id)
{
    size_t size = spirv_constant_size(module, id);
    char *value = size ? malloc(size) : NULL;
    if (value)
        spirv_specialize(module, id, memset(value, (int)id, size));
    free(value);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes module = {0}, prepared = {0};
    bytes_append(&module, data, size);
    for (uint32_t id = 0; id < 3 && is_spirv(data, size); id++)
        specialize(&module, id);
    struct diag diag = {0};
    if (explained(spirv_prepare(&module, &prepared, &diag), &diag)) {
        size_t words = SPIRV_HEADER_WORDS;
        EACH_SPIRV (inst, &prepared)
            words += inst.count;
        assert(words * sizeof(uint32_t) == prepared.size);
    }
    bytes_free(&module);
    bytes_free(&prepared);
    return 0;
}
