#include "api/opencl/check_watches.h"

#include "api/opencl/check_peek.h"
#include "api/opencl/check_range_tree.h"
#include "api/opencl/check_watchpoint.h"
#include "base/digest.h"

/* The C library's string functions read this far beyond the bytes that they are given. */
enum { OVERREAD = 256 };

struct watch {
    struct range_node by_number, by_address; /* the second only while it is awake */
    struct call *call;
    struct rows rows;
    bool writes, is_map, is_awake, is_paused, is_reported;
    unsigned pauses; /* for other commands */
    uint64_t digest;
    struct watchpoint at_start, in_middle;
};

typedef ARRAY(struct watch *) watch_list;

static struct range_node *by_number, *by_address;
static watch_list paused, armed;
static struct {
    const struct usage *uses;
    uint32_t count;
} running;

static struct watch *watch_by_address(struct range_node *node)
{
    return (struct watch *)(node - 1);
}

/* Memory that has gone differs too. */
static uint64_t digest_of_rows(const struct rows *rows)
{
    uint64_t digest = 1;
    for (size_t row = 0; row < row_count(rows); row++)
        for (size_t done = 0; done < rows->region[0]; done += PEEK_SIZE) {
            size_t size = MIN(rows->region[0] - done, PEEK_SIZE);
            const uint8_t *bytes = peek(row_at(rows, row) + done, size);
            if (!bytes)
                return 0;
            digest = 3 * digest + digest_of(bytes, size).low;
        }
    return digest;
}

static bool excuse(struct range_node *node, void *rows)
{
    struct watch *watch = watch_by_address(node);
    watch->is_reported |= rows_overlap(&watch->rows, rows);
    return false;
}

/* Other commands with that memory would only repeat it. */
static void excuse_neighbours(struct watch *watch)
{
    enum { MOST_TRIES = 64 };
    range_tree_search(&by_address,
                      (struct range_search){watch->by_address.start, watch->by_address.end, excuse,
                                            &watch->rows, NULL, MOST_TRIES});
}

static void report(struct watch *watch, enum host_cause cause, json_t *access)
{
    if (!watch->is_reported)
        calls_report((struct host_finding){cause, {.writes = watch->writes}, {.place = access}},
                     watch->call, NULL);
    watch->is_reported = true;
    json_decref(access);
}

static void check_watchpoint(struct watch *watch, struct watchpoint *point)
{
    for (const void *instruction; !watch->is_reported && (instruction = watchpoint_take(point));)
        if (point == &watch->in_middle || !strstr(library_at(instruction), "/libc.so"))
            report(watch, HOST_TOUCHES_PENDING, call_site_at(instruction));
}

static void check_watchpoints(struct watch *watch)
{
    check_watchpoint(watch, &watch->at_start);
    check_watchpoint(watch, &watch->in_middle);
}

static bool has_watchpoints(const struct watch *watch)
{
    return watch->at_start.ring || watch->in_middle.ring;
}

/* Setting one costs more than a short transfer. */
static void set_watchpoints(struct watch *watch)
{
    enum { MOST_FOR_A_CALL = 32 };
    const struct rows *rows = &watch->rows;
    if (watch->call->watchpoints >= MOST_FOR_A_CALL || !ARRAY_RESERVE(armed, armed.count + 1))
        return;
    watch->call->watchpoints++;
    watchpoint_set(&watch->at_start, rows->start, rows->region[0]);
    if (rows->region[0] > 2 * (size_t)OVERREAD + sizeof(uint64_t) && !armed.count)
        watchpoint_set(&watch->in_middle, rows->start + rows->region[0] / 2, sizeof(uint64_t));
    if (has_watchpoints(watch))
        armed.at[armed.count++] = watch;
}

static void remove_from(watch_list *list, const struct watch *watch)
{
    EACH (each, *list)
        if (*each == watch)
            *each = list->at[--list->count];
}

static void verify(struct watch *watch)
{
    check_watchpoints(watch);
    if (watch->is_awake && !watch->is_paused && !watch->is_reported &&
        digest_of_rows(&watch->rows) != watch->digest)
        report(watch, HOST_CHANGES_PENDING, NULL);
}

static void wake(struct watch *watch)
{
    if (!watch->is_awake)
        range_tree_add(&by_address, &watch->by_address);
    watch->is_awake = true;
}

/* It stays so for good if memory runs out. */
static void pause_watch(struct watch *watch)
{
    if (!watch->is_paused)
        had_memory(ARRAY_PUSH(paused, watch));
    watch->is_paused = true;
}

static bool is_being_written(const struct rows *rows)
{
    for (uint32_t i = 0; i < running.count; i++)
        if (running.uses[i].writes && rows_overlap(&running.uses[i].rows, rows))
            return true;
    return false;
}

/* Behind a user event, the host may go on preparing the memory. Then the watch starts with the
 * command. */
void watch_begin(const struct order *order, const struct usage *use, bool is_map)
{
    struct watch *watch = malloc(sizeof *watch);
    if (!had_memory(watch))
        return;
    *watch = (struct watch){{order->number, order->number + 1},
                            {(uintptr_t)use->rows.start, rows_end(&use->rows)},
                            order->call,
                            rows_joined(use->rows),
                            use->writes || is_map,
                            is_map};
    range_tree_add(&by_number, &watch->by_number);
    if (order->is_gated)
        return;
    wake(watch);
    if (is_being_written(&watch->rows))
        pause_watch(watch);
    else
        watch->digest = digest_of_rows(&watch->rows);
    if (watch->writes)
        set_watchpoints(watch);
}

static bool end_watch(struct range_node *node, void *unused)
{
    (void)unused;
    struct watch *watch = (struct watch *)node;
    bool was_reported = watch->is_reported;
    verify(watch);
    if (watch->is_reported && !was_reported)
        excuse_neighbours(watch);
    if (watch->is_awake)
        range_tree_remove(&by_address, &watch->by_address);
    if (watch->is_paused)
        remove_from(&paused, watch);
    if (has_watchpoints(watch))
        remove_from(&armed, watch);
    watchpoint_remove(&watch->at_start);
    watchpoint_remove(&watch->in_middle);
    free(watch);
    return true;
}

void watches_end(uint64_t first, uint64_t end)
{
    range_tree_search(&by_number, (struct range_search){first, end, end_watch});
}

static bool put_to_sleep(struct range_node *node, void *unused)
{
    (void)unused;
    struct watch *watch = watch_by_address(node);
    verify(watch);
    watch->is_awake = false;
    watchpoint_remove(&watch->at_start);
    watchpoint_remove(&watch->in_middle);
    remove_from(&armed, watch);
    return true;
}

void watches_forget(struct rows rows)
{
    range_tree_search(&by_address,
                      (struct range_search){(uintptr_t)rows.start, rows_end(&rows), put_to_sleep});
}

/* So that time stays linear, a watch sleeps once a few other commands have written its memory. */
static bool pause_if_written(struct range_node *node, void *rows)
{
    enum { MOST_PAUSES = 4 };
    struct watch *watch = watch_by_address(node);
    if (watch->is_paused || !rows_overlap(&watch->rows, rows))
        return false;
    verify(watch);
    watch->is_awake = ++watch->pauses <= MOST_PAUSES;
    if (watch->is_awake)
        pause_watch(watch);
    return !watch->is_awake;
}

static bool pause_own(struct range_node *node, void *unused)
{
    (void)unused;
    struct watch *watch = (struct watch *)node;
    if (watch->is_awake && !watch->writes)
        return false;
    verify(watch);
    wake(watch);
    pause_watch(watch);
    return false;
}

void watches_pause(const struct order *order, const struct usage *uses, uint32_t count)
{
    running.uses = uses;
    running.count = count;
    EACH (watch, armed)
        check_watchpoints(*watch);
    range_tree_search(&by_number,
                      (struct range_search){order->number, order->number + 1, pause_own});
    for (const struct usage *use = uses; use < uses + count; use++)
        if (use->writes)
            range_tree_search(
                &by_address, (struct range_search){(uintptr_t)use->rows.start, rows_end(&use->rows),
                                                   pause_if_written, (void *)&use->rows});
}

static void disregard_own_accesses(struct watchpoint *point)
{
    while (pthread_equal(point->thread, pthread_self()) && watchpoint_take(point))
        continue;
}

void watches_resume(void)
{
    running.count = 0;
    EACH (watch, armed) {
        disregard_own_accesses(&(*watch)->at_start);
        disregard_own_accesses(&(*watch)->in_middle);
    }
    EACH (watch, paused) {
        (*watch)->digest = digest_of_rows(&(*watch)->rows);
        (*watch)->is_paused = false;
    }
    paused.count = 0;
}

struct awaited {
    struct rows rows;
    struct watch *watch;
};

static bool note_awaited(struct range_node *node, void *context)
{
    struct awaited *awaited = context;
    struct watch *watch = watch_by_address(node);
    if (watch->writes && rows_overlap(&watch->rows, &awaited->rows))
        awaited->watch = watch;
    return false;
}

static struct watch *find_awaited(struct rows rows)
{
    enum { MOST_TRIES = 16 };
    struct awaited awaited = {rows};
    range_tree_search(&by_address, (struct range_search){(uintptr_t)rows.start, rows_end(&rows),
                                                         note_awaited, &awaited, NULL, MOST_TRIES});
    return awaited.watch;
}

bool watches_await(struct rows rows)
{
    return find_awaited(rows) != NULL;
}

void watches_report_read(struct rows rows, const struct call *call)
{
    struct watch *watch = find_awaited(rows);
    if (!watch)
        return;
    calls_report((struct host_finding){HOST_PASSES_PENDING, .other.writes = true}, call,
                 watch->call);
    watch->is_reported = true;
}

/* By now the host has given up its stack and freed its arrays, so a change means nothing. */
static bool report_unawaited(struct range_node *node, void *unused)
{
    (void)unused;
    struct watch *watch = (struct watch *)node;
    if (watch->writes && !watch->is_map)
        report(watch, HOST_NEVER_WAITS, NULL);
    return false;
}

void watches_close(void)
{
    range_tree_search(&by_number, (struct range_search){0, UINT64_MAX, report_unawaited});
}
