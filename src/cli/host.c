#include "cli/host.h"

#include "cli/board.h"
#include "cli/cli.h"
#include "cli/emulator.h"
#include "cli/environment.h"
#include "cli/guard.h"

#include <unistd.h>

static bool write_text(const char *folder, const char *name, struct bytes *text)
{
    bool written = !text->failed &&
                   file_replace(path_format("%s/%s", folder, name).text, text->data, text->size);
    bytes_free(text);
    return written;
}

static bool is_machine_named(void)
{
    const char *name = getenv(MACHINE_VARIABLE);
    return name && name[0];
}

/* A value with a comma cannot be passed on so. Then the keys stay with the default machine. */
bool host_pass_keys(const struct arguments *arguments)
{
    const char *earlier = getenv(SET_VARIABLE);
    struct bytes list = {0};
    bool has_comma = false;
    bytes_append_text(&list, earlier ? earlier : "");
    EACH (key, arguments->keys) {
        bytes_printf(&list, "%s%s", list.size && !ends_with(list.data, ",") ? "," : "", *key);
        has_comma |= strchr(*key, ',') != NULL;
    }
    bool is_set =
        !list.failed && (!list.size || setenv(SET_VARIABLE, list.data, true) == 0) &&
        (!has_comma || is_machine_named() || setenv(MACHINE_VARIABLE, DEFAULT_MACHINE, true) == 0);
    bytes_free(&list);
    return is_set || FAIL_NO_MEMORY(arguments->diag);
}

/* Where none is named, each API applies the keys to its own default. One that is goes as a file of
 * its own, which stays right if the command changes folder. */
static bool pass_machine(const struct settings *settings)
{
    const char *folder = settings->journal.folder.text;
    if (!is_machine_named() && !settings->machine.isa->host_library)
        return true;
    struct bytes machine = {0};
    machine_print(&settings->machine, &machine);
    return write_text(folder, "machine.ini", &machine) &&
           setenv(MACHINE_VARIABLE, path_format("%s/machine.ini", folder).text, true) == 0 &&
           unsetenv(SET_VARIABLE) == 0;
}

/* Makes heddle the command's only OpenCL platform. */
static bool prepare_environment(const struct settings *settings, const char *library)
{
    const char *folder = settings->journal.folder.text;
    struct bytes icd = {0};
    bytes_printf(&icd, "%s\n", library);
    return write_text(folder, "heddle.icd", &icd) && pass_machine(settings) &&
           setenv("OCL_ICD_VENDORS", folder, true) == 0 && unsetenv("OCL_ICD_FILENAMES") == 0 &&
           /* DPC++ lists only Intel's devices, unless it is given this. */
           setenv("SYCL_DEVICE_ALLOWLIST", "BackendName:opencl", true) == 0 &&
           setenv(JOURNAL_VARIABLE, folder, true) == 0;
}

/* The loader's lists cannot quote a name, so an installation with their separators in its own is
 * reached through a link. */
static struct path find_libraries(const struct settings *settings)
{
    struct path folder = path_installed("lib");
    struct path link = path_format("%s/lib", settings->journal.folder.text);
    return strpbrk(folder.text, ":;") && symlink(folder.text, link.text) == 0 ? link : folder;
}

static bool offer_own_api(const char *libraries, const struct isa *isa)
{
    return (!isa->host_library ||
            environment_prepend("LD_LIBRARY_PATH",
                                path_format("%s/%s", libraries, isa->host_library).text)) &&
           (!isa->host_variable || setenv(isa->host_variable, isa->host_value, true) == 0);
}

/* A program with AddressSanitizer would insist that its runtime comes first. */
static bool offer_nodes(const char *libraries, bool has_mailbox)
{
    struct path preload, folder = path_format("%s/node", libraries);
    return environment_name_preload(folder.text, PRELOAD_NAME, has_mailbox, &preload) &&
           environment_prepend("LD_PRELOAD", preload.text) &&
           setenv(NATIVE_PRELOAD_VARIABLE, preload.text, true) == 0 &&
           environment_prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
}

/* Programs read the model before they open a node. Those of 32 bits are mostly for the older Pis.
 */
static bool offer_board(const struct settings *settings)
{
    const struct board *board = settings->machine.isa->board;
    bool is_older = !is_machine_named() && emulator_kind(settings->sysroot.text) == PROGRAM_ARM32;
    const struct isa *older;
    for (size_t i = 0; !isa_has_mailbox(older = isa_at(i)); i++)
        continue;
    return !board || board_offer(board, is_older ? older->board : board, settings);
}

static bool offer_model_clock(const char *libraries)
{
    struct path preload;
    return environment_name_preload(libraries, "libheddle-clock.so", false, &preload) &&
           environment_prepend("LD_PRELOAD", preload.text);
}

int become_host(char **command, const struct settings *settings)
{
    struct path library = path_installed("lib/libheddle-opencl.so");
    if (access(library.text, R_OK) != 0)
        return complain("cannot read %s: %m; build or install heddle again", library.text);
    bool has_mailbox = !is_machine_named() || isa_has_mailbox(settings->machine.isa);
    if (!offer_board(settings) || !prepare_environment(settings, library.text))
        return complain("cannot write to %s: %m", settings->journal.folder.text);
    if (settings->machine.isa->host_refusal)
        return complain("%s", settings->machine.isa->host_refusal);
    bool shares_clock = settings->shares_clock && settings->profiles;
    if (shares_clock && (settings->counts_only || settings->sysroot.text[0]))
        return complain("--model-clock does not go with --counters-only or --sysroot");
    struct path libraries = find_libraries(settings);
    if ((shares_clock && !offer_model_clock(libraries.text)) ||
        !offer_nodes(libraries.text, has_mailbox) ||
        !offer_own_api(libraries.text, settings->machine.isa))
        return complain("out of memory");
    struct diag diag;
    if (guard_real_nodes(settings->journal.folder.text, &diag) &&
        (!settings->sysroot.text[0] ||
         emulator_offer(settings, libraries.text, has_mailbox, &diag)))
        emulator_exec(command, settings, &diag);
    return complain("%s", diag.message);
}
