/* The small parsers. The first byte chooses one. */
#include "base/text.h"
#include "compiler/toolchain/includes.h"
#include "compiler/toolchain/options.h"
#include "compiler/toolchain/sources.h"
#include "fuzz.h"
#include "report/gather/suppressions.h"
#include "target/printf.h"
#include "tools/trace/trace.h"

static void build_options(const struct bytes *input)
{
    struct strlist arguments = {0}, folders = {0};
    struct bytes log = {0};
    bool makes_library;
    for (int kind = 0; kind < 4; kind++) {
        bytes_clear(&log);
        bool is_valid = kind == 0 ? options_for_clang(input->data, &arguments, &folders, &log)
                        : kind == 1
                            ? options_for_link(input->data, &makes_library, &log)
                            : options_for_c(input->data, kind == 3, &arguments, &folders, &log);
        assert(is_valid == !log.size);
    }
    bytes_free(&arguments.text);
    bytes_free(&folders.text);
    bytes_free(&log);
}

static void quoted_option(const struct bytes *input)
{
    struct strlist arguments = {0}, folders = {0};
    struct bytes options = {0}, log = {0};
    bytes_append_text(&options, "-I");
    options_append_quoted(&options, input->data);
    bool is_valid = options_for_clang(options.data, &arguments, &folders, &log);
    assert(is_valid && folders.count == 1 && same_text(folders.text.data, input->data));
    bytes_free(&arguments.text);
    bytes_free(&folders.text);
    bytes_free(&options);
}

/* These paths are opened, so all go below a name that is no folder. */
static void included_files(const struct bytes *input)
{
    enum { LONGEST = 128 };
    static const char NOWHERE[] = "/dev/null/below/";
    struct bytes list = {0}, record = {0};
    struct strlist folders = {0};
    strlist_add(&folders, path_format("%sa", NOWHERE).text);
    for (size_t i = 0; i < strnlen(input->data, LONGEST); i++)
        bytes_printf(&list, "%s%c", !i || input->data[i - 1] == '\n' ? NOWHERE : "",
                     input->data[i]);
    if (includes_record(bytes_text(&list), &folders, &record))
        assert(includes_are_unchanged(reader_of(record.data, record.size)) &&
               (!record.size || !includes_are_unchanged(reader_of(record.data, record.size - 1))));
    bytes_free(&folders.text);
    bytes_free(&list);
    bytes_free(&record);
}

/* What is quoted under the name of a text must be a line of the input, also after linking. */
static void line_directives(const struct bytes *input)
{
    struct source texts[] = {{.text = input->data}, {"a", input->data + input->size / 2}};
    struct sources *objects[] = {sources_create(texts, 2), sources_create(texts + 1, 1)};
    struct bytes renames[2] = {0}, text = {0};
    struct sources *linked = sources_join((const struct sources *const *)objects, 2, renames);
    struct source first = sources_first(linked);
    for (uint32_t line = 0; line < 8; line++) {
        bytes_clear(&text);
        if (source_origin(&first, "a", line) && source_line(&first, "a", line, &text))
            assert(strstr(input->data, bytes_text(&text)) || strlen(input->data) < input->size);
    }
    source_text(&first, first.name, &text);
    for (size_t i = 0; i < COUNT_OF(objects); i++) {
        sources_free(objects[i]);
        bytes_free(&renames[i]);
    }
    sources_free(linked);
    bytes_free(&text);
}

static void suppressions(const struct bytes *input)
{
    struct suppressions rules;
    struct diag diag = {0};
    json_t *finding = json_pack("{ss ss s[{ss si}]}", "kind", "data-race", "kernel", "k",
                                "locations", "file", "a/k.cl", "line", 7);
    if (explained(suppressions_read(&rules, fuzz_file(input->data, input->size), &diag), &diag))
        suppressions_cover(&rules, finding);
    json_decref(finding);
    suppressions_free(&rules);
}

static void trace_filter(const struct bytes *input)
{
    struct trace_filter filter;
    struct diag diag = {0};
    if (explained(trace_parse(&filter, input->data, &diag), &diag))
        assert(filter.cores.first <= filter.cores.last && filter.warps.first <= filter.warps.last);
}

/* The input is both the records and the guest's first page, which holds their strings. */
static void printf_records(const struct bytes *input)
{
    static struct page pages[GUEST_SIZE >> GUEST_PAGE_BITS];
    pages[0] = (struct page){(uint8_t *)input->data, 0, {(uint32_t)MIN(input->size, GUEST_PAGE)}};
    struct bytes records = {0};
    bytes_append(&records, input->data, input->size);
    _Atomic uint64_t printed = 0;
    print_records(pages, records.data, records.size, &printed);
    bytes_free(&records);
}

static void line_ends(const struct bytes *input)
{
    struct bytes text = {0};
    text_normalize(input->data, &text);
    assert(text.size <= input->size && !strchr(bytes_text(&text), '\r'));
    bytes_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static void (*const PARSERS[])(const struct bytes *input) = {
        build_options, quoted_option,  included_files, suppressions,
        trace_filter,  printf_records, line_ends,      line_directives};
    unsigned choice = fuzz_choice(&data, &size);
    struct bytes input = {0};
    bytes_append(&input, data, size);
    PARSERS[choice % COUNT_OF(PARSERS)](&input);
    bytes_free(&input);
    return 0;
}
