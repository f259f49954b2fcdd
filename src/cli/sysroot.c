/* heddle sysroot. */
#include "sysroot/sysroot.h"
#include "cli/arguments.h"
#include "cli/cli.h"

#include <stdio.h>

#define USAGE "usage: heddle sysroot [--arch arm64|armhf] [--mirror URL] DIR [PACKAGE...]"

static const char HELP[] = USAGE
    "\n"
    "\n"
    "Makes or extends a folder of Debian 13's ARM packages, without root: Mesa's Vulkan, EGL and\n"
    "OpenCL drivers, what clang needs to build against them, and each PACKAGE.\n"
    "\n"
    "options:\n"
    "  --arch ARCH     arm64 (the default) or armhf\n"
    "  --mirror URL    a mirror of Debian's archive\n"
    "\n"
    "example:\n"
    "  heddle sysroot pi python3-numpy\n"
    "  clang --target=aarch64-linux-gnu --sysroot=pi -fuse-ld=lld host.c -lvulkan -o host\n"
    "  heddle check --machine videocore7 --sysroot pi -- ./host\n";

enum { ARCHITECTURE = OWN_OPTION, MIRROR };

static bool take(void *context, int id, const char *value, const struct arguments *arguments)
{
    struct sysroot_request *request = context;
    if (id == OPERAND && request->folder)
        return ARRAY_PUSH(request->packages, value) || FAIL_NO_MEMORY(arguments->diag);
    *(id == OPERAND  ? &request->folder
      : id == MIRROR ? &request->mirror
                     : &request->architecture) = value;
    return true;
}

int command_sysroot(char **argv)
{
    static const struct option OPTIONS[] = {{"arch", required_argument, NULL, ARCHITECTURE},
                                            {"mirror", required_argument, NULL, MIRROR},
                                            HELP_AND_END};
    struct sysroot_request request = {.mirror = "http://deb.debian.org/debian"};
    struct diag diag;
    struct arguments arguments = {OPTIONS, "", take, "heddle sysroot --help", &diag, HELP};
    bool is_made = arguments_read(&arguments, argv, &request) &&
                   ((request.folder && request.folder[0]) || FAIL(&diag, USAGE)) &&
                   sysroot_make(&request, &diag);
    ARRAY_FREE(request.packages);
    if (!is_made)
        return complain("%s", diag.message);
    printf("The sysroot is ready; give heddle `--sysroot %s`\n", request.folder);
    return EXIT_FINE;
}
