/* Building, compiling and linking programs. All three end before they return. */
#include "api/opencl/program.h"
#include "compiler/toolchain/options.h"
#include "compiler/toolchain/recipe.h"
#include "device/save_sources.h"

typedef void CL_CALLBACK program_callback(cl_program program, void *user_data);

/* The arguments that the three calls share. */
struct request {
    cl_uint device_count;
    const cl_device_id *devices;
    const char *options; /* may be NULL */
    program_callback *notify;
    void *user_data;
};

/* What each of them fails with. */
struct codes {
    cl_int bad_options, failure;
};

static const struct codes BUILDING = {CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE},
                          COMPILING = {CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE},
                          LINKING = {CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE};

static const char *options_of(const struct request *request)
{
    return request->options ? request->options : "";
}

static cl_int check_request(const struct request *request)
{
    TRY(check_devices(request->device_count, request->devices));
    return check_callback(request->notify != NULL, request->user_data);
}

/* Claims the program. Until `finish`, its old build may be read without the lock. */
static cl_int begin(cl_program program)
{
    pthread_mutex_lock(&program->lock);
    bool is_free = !program->kernel_count && program->build.status != CL_BUILD_IN_PROGRESS;
    if (is_free)
        program->build.status = CL_BUILD_IN_PROGRESS;
    pthread_mutex_unlock(&program->lock);
    return is_free ? CL_SUCCESS
                   : REFUSE(CL_INVALID_OPERATION, "program has kernels, or is being built");
}

static cl_int finish(cl_program program, const struct request *request, struct build build,
                     enum build_status status, struct codes codes)
{
    bytes_append_text(&build.options, options_of(request));
    build.hides_argument_info = program->origin == FROM_SOURCE && request->options &&
                                !strstr(request->options, "-cl-kernel-arg-info");
    build.status = status == BUILD_DONE ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
    if (status != BUILD_DONE) {
        journal_failed_build(&gpu()->settings.journal, program, bytes_text(&build.log));
        bool has_binary = program->origin == FROM_BINARY && build.content.sources;
        build.kind = has_binary ? program->build.kind : BINARY_NONE;
    }
    pthread_mutex_lock(&program->lock);
    build_free(&program->build);
    program->build = build;
    pthread_mutex_unlock(&program->lock);

    if (request->notify)
        request->notify(program, request->user_data);
    return status == BUILD_DONE          ? CL_SUCCESS
           : status == BUILD_BAD_OPTIONS ? codes.bad_options
                                         : codes.failure;
}

static enum build_status load(struct build *build)
{
    if (settings_capture(&gpu()->settings) && !build->loaded.recipe.size)
        recipe_record_binary(&build->content, &build->loaded.recipe);
    enum build_status status = program_load(&build->loaded, gpu(), &build->content.bitcode,
                                            sources_first(build->content.sources), &build->log);
    build->is_loaded = status == BUILD_DONE;
    build->kind = BINARY_EXECUTABLE;
    return status;
}

/* pyopencl ends each text that it compiles with an unused constant of a random name. With that, the
 * program would have another name in every run. */
static void append_own_text(cl_program program, struct bytes *out)
{
    static const char START[] = "\n\n__constant int pyopencl_defeat_cache_", END[] = " = 0;";
    const char *text = bytes_text(&program->source), *added = strstr(text, START);
    const char *rest = added ? added + strlen(START) : "";
    bool is_last = same_text(rest + strspn(rest, "0123456789abcdef"), END);
    bytes_append(out, text, is_last ? (size_t)(added - text) : program->source.size);
}

/* `texts` has room for the program's own, and then its headers. `loaded` is as for
 * program_compile. */
static enum build_status compile(cl_program program, const char *options, struct source *texts,
                                 size_t count, struct build *build, struct program *loaded)
{
    struct bytes text = {0};
    append_own_text(program, &text);
    texts[0] = (struct source){.text = bytes_text(&text)};
    struct sources *sources = program->origin == FROM_SPIRV
                                  ? sources_of_spirv(&program->specialized)
                              : text.failed ? NULL
                                            : sources_create(texts, count);
    bytes_free(&text);
    if (!sources)
        return build_lacks_memory(&build->log);
    build->content.sources = sources;
    build->content.is_wide = gpu_machine()->address_bits == 64;
    build->kind = BINARY_OBJECT;
    save_sources(&gpu()->settings, sources);
    return program_compile(loaded, gpu(), (struct compilation){sources_first(sources), options},
                           &build->content.bitcode, &build->log);
}

static bool copy_content(struct linkable *copy, const struct linkable *content)
{
    copy->is_wide = content->is_wide;
    bytes_append(&copy->bitcode, content->bitcode.data, content->bitcode.size);
    copy->sources =
        content->sources && !copy->bitcode.failed ? sources_copy(content->sources) : NULL;
    return copy->sources != NULL;
}

/* The options can no longer change anything, but must still be valid. */
static enum build_status reuse_binary(cl_program program, const char *options, struct build *build)
{
    bool valid = options_are_valid(options, &build->log);
    if (!copy_content(&build->content, &program->build.content))
        return build_lacks_memory(&build->log);
    save_sources(&gpu()->settings, build->content.sources);
    return valid ? BUILD_DONE : BUILD_BAD_OPTIONS;
}

cl_int clBuildProgram(cl_program program, cl_uint device_count, const cl_device_id *devices,
                      const char *options, program_callback *notify, void *user_data)
{
    NOTE_CALL();
    struct request request = {device_count, devices, options, notify, user_data};
    TRY(check_handle(program, TYPE_PROGRAM, "program"));
    TRY(check_request(&request));
    TRY(program->origin == FROM_LINK
            ? REFUSE(CL_INVALID_OPERATION, "program comes from clLinkProgram")
            : begin(program));

    struct build build = {0};
    enum build_status status =
        program->origin != FROM_BINARY
            ? compile(program, options_of(&request), &(struct source){0}, 1, &build, &build.loaded)
            : reuse_binary(program, options_of(&request), &build);
    if (status == BUILD_DONE)
        status = load(&build);
    return finish(program, &request, build, status, BUILDING);
}

static cl_int list_headers(cl_uint count, const cl_program *programs, const char **names,
                           struct source *headers)
{
    if (!count != !programs || !count != !names)
        return REFUSE(CL_INVALID_VALUE,
                      "num_input_headers is %u, which does not agree with input_headers and "
                      "header_include_names",
                      count);
    for (cl_uint i = 0; i < count; i++) {
        TRY(check_handle(programs[i], TYPE_PROGRAM, "an entry of input_headers"));
        if (!names[i])
            return REFUSE(CL_INVALID_VALUE, "header_include_names[%u] is NULL", i);
        headers[i] = (struct source){names[i], bytes_text(&programs[i]->source)};
    }
    return CL_SUCCESS;
}

cl_int clCompileProgram(cl_program program, cl_uint device_count, const cl_device_id *devices,
                        const char *options, cl_uint header_count,
                        const cl_program *header_programs, const char **header_names,
                        program_callback *notify, void *user_data)
{
    NOTE_CALL();
    struct request request = {device_count, devices, options, notify, user_data};
    TRY(check_handle(program, TYPE_PROGRAM, "program"));
    TRY(check_request(&request));
    struct source *texts = calloc(header_count + 1ULL, sizeof *texts);
    if (!texts)
        return CL_OUT_OF_HOST_MEMORY;

    cl_int error = list_headers(header_count, header_programs, header_names, texts + 1);
    if (!error)
        error = program->origin == FROM_SOURCE || program->origin == FROM_SPIRV
                    ? begin(program)
                    : REFUSE(CL_INVALID_OPERATION, "program has no source");
    if (!error) {
        struct build build = {0};
        enum build_status status =
            compile(program, options_of(&request), texts, header_count + 1ULL, &build, NULL);
        error = finish(program, &request, build, status, COMPILING);
    }
    free(texts);
    return error;
}

/* A copy, since another thread may compile the program anew. */
static cl_int take_object(struct linkable *object, cl_program program)
{
    TRY(check_handle(program, TYPE_PROGRAM, "an entry of input_programs"));
    pthread_mutex_lock(&program->lock);
    const struct build *build = &program->build;
    bool is_object = build->status != CL_BUILD_IN_PROGRESS &&
                     (build->kind == BINARY_OBJECT || build->kind == BINARY_LIBRARY);
    bool is_copied = is_object && copy_content(object, &build->content);
    pthread_mutex_unlock(&program->lock);
    if (!is_object)
        return REFUSE(CL_INVALID_OPERATION,
                      "an entry of input_programs is no compiled object and no library");
    return is_copied ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

/* What was stored with addresses of 32 bits can only be linked with more of the kind. If that
 * cannot be had, the link says so. */
static void narrow_object(struct linkable *object, cl_program program)
{
    struct machine narrow = *gpu_machine();
    narrow.address_bits = 32;
    struct bytes bitcode = {0}, log = {0};
    pthread_mutex_lock(&program->lock);
    const struct build *build = &program->build;
    if (build->kind == BINARY_OBJECT && build->status == CL_BUILD_SUCCESS &&
        toolchain_compile(&gpu()->settings.toolchain,
                          &(struct compilation){sources_first(build->content.sources),
                                                bytes_text(&build->options), .machine = &narrow},
                          &bitcode, &log) == BUILD_DONE) {
        bytes_clear(&object->bitcode);
        bytes_append(&object->bitcode, bitcode.data, bitcode.size);
        object->is_wide = false;
    }
    pthread_mutex_unlock(&program->lock);
    bytes_free(&bitcode);
    bytes_free(&log);
}

static void match_widths(struct linkable *objects, const cl_program *programs, size_t count)
{
    bool has_narrow = false;
    for (size_t i = 0; i < count; i++)
        has_narrow |= !objects[i].is_wide;
    for (size_t i = 0; has_narrow && i < count; i++)
        if (objects[i].is_wide && programs[i]->origin == FROM_SOURCE)
            narrow_object(&objects[i], programs[i]);
}

/* A link that was begun yields a program even if it fails, for the sake of its log. */
static cl_int link_objects(cl_context context, const struct request *request,
                           const struct linkable *objects, size_t count, cl_program *result)
{
    struct build build = {.kind = BINARY_LIBRARY};
    bool makes_library;
    if (!options_for_link(options_of(request), &makes_library, &build.log)) {
        context_notify(context, bytes_text(&build.log));
        build_free(&build);
        return LINKING.bad_options;
    }
    cl_program program = *result = program_create(context);
    if (!program)
        return CL_OUT_OF_HOST_MEMORY;
    program->origin = FROM_LINK;
    enum build_status status = toolchain_link(objects, count, &build.content, &build.log);
    if (build.content.sources)
        save_sources(&gpu()->settings, build.content.sources);
    if (status == BUILD_DONE && !makes_library)
        status = load(&build);
    return finish(program, request, build, status, LINKING);
}

cl_program clLinkProgram(cl_context context, cl_uint device_count, const cl_device_id *devices,
                         const char *options, cl_uint input_count, const cl_program *inputs,
                         program_callback *notify, void *user_data, cl_int *error_out)
{
    NOTE_CALL();
    struct request request = {device_count, devices, options, notify, user_data};
    cl_int error = check_handle(context, TYPE_CONTEXT, "context");
    if (!error)
        error = input_count && inputs ? check_request(&request)
                                      : REFUSE(CL_INVALID_VALUE, "input_programs is empty");
    struct linkable *objects = error ? NULL : calloc(input_count, sizeof *objects);
    if (!objects)
        return conclude(NULL, error ? error : CL_OUT_OF_HOST_MEMORY, error_out);
    for (cl_uint i = 0; !error && i < input_count; i++)
        error = take_object(&objects[i], inputs[i]);
    cl_program program = NULL;
    if (!error) {
        match_widths(objects, inputs, input_count);
        error = link_objects(context, &request, objects, input_count, &program);
    }
    for (cl_uint i = 0; i < input_count; i++)
        linkable_free(&objects[i]);
    free(objects);
    conclude(program, error, error_out);
    return program;
}
