#include "support.h"

void expect_error(heddle_error *error, enum heddle_error_kind kind, const char *text,
                  const char *file, int line)
{
    const char *message = error ? error->message : "no error";
    bool is_expected = (error ? error->kind : 0) == kind && strstr(message, text);
    if (!is_expected)
        print_error("%s:%d: %s\n", file, line, message);
    heddle_error_free(error);
    assert_true(is_expected);
}

heddle_machine *open_machine(heddle_options options)
{
    options.cache = "off";
    options.engine = options.engine ? options.engine : HEDDLE_INTERPRETER;
    heddle_machine *machine;
    OK(heddle_open(&options, &machine));
    return machine;
}

heddle_program *compile(heddle_machine *machine, const char *source)
{
    heddle_program *program;
    OK(heddle_compile(machine, "k.cl", source, NULL, &program));
    return program;
}

uint32_t counting_buffer(heddle_machine *machine, uint32_t ints)
{
    uint32_t buffer;
    OK(heddle_allocate(machine, ints * sizeof ints, &buffer));
    for (uint32_t i = 0; i < ints; i++)
        OK(heddle_write(machine, buffer + 4 * i, &i, sizeof i));
    return buffer;
}

int32_t int_at(heddle_machine *machine, uint32_t buffer, uint32_t index)
{
    int32_t value;
    OK(heddle_read(machine, buffer + 4 * index, &value, sizeof value));
    return value;
}

uint64_t counter(const heddle_machine *machine, const char *name)
{
    uint64_t value;
    OK(heddle_get_counter(machine, name, &value));
    return value;
}
