#include "tools/check/bug_list.h"

/* Code that has gone astray would have a bug at every instruction. */
enum { MOST_BUGS = 1000 };

void bug_list_add(struct bug_list *list, const struct bug *bug)
{
    EACH (known, list->bugs)
        if (known->type == bug->type && known->actor.site.pc == bug->actor.site.pc &&
            known->other.site.pc == bug->other.site.pc) {
            known->count++;
            return;
        }
    if (list->bugs.count < MOST_BUGS && ARRAY_PUSH(list->bugs, *bug))
        list->bugs.at[list->bugs.count - 1].count = 1;
}

/* The winner of a race reads what is not there. */
static bool causes(const struct bug *cause, const struct bug *effect)
{
    uint32_t load = effect->origin.site.pc;
    return cause->type == BUG_RACE && effect->was_loaded &&
           (cause->actor.site.pc == load || cause->other.site.pc == load);
}

void bug_list_report(struct bug_list *list, bool has_failed, bug_function *report, void *context)
{
    EACH (bug, list->bugs) {
        bool is_effect = false;
        EACH (cause, list->bugs)
            is_effect |= causes(cause, bug);
        if (!is_effect)
            report(context, bug);
    }
    if (has_failed)
        report(context, &(struct bug){BUG_UNCHECKED, .count = 1});
    ARRAY_FREE(list->bugs);
}
