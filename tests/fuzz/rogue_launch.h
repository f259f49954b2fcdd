/* Runs a dispatch of Rogue code for a few rounds, under the tool that a harness has chosen. */
#pragma once

#include "device/launcher.h"
#include "fuzz.h"
#include "listener.h"
#include "target/rogue/rogue.h"

static void open_launcher(struct launcher *launcher, struct settings *settings, unsigned choice,
                          struct memory *memory)
{
    static struct machine machine;
    struct diag diag;
    bool is_loaded = machine.cores || machine_load(&machine, "rogue-bxs-4-64", &diag);
    *settings = (struct settings){machine,
                                  .threads = 1,
                                  .engine = ENGINE_INTERPRETER,
                                  .checks = choice % 3 == 1,
                                  .journal.listener = fuzz_listener,
                                  .profiles = choice % 3 == 2};
    bool is_open =
        is_loaded && launcher_open(launcher, settings,
                                   (struct gpu_setup){.isa = machine.isa, .memory = memory}, &diag);
    assert(is_open);
}

static void run_briefly(struct launcher *launcher, struct settings *settings,
                        const struct usc_dispatch *dispatch)
{
    enum { ROUNDS = 3 };
    struct job job = rogue_job(dispatch);
    launcher_start(launcher, &job);
    assert(launcher->state == RUN_PAUSED || launcher->gpu->refusal.message[0]);
    for (unsigned round = 0; round <= ROUNDS; round++) {
        settings->timeout = round == ROUNDS;
        launcher_run(launcher, 0);
    }
    assert(launcher->state != RUN_PAUSED);
}
