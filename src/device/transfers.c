#include "device/transfers.h"

/* A view of the log for just this record needs no lock. */
void note_transfer(const struct settings *settings, const char *call, enum transfer_kind kind,
                   uint64_t bytes)
{
    if (!settings->notes_transfers)
        return;
    const struct machine *machine = &settings->machine;
    struct transfer_record transfer = {bytes, kind, machine->memory_bytes_per_cycle,
                                       machine->clock_mhz};
    struct launch_log log = {0};
    journal_launch(&settings->journal, &log,
                   &(struct launch_record){call, "", .stage = LAUNCH_IS_TRANSFER,
                                           .packet = reader_of(&transfer, sizeof transfer)});
    launch_log_close(&log);
}
