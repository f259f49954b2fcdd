/* Sets of commands, by their numbers. A set never changes: it is a trie that shares its parts with
 * the sets that it was made from, and a run of numbers takes no room. So every event can have the
 * set of all that precede it, however many queues there are. Vector clocks would need an entry for
 * each command of a queue that is out of order. For one thread at a time. */
#pragma once

#include "base/util.h"

/* NULL is the empty set. */
struct command_set;

/* These replace a set by a larger one. Short of memory they are false, and it is too large. */
bool command_set_add(struct command_set **set, uint64_t number);
bool command_set_join(struct command_set **set, struct command_set *more);
void command_set_clear(struct command_set **set);

/* The lowest number from that one on which it lacks. */
uint64_t command_set_next_gap(const struct command_set *set, uint64_t from);

static inline bool command_set_has(const struct command_set *set, uint64_t number)
{
    return command_set_next_gap(set, number) != number;
}

/* Visits runs of numbers that the first has and the second lacks. */
void command_set_each_extra(const struct command_set *set, const struct command_set *other,
                            void (*visit)(uint64_t first, uint64_t end));
