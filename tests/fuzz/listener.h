/* Takes the journal's place for a harness that launches code. */
#pragma once

#include "report/journal.h"
#include "report/json.h"

#include <assert.h>

static void take_finding(void *context, const json_t *finding)
{
    (void)context;
    assert(json_text_at(finding, "message")[0]);
}

static void take_launch(void *context, const struct launch_record *launch)
{
    (void)context;
    assert(launch->kernel[0]);
}

static const struct journal_listener fuzz_listener = {take_launch, take_finding};
