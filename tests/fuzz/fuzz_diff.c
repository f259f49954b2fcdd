/* Two JSON reports with a NUL between them, compared both ways. One alone is compared with itself.
 */
#include "fuzz.h"
#include "report/html/diff_page.h"

static json_t *read_report(const char *text)
{
    struct diag diag = {0};
    json_t *report = diff_read(fuzz_file(text, strlen(text)), &diag);
    explained(report != NULL, &diag);
    return report;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = {0}, out = {0};
    bytes_append(&input, data, size);
    size_t length = strlen(input.data);
    json_t *old = read_report(input.data),
           *new = length < size ? read_report(input.data + length + 1) : json_incref(old);
    if (old && new) {
        struct growth growth = diff_describe(old, new, &out);
        assert(growth.of && (old != new || growth.percent == 0));
        diff_describe(new, old, &out);
        diff_page_write((json_t *[]){old, new}, (const char *[]){"old", "new"}, &out);
    }
    json_decref(old);
    json_decref(new);
    bytes_free(&input);
    bytes_free(&out);
    return 0;
}
