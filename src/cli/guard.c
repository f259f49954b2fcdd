#include "cli/guard.h"

#include "api/node/peripherals.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

static const char *const NODES[] = {MEMORY_NODE, MAILBOX_NODE, VCSM_NODE, UNSERVED_NODES};

/* Linux opens physical memory, by whatever name, only with this capability. Who may not drop it for
 * good must be kept from gaining it, as through sudo. */
static bool renounce_raw_access(void)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
    if (syscall(SYS_capget, &header, sets) != 0)
        return false;
    sets->effective &= ~CAP_TO_MASK(CAP_SYS_RAWIO);
    sets->permitted &= ~CAP_TO_MASK(CAP_SYS_RAWIO);
    sets->inheritable &= ~CAP_TO_MASK(CAP_SYS_RAWIO);
    bool is_harmless = geteuid() != 0 && access(MEMORY_NODE, F_OK) != 0;
    return syscall(SYS_capset, &header, sets) == 0 &&
           (prctl(PR_CAPBSET_READ, CAP_SYS_RAWIO) == 0 ||
            prctl(PR_CAPBSET_DROP, CAP_SYS_RAWIO) == 0 || is_harmless ||
            prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
}

/* Whether it is there, and needs no such capability. */
static bool needs_cover(const char *node)
{
    struct stat status;
    return stat(node, &status) == 0 && !S_ISSOCK(status.st_mode) &&
           !(S_ISCHR(status.st_mode) && status.st_rdev == makedev(1, 1));
}

static bool write_setting(const char *name, const char *text)
{
    int file = open(path_format("/proc/self/%s", name).text, O_WRONLY | O_CLOEXEC);
    bool is_written = file >= 0 && write(file, text, strlen(text)) > 0;
    file_close_quietly(file);
    return is_written;
}

static bool take_own_mounts(void)
{
    struct path user = path_format("%u %u 1", geteuid(), geteuid()),
                group = path_format("%u %u 1", getegid(), getegid());
    return (unshare(CLONE_NEWNS) == 0 ||
            (unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 && write_setting("setgroups", "deny") &&
             write_setting("uid_map", user.text) && write_setting("gid_map", group.text))) &&
           mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0;
}

/* Nobody can open the name of a socket, not even root. */
static bool cover(const char *node, const char *folder, bool is_first)
{
    struct path socket = path_format("%s/no-node", folder);
    return (!is_first || (take_own_mounts() && mknod(socket.text, S_IFSOCK, 0) == 0)) &&
           mount(socket.text, node, NULL, MS_BIND, NULL) == 0;
}

bool guard_real_nodes(const char *folder, struct diag *diag)
{
    bool is_first = true;
    if (!renounce_raw_access())
        return FAIL(diag, "cannot keep the command from this computer's " MEMORY_NODE ": %m");
    for (size_t i = 0; i < COUNT_OF(NODES); i++) {
        if (!needs_cover(NODES[i]))
            continue;
        if (!cover(NODES[i], folder, is_first))
            return FAIL(
                diag,
                "cannot hide this computer's %s from the command, which could reach it: %m; "
                "run heddle as root, or allow user namespaces",
                NODES[i]);
        is_first = false;
    }
    return true;
}
