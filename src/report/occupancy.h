/* How a demand fits a machine, as the JSON of docs/analyze.md. */
#pragma once

#include "machine/occupancy.h"
#include "report/json.h"

/* Adds the fields that `analyze` and `profile` share. */
void occupancy_add_to(json_t *object, const struct machine *machine, struct demand demand);

/* For the `limiter` among them. */
const char *limiter_in_words(const char *limiter);

/* With those, the spills and the next threshold. */
json_t *occupancy_to_json(const struct machine *machine, struct demand demand);

/* A launch of so many work-items, dealt to the cores. The demand must have a group size. */
json_t *distribution_to_json(const struct machine *machine, struct demand demand, uint64_t items);

json_t *machine_to_json(const struct machine *machine);
