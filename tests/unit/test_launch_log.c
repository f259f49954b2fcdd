#include "support.h"

#include "report/launch_log.h"

#include <sys/wait.h>
#include <unistd.h>

enum { WRITERS = 3, EACH_WRITES = 4000 };

static void write_launches(const char *folder, uint32_t writer)
{
    struct launch_log log = {0};
    for (uint32_t i = 0; i < EACH_WRITES; i++) {
        struct path name = path_format("%0*u", (int)(i % 300), i);
        if (!launch_log_append(&log, folder, &(struct launch_record){name.text, "m", writer, {i}}))
            _exit(1);
    }
    _exit(0);
}

static uint32_t read_launches(struct launch_log *log, const char *folder, bool have_ended,
                              uint32_t *counts)
{
    uint32_t total = 0;
    for (struct launch_record record; launch_log_read(log, folder, have_ended, &record); total++) {
        uint32_t i = counts[record.lanes]++;
        assert_int_equal(record.global_size[0], i);
        assert_string_equal(record.kernel, path_format("%0*u", (int)(i % 300), i).text);
        assert_string_equal(record.machine, "m");
    }
    return total;
}

TEST(launches_of_several_processes_all_arrive_in_order)
{
    struct path folder;
    struct launch_log log = {0};
    assert_true(folder_create_temporary(&folder) && launch_log_create(&log, folder.text));
    uint32_t counts[WRITERS + 1] = {0}, total = 0;
    for (uint32_t writer = 0; writer < WRITERS; writer++)
        if (fork() == 0)
            write_launches(folder.text, writer);
    while (waitpid(-1, NULL, WNOHANG) >= 0)
        total += read_launches(&log, folder.text, false, counts);
    assert_int_equal(total + read_launches(&log, folder.text, false, counts),
                     WRITERS * EACH_WRITES);

    /* A writer that dies with room claimed holds the rest up, but only until the end. */
    *log.length += 128;
    if (fork() == 0)
        write_launches(folder.text, WRITERS);
    wait(NULL);
    assert_int_equal(read_launches(&log, folder.text, false, counts), 0);
    assert_int_equal(read_launches(&log, folder.text, true, counts), EACH_WRITES);
    launch_log_close(&log);
    folder_remove(folder.text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(launches_of_several_processes_all_arrive_in_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
