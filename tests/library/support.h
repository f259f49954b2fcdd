/* What the tests of heddle.h share. They use nothing else of heddle. */
#pragma once

#include <heddle.h>

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

#define OK(call) expect_error(call, 0, "", __FILE__, __LINE__)
/* The message must hold that text. */
#define FAILS(kind, text, call) expect_error(call, kind, text, __FILE__, __LINE__)
#define REFUSED(text, call) FAILS(HEDDLE_BAD_INPUT, text, call)

#define OPEN(...) open_machine((heddle_options){__VA_ARGS__})
#define LAUNCH(program, ...) heddle_launch(program, &(heddle_job){__VA_ARGS__})
#define ARGUMENTS(...)                             \
    .arguments = (heddle_argument[]){__VA_ARGS__}, \
    .argument_count = sizeof(heddle_argument[]){__VA_ARGS__} / sizeof(heddle_argument)
#define VALUE(variable) {&(variable), sizeof(variable)}

void expect_error(heddle_error *error, enum heddle_error_kind kind, const char *text,
                  const char *file, int line);

/* With no cache, and in the interpreter unless the options name an engine. */
heddle_machine *open_machine(heddle_options options);

heddle_program *compile(heddle_machine *machine, const char *source);

/* 0, 1, 2 and so on. */
uint32_t counting_buffer(heddle_machine *machine, uint32_t ints);
int32_t int_at(heddle_machine *machine, uint32_t buffer, uint32_t index);
uint64_t counter(const heddle_machine *machine, const char *name);
