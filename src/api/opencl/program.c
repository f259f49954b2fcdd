/* Creating and querying programs. */
#include "api/opencl/program.h"
#include "compiler/toolchain/spirv.h"

void build_free(struct build *build)
{
    if (build->is_loaded)
        program_unload(&build->loaded, gpu());
    bytes_free(&build->loaded.recipe);
    bytes_free(&build->options);
    bytes_free(&build->log);
    linkable_free(&build->content);
}

static void destroy_program(void *object)
{
    cl_program program = object;
    build_free(&program->build);
    bytes_free(&program->source);
    bytes_free(&program->spirv);
    bytes_free(&program->specialized);
    drop(program->context);
}

cl_program program_create(cl_context context)
{
    cl_program program = object_create(TYPE_PROGRAM, sizeof *program, destroy_program);
    if (!program)
        return NULL;
    program->context = hold(context);
    program->build.status = CL_BUILD_NONE;
    pthread_mutex_init(&program->lock, NULL);
    return program;
}

static cl_int create_from_source(cl_context context, cl_uint count, const char **strings,
                                 const size_t *lengths, cl_program *result)
{
    TRY(check_handle(context, TYPE_CONTEXT, "context"));
    if (!count || !strings)
        return REFUSE(CL_INVALID_VALUE, "strings is empty");
    for (cl_uint i = 0; i < count; i++)
        if (!strings[i])
            return REFUSE(CL_INVALID_VALUE, "strings[%u] is NULL", i);

    cl_program program = program_create(context);
    /* Programs often count a string's final NUL in its length. */
    for (cl_uint i = 0; program && i < count; i++)
        bytes_append(&program->source, strings[i],
                     lengths && lengths[i] ? strnlen(strings[i], lengths[i]) : strlen(strings[i]));
    if (!program || program->source.failed) {
        drop(program);
        return CL_OUT_OF_HOST_MEMORY;
    }
    program->origin = FROM_SOURCE;
    *result = program;
    return CL_SUCCESS;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *error_out)
{
    NOTE_CALL();
    cl_program program = NULL;
    cl_int error = create_from_source(context, count, strings, lengths, &program);
    return conclude(program, error, error_out);
}

static cl_int create_from_spirv(cl_context context, const void *module, size_t size,
                                cl_program *result)
{
    TRY(check_handle(context, TYPE_CONTEXT, "context"));
    if (!module || !is_spirv(module, size))
        return REFUSE(CL_INVALID_VALUE, "il does not start as a module of SPIR-V does");
    cl_program program = program_create(context);
    if (program) {
        program->origin = FROM_SPIRV;
        bytes_append(&program->spirv, module, size);
        bytes_append(&program->specialized, module, size);
    }
    if (!program || program->spirv.failed || program->specialized.failed) {
        drop(program);
        return CL_OUT_OF_HOST_MEMORY;
    }
    *result = program;
    return CL_SUCCESS;
}

cl_program clCreateProgramWithIL(cl_context context, const void *module, size_t size,
                                 cl_int *error_out)
{
    NOTE_CALL();
    cl_program program = NULL;
    cl_int error = create_from_spirv(context, module, size, &program);
    return conclude(program, error, error_out);
}

cl_int clSetProgramSpecializationConstant(cl_program program, cl_uint id, size_t size,
                                          const void *value)
{
    NOTE_CALL();
    TRY(check_handle(program, TYPE_PROGRAM, "program"));
    if (program->origin != FROM_SPIRV)
        return REFUSE(CL_INVALID_PROGRAM, "program does not come from SPIR-V");
    size_t needed = spirv_constant_size(&program->spirv, id);
    if (!needed)
        return DECLINE(CL_INVALID_SPEC_ID, "the module has no constant with the id %u", id);
    if (size != needed || !value)
        return REFUSE(CL_INVALID_VALUE, "spec_value is NULL, or spec_size is %zu and not %zu", size,
                      needed);
    pthread_mutex_lock(&program->lock);
    spirv_specialize(&program->specialized, id, value);
    pthread_mutex_unlock(&program->lock);
    return CL_SUCCESS;
}

static cl_int load_binary(cl_program program, const unsigned char *binary, size_t size)
{
    struct build *build = &program->build;
    if (!binary || !size)
        return REFUSE(CL_INVALID_VALUE, "an entry of binaries is empty");
    linkable_free(&build->content);
    build->kind = binary_read(binary, size, &build->content);
    if (build->kind == BINARY_NONE)
        return DECLINE(CL_INVALID_BINARY, "an entry of binaries is not one of heddle's");
    bytes_clear(&program->source);
    bytes_append_text(&program->source, sources_only_text(build->content.sources));
    return CL_SUCCESS;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *sizes, const unsigned char **binaries,
                                     cl_int *statuses, cl_int *error_out)
{
    NOTE_CALL();
    if (check_handle(context, TYPE_CONTEXT, "context"))
        return conclude(NULL, CL_INVALID_CONTEXT, error_out);
    cl_int error = count && sizes && binaries
                       ? check_devices(count, devices)
                       : REFUSE(CL_INVALID_VALUE, "device_list, lengths or binaries is empty");
    cl_program program = error ? NULL : program_create(context);
    if (!program)
        return conclude(NULL, error ? error : CL_OUT_OF_HOST_MEMORY, error_out);

    program->origin = FROM_BINARY;
    for (cl_uint i = 0; i < count; i++) {
        cl_int status = load_binary(program, binaries[i], sizes[i]);
        error = error ? error : status;
        if (statuses)
            statuses[i] = status;
    }
    if (error)
        drop(program);
    return conclude(program, error, error_out);
}

static cl_int answer_binary(cl_program program, cl_program_info name, struct query query)
{
    const struct build *build = &program->build;
    struct bytes binary = {0};
    if (build->kind != BINARY_NONE)
        binary_write(build->kind, &build->content, &binary);
    /* For CL_PROGRAM_BINARIES the caller's array holds the place to write to. */
    unsigned char *place = NULL;
    if (name == CL_PROGRAM_BINARIES && query.value && query.room >= sizeof place)
        memcpy((void *)&place, query.value, sizeof place);
    if (place && binary.size && !binary.failed)
        memcpy(place, binary.data, binary.size);
    cl_int error = binary.failed                 ? CL_OUT_OF_HOST_MEMORY
                   : name == CL_PROGRAM_BINARIES ? ANSWER(query, unsigned char *, place)
                                                 : ANSWER(query, size_t, binary.size);
    bytes_free(&binary);
    return error;
}

static cl_int answer_kernels(const struct build *build, cl_program_info name, struct query query)
{
    if (!build->is_loaded)
        return REFUSE(CL_INVALID_PROGRAM_EXECUTABLE,
                      "program has not been built, or its build has failed");
    if (name == CL_PROGRAM_NUM_KERNELS)
        return ANSWER(query, size_t, build->loaded.module.kernels.count);
    struct bytes names = {0};
    EACH (kernel, build->loaded.module.kernels)
        bytes_printf(&names, "%s%s", names.size ? ";" : "", kernel->name);
    cl_int error = names.failed ? CL_OUT_OF_HOST_MEMORY : answer_text(query, bytes_text(&names));
    bytes_free(&names);
    return error;
}

static cl_int answer_program(cl_program program, cl_program_info name, struct query query)
{
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT: return ANSWER(query, cl_uint, program->object.references);
    case CL_PROGRAM_CONTEXT: return ANSWER(query, cl_context, program->context);
    case CL_PROGRAM_NUM_DEVICES: return ANSWER(query, cl_uint, 1);
    case CL_PROGRAM_DEVICES: return ANSWER(query, cl_device_id, &the_device);
    case CL_PROGRAM_SOURCE: return answer_text(query, bytes_text(&program->source));
    case CL_PROGRAM_IL: return answer(query, program->spirv.data, program->spirv.size);
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return ANSWER(query, cl_bool, CL_FALSE);
    case CL_PROGRAM_BINARY_SIZES:
    case CL_PROGRAM_BINARIES: return answer_binary(program, name, query);
    case CL_PROGRAM_NUM_KERNELS:
    case CL_PROGRAM_KERNEL_NAMES: return answer_kernels(&program->build, name, query);
    default: return decline_query(name);
    }
}

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t room, void *value,
                        size_t *size)
{
    NOTE_CALL();
    TRY(check_handle(program, TYPE_PROGRAM, "program"));
    pthread_mutex_lock(&program->lock);
    cl_int error = answer_program(program, name, (struct query){name, room, value, size});
    pthread_mutex_unlock(&program->lock);
    return error;
}

static cl_int answer_build(const struct build *build, cl_program_build_info name,
                           struct query query)
{
    static const cl_program_binary_type TYPES[] = {
        [BINARY_NONE] = CL_PROGRAM_BINARY_TYPE_NONE,
        [BINARY_OBJECT] = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
        [BINARY_LIBRARY] = CL_PROGRAM_BINARY_TYPE_LIBRARY,
        [BINARY_EXECUTABLE] = CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
    };
    switch (name) {
    case CL_PROGRAM_BUILD_STATUS: return ANSWER(query, cl_build_status, build->status);
    case CL_PROGRAM_BUILD_OPTIONS: return answer_text(query, bytes_text(&build->options));
    case CL_PROGRAM_BUILD_LOG: return answer_text(query, bytes_text(&build->log));
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
        return ANSWER(query, size_t, build->loaded.module.variable_size);
    case CL_PROGRAM_BINARY_TYPE: return ANSWER(query, cl_program_binary_type, TYPES[build->kind]);
    default: return decline_query(name);
    }
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name,
                             size_t room, void *value, size_t *size)
{
    NOTE_CALL();
    TRY(check_handle(program, TYPE_PROGRAM, "program"));
    TRY(check_devices(1, &device));
    pthread_mutex_lock(&program->lock);
    cl_int error = answer_build(&program->build, name, (struct query){name, room, value, size});
    if (!error && value && name == CL_PROGRAM_BUILD_LOG && program->build.status == CL_BUILD_ERROR)
        journal_log_was_read(&gpu()->settings.journal, program);
    pthread_mutex_unlock(&program->lock);
    return error;
}
