/* Counts a launch's problems, one for each place, and tells of those that no other has caused. */
#include "tools/check/kernel_state.h"

static bool same_line(const struct checks *tables, uint32_t a, uint32_t b)
{
    const struct lir_guest *left = &tables->sites.at[a].position,
                           *right = &tables->sites.at[b].position;
    return left->line == right->line && left->file == right->file;
}

static bool same_place(const struct checks *tables, const struct problem *a,
                       const struct problem *b)
{
    return a->type == b->type && a->variable == b->variable &&
           a->image[IMAGE_HANDLE] == b->image[IMAGE_HANDLE] &&
           same_line(tables, a->site, b->site) && same_line(tables, a->other_site, b->other_site);
}

static bool is_undefined(const struct problem *problem)
{
    return problem->type >= BUG_UNDEFINED_BRANCH && problem->type <= BUG_UNDEFINED_COPY;
}

/* The lowest group gives the example, whichever thread has run it. */
static void add(struct crew *crew, const struct problem *problem)
{
    EACH (known, crew->problems)
        if (same_place(crew->check->tables, known, problem)) {
            uint64_t count = known->count + problem->count;
            if (problem->group < known->group)
                *known = *problem;
            known->count = count;
            return;
        }
    if (!ARRAY_PUSH(crew->problems, *problem))
        crew->check->is_out_of_memory = true;
}

static uint32_t loading_site(const struct kernel_check *check, uint32_t tag)
{
    return tag - TAG_LOADED < check->tables->sites.count ? tag - TAG_LOADED : 0;
}

void crew_note(struct crew *crew, struct problem problem)
{
    const struct kernel_check *check = crew->check;
    if (is_undefined(&problem)) {
        uint32_t site = loading_site(check, problem.origin);
        problem.variable = site ? check->loaded_from[site]
                           : problem.origin < check->tables->variables.count ? problem.origin
                                                                             : TAG_UNKNOWN;
    }
    problem.group = crew->group;
    problem.count = 1;
    add(crew, &problem);
}

/* A work-item that misses a barrier runs into the others' data, and one that wins a race reads what
 * is not there yet. */
static bool causes(const struct crew *crew, const struct problem *cause,
                   const struct problem *effect)
{
    const struct object *object = &crew->objects[effect->variable],
                        *contested = &crew->objects[cause->variable];
    if (cause->type == BUG_MISSED_MEETING || cause->type == BUG_UNEQUAL_ARGUMENTS)
        return (effect->type == BUG_RACE && effect->group == effect->other_group) ||
               (is_undefined(effect) && object->space <= LIR_LOCAL);
    return cause->type == BUG_RACE && is_undefined(effect) && object->space == contested->space &&
           (object == contested || (object->records && object->records == contested->records));
}

static struct location location_of(const struct checks *tables, struct lir_guest position)
{
    return (struct location){tables->strings.at + position.file, position.line, position.column};
}

static struct actor actor_of(const struct kernel_check *check, enum deed deed, uint32_t site,
                             uint64_t group, uint32_t item)
{
    const struct launch *launch = check->setup.launch;
    const struct grid *grid = &launch->grid;
    struct actor actor = {location_of(check->tables, check->tables->sites.at[site].position), deed,
                          item >= whole_group(check)};
    uint32_t local[3];
    coordinates(group, grid->groups, actor.group);
    coordinates((uint64_t)(item >> check->lane_bits) * launch->code->layout.lanes +
                    (item & low_bits(check->lane_bits)),
                grid->group_size, local);
    for (unsigned axis = 0; axis < 3; axis++)
        actor.work_item[axis] =
            grid->offset[axis] + actor.group[axis] * grid->group_size[axis] + local[axis];
    return actor;
}

static struct bug_object describe_variable(const struct crew *crew, uint32_t number)
{
    const struct checks *tables = crew->check->tables;
    const struct check_variable *variable = &tables->variables.at[number];
    const struct object *object = &crew->objects[number];
    bool is_constant =
        object->is_constant ||
        (variable->kind == VARIABLE_ARGUMENT &&
         crew->check->setup.kernel->arguments.at[variable->place].kind == ARGUMENT_CONSTANT);
    return (struct bug_object){is_constant ? "constant" : lir_space_names[variable->space],
                               tables->strings.at + variable->name,
                               object->start,
                               object->size,
                               variable->element_size,
                               {variable->rows[0], variable->rows[1]}};
}

static void add_origin(const struct kernel_check *check, const struct problem *problem,
                       struct bug *bug)
{
    const struct checks *tables = check->tables;
    uint32_t site =
        problem->type == BUG_RACE ? problem->origin : loading_site(check, problem->origin);
    bug->was_loaded = site != 0;
    if (site)
        bug->origin.location = location_of(tables, tables->sites.at[site].position);
    else if (is_undefined(problem) && problem->variable)
        bug->origin.location =
            location_of(tables, tables->variables.at[problem->variable].position);
}

static struct bug bug_of(const struct crew *crew, const struct problem *problem)
{
    const struct kernel_check *check = crew->check;
    const struct check_site *site = &check->tables->sites.at[problem->site];
    bool shares_warp = !((problem->item ^ problem->other_item) >> check->lane_bits);
    struct bug bug = {
        problem->type,
        check->setup.kernel->name,
        .count = problem->count,
        .actor = actor_of(check, problem->deed, problem->site, problem->group, problem->item),
        .address = problem->address,
        .size = problem->size,
        .alignment = site->alignment,
        .index = problem->index,
        .limit = problem->type == BUG_BAD_SUBSCRIPT ? site->count : problem->size,
        .relation = problem->group != problem->other_group ? OTHER_GROUP
                    : shares_warp                          ? SAME_WARP
                                                           : SAME_GROUP,
    };
    if (problem->variable)
        bug.object = describe_variable(crew, problem->variable);
    if (problem->image[IMAGE_HANDLE])
        bug.image = describe_image(check, problem->image);
    if (problem->other_site)
        bug.other = actor_of(check, problem->other_deed, problem->other_site, problem->other_group,
                             problem->other_item);
    add_origin(check, problem, &bug);
    return bug;
}

static int in_source_order(const void *a, const void *b, void *tables)
{
    const struct problem *left = a, *right = b;
    const struct check_site *sites = ((const struct checks *)tables)->sites.at;
    const uint32_t keys[][2] = {{sites[left->site].position.line, sites[right->site].position.line},
                                {left->site, right->site},
                                {left->other_site, right->other_site},
                                {left->variable, right->variable}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return (int)left->type - (int)right->type;
}

void report_problems(struct kernel_check *check, bug_function *report, void *context)
{
    struct crew *first = check->crews;
    while (first && !first->problems.count)
        first = first->next;
    if (!first)
        return;
    for (const struct crew *crew = first->next; crew; crew = crew->next)
        EACH (problem, crew->problems)
            add(first, problem);
    qsort_r(first->problems.at, first->problems.count, sizeof *first->problems.at, in_source_order,
            (void *)check->tables);
    EACH (problem, first->problems) {
        bool is_effect = false;
        EACH (cause, first->problems)
            is_effect |= causes(first, cause, problem);
        struct bug bug = bug_of(first, problem);
        if (!is_effect)
            report(context, &bug);
    }
}
