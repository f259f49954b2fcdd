/* Under `check`: which commands precede which, and what the host has waited for. From that follow
 * the races between commands (history.h), those of the host with a command (watches.h), and uses
 * of memory that only work where host and device share it (mirrors.h).
 *
 * How the host's threads order one another is out of sight. So what one of them has waited for
 * counts as known to all, which can hide a race but not invent one. None of these checks protects a
 * page or takes a signal, since that could break a correct host.
 *
 * Without `check`, all of these do nothing. They take a lock, which may come after that of
 * command.c, and before that of the objects. */
#pragma once

#include "api/opencl/check_usage.h"
#include "tools/check/access_set.h"

void hazards_lock(void);
void hazards_unlock(void);

/* Numbers a new command, which follows all that the host has waited for. */
void hazards_enqueue(struct order *order, const char *kernel);
void hazards_end(struct order *order);
/* A user event is made; and it gets its status, or goes without one. */
void hazards_open_gate(void);
void hazards_close_gate(struct order *order);

void hazards_join(struct command_set **set, struct command_set *more);
void hazards_clear(struct command_set **set);

/* The host has learnt that those commands have ended. The second is for a callback that says that
 * an object is no longer in use. */
void hazards_learn(struct command_set *ended);
void hazards_learn_all(void);

/* At the calls that enqueue a transfer that does not block, a map, and an unmap. */
void hazards_watch(const struct order *order, const struct usage *host_side);
void hazards_map(const struct order *order, const struct usage *use, bool blocks);
void hazards_unmap(const struct order *order, const struct usage *use);

/* Around the work of a command. The first is true if the accesses of a launch are needed even in
 * its context's only queue. */
bool hazards_before(const struct order *order, const struct usage *uses, uint32_t count);
void hazards_after(const struct order *order, const struct usage *uses, uint32_t count,
                   const struct access_set *touched);
/* In place of the second, for a launch that has just run. */
void hazards_pass_over(const struct order *order, const struct usage *uses, uint32_t count);
/* In place of both, for an unmap. */
void hazards_end_mapping(const struct order *order, const struct usage *use);
/* A command brings data to the host. */
void hazards_note_fetch(void);

/* The present call reads the host's memory at once. */
void hazards_read_host(const void *start, size_t size);

/* Of all of a buffer that is no view, or of an allocation. The first is for one that the host can
 * reach from the start, though it may do so only in a mapping. */
void hazards_share(const struct usage *whole);
void hazards_free(const struct usage *whole);

/* Reports something of a command. */
void hazards_report(const struct order *order, const struct usage *use,
                    struct host_finding finding);
