/* A captured launch, whose size and checksum are put right. Machine code runs for a moment. An
 * OpenCL kernel is never built, and gets the arguments that the capture has. */
#include "api/replay/binding.h"
#include "api/replay/parts.h"
#include "api/replay/program.h"
#include "fuzz.h"

static void seal(struct bytes *file)
{
    uint32_t size = (uint32_t)(file->size + sizeof(struct digest));
    if (file->size >= sizeof(struct capture_header))
        memcpy(file->data + offsetof(struct capture_header, size), &size, sizeof size);
    struct digest sum = digest_of(file->data, file->size);
    bytes_append(file, &sum, sizeof sum);
}

/* A small machine and little memory, so that no input takes long. */
static bool make_settings(struct settings *settings, const struct capture *capture, bool checks)
{
    enum { MOST_PAGES = 256 };
    *settings = (struct settings){
        .threads = 1, .timeout = MILLISECOND, .engine = ENGINE_INTERPRETER, .checks = checks};
    for (enum capture_section section = SECTION_MEMORY; section <= SECTION_STATES; section++)
        if (capture->sections[section].size > MOST_PAGES * sizeof(struct page_entry))
            return false;
    EACH (output, capture->outputs)
        if (output->size > MOST_PAGES * GUEST_PAGE * 16)
            return false;
    bool is_loaded =
        machine_load(&settings->machine, capture->machine.isa->model, &(struct diag){0});
    assert(is_loaded);
    return true;
}

static void imitate_kernel(struct kernel_info *kernel, const struct captured_kernel *captured)
{
    uint32_t offset = 0;
    *kernel = (struct kernel_info){captured->name, "", captured->name};
    EACH (given, captured->arguments) {
        uint32_t size = given->kind == ARGUMENT_VALUE ? (uint32_t)MIN(given->value.left, 4) : 4;
        struct argument argument = {given->kind, offset, size, given->name,
                                    given->type, "",     "",   ""};
        offset += 4;
        bool had_memory = ARRAY_PUSH(kernel->arguments, argument);
        assert(had_memory);
    }
}

/* The checker and the texture unit go past the page table. */
static void touch_ends(const struct binding *binding, const struct device *device)
{
    const struct dispatch *dispatch = &binding->dispatch;
    EACH (argument, dispatch->kernel->arguments) {
        struct extent extent = dispatch->extents[argument - dispatch->kernel->arguments.at];
        uint32_t start = argument_word(dispatch->arguments, argument) - extent.before;
        assert(!extent.size || (start >= LIR_GLOBAL_BASE && start + extent.size > start));
    }
    EACH (texture, binding->textures)
        assert((*texture)->texels + texture_bytes(*texture) <= device->memory.base + GUEST_SIZE);
}

static void bind_kernel(const struct replay_request *request, const struct settings *settings)
{
    struct recipe recipe;
    struct device device;
    struct binding binding = {0};
    struct kernel_info kernel = {0};
    struct diag diag = {0};
    explained(replay_read_program(&recipe, request, &diag), &diag);
    bool is_open = device_open(&device, settings, &diag);
    assert(is_open);
    diag.message[0] = '\0';
    if (explained(binding_open(&binding, request->capture, &device, &diag), &diag)) {
        imitate_kernel(&kernel, &binding.captured);
        struct program program = {.module.kernels = {&kernel, 1}, .source = {"k.cl"}};
        if (explained(binding_complete(&binding, &device, &program, &diag), &diag))
            touch_ends(&binding, &device);
    }
    ARRAY_FREE(kernel.arguments);
    binding_free(&binding);
    device_close(&device);
    recipe_free(&recipe);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { CHECKS = 1, ONLY_LISTS = 2 };
    unsigned choice = fuzz_choice(&data, &size);
    struct bytes file = {0};
    struct diag diag = {0};
    struct settings settings;
    bytes_append(&file, data, size);
    seal(&file);
    struct capture *capture = capture_parse(&file, &diag);
    struct replay_request request = {capture, "a.launch", .only_lists = choice & ONLY_LISTS};
    if (explained(capture, &diag) && make_settings(&settings, capture, choice & CHECKS)) {
        if (capture_is_of_kernel(capture))
            bind_kernel(&request, &settings);
        else
            replay_machine_code(&request, &settings);
    }
    capture_close(capture);
    return 0;
}
