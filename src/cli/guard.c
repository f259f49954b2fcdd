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

/* Who may not drop a capability for good must be kept from gaining it, as through sudo. */
static bool renounce(unsigned capability, bool is_harmless)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
    if (syscall(SYS_capget, &header, sets) != 0)
        return false;
    sets->effective &= ~CAP_TO_MASK(capability);
    sets->permitted &= ~CAP_TO_MASK(capability);
    sets->inheritable &= ~CAP_TO_MASK(capability);
    return syscall(SYS_capset, &header, sets) == 0 &&
           (prctl(PR_CAPBSET_READ, capability) == 0 || prctl(PR_CAPBSET_DROP, capability) == 0 ||
            is_harmless || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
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

/* A node has other names. Older programs make their own, or find one beside them from an earlier
 * run, so nodes work only in /dev, and no more can be made. Nor can root lift the covers, or look
 * around them through another process's /proc/PID/root. */
static bool close_other_ways(void)
{
    struct mount_attr without_nodes = {.attr_set = MOUNT_ATTR_NODEV};
    int nodes = open_tree(AT_FDCWD, "/dev", OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE);
    bool is_closed =
        nodes >= 0 &&
        mount_setattr(AT_FDCWD, "/", AT_RECURSIVE, &without_nodes, sizeof without_nodes) == 0 &&
        move_mount(nodes, "", AT_FDCWD, "/dev", MOVE_MOUNT_F_EMPTY_PATH) == 0;
    file_close_quietly(nodes);
    /* Linux has those calls from 5.12 on. */
    return (is_closed || errno == ENOSYS) && renounce(CAP_MKNOD, false) &&
           renounce(CAP_SYS_PTRACE, false) && renounce(CAP_SYS_ADMIN, false);
}

bool guard_real_nodes(const char *folder, struct diag *diag)
{
    bool is_first = true;
    /* Linux opens physical memory, by whatever name, only with this capability. */
    if (!renounce(CAP_SYS_RAWIO, geteuid() != 0 && access(MEMORY_NODE, F_OK) != 0))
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
    return is_first || close_other_ways() ||
           FAIL(diag, "cannot keep the command from other names of this computer's nodes: %m");
}
