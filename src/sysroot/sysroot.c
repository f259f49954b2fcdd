#include "sysroot/sysroot.h"

#include "base/child.h"
#include "base/file.h"
#include "sysroot/links.h"

#include <dirent.h>
#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SUITE "trixie"
#define KEYRING "/usr/share/keyrings/debian-archive-keyring.gpg"

static const char *const ARCHITECTURES[] = {"arm64", "armhf"};

/* Mesa's drivers with their loaders, and what clang needs to build against them. */
static const char *const DEFAULT_PACKAGES[] = {
    "mesa-vulkan-drivers", "libegl-mesa0", "mesa-opencl-icd", "libvulkan-dev",
    "libegl-dev",          "libgles-dev",  "libgbm-dev",      "libdrm-dev",
    "ocl-icd-opencl-dev",  "libc6-dev",    "libgcc-14-dev",   "libstdc++-14-dev"};

struct maker {
    const struct sysroot_request *request;
    const char *architecture;
    struct path root, state; /* the second is apt's own root */
    struct diag *diag;
};

static struct path state_for(const struct path *root, const char *architecture)
{
    return path_format("%s/.heddle/%s", root->text, architecture);
}

static struct path in_state(const struct maker *maker, const char *name)
{
    return path_format("%s/%s", maker->state.text, name);
}

static bool is_empty(const char *path)
{
    DIR *folder = opendir(path);
    unsigned entries = 0;
    while (folder && readdir(folder))
        entries++;
    if (folder)
        closedir(folder);
    return entries <= 2;
}

static bool choose_architecture(struct maker *maker)
{
    const char *asked = maker->request->architecture, *present = NULL;
    bool is_known = !asked;
    for (size_t i = 0; i < COUNT_OF(ARCHITECTURES); i++) {
        is_known |= asked && same_text(asked, ARCHITECTURES[i]);
        if (access(state_for(&maker->root, ARCHITECTURES[i]).text, F_OK) == 0)
            present = ARCHITECTURES[i];
    }
    maker->architecture = asked ? asked : present ? present : ARCHITECTURES[0];
    maker->state = state_for(&maker->root, maker->architecture);
    if (!is_known)
        return FAIL(maker->diag, "--arch: expected arm64 or armhf, not '%s'", asked);
    if (present && !same_text(present, maker->architecture))
        return FAIL(maker->diag, "%s is a sysroot for %s; name another folder for %s",
                    maker->request->folder, present, asked);
    return present || is_empty(maker->root.text) ||
           FAIL(maker->diag, "%s has files, and is no sysroot of heddle's; name a new folder",
                maker->request->folder);
}

static bool write_state(const struct maker *maker, const char *name, struct bytes *text)
{
    struct path path = in_state(maker, name);
    bool is_written = !text->failed && folder_create(path_folder(path.text).text) &&
                      file_replace(path.text, bytes_text(text), text->size);
    bytes_free(text);
    return is_written || FAIL(maker->diag, "cannot write %s: %m", path.text);
}

/* apt takes the packages that have been unpacked for installed. */
static bool write_status(const struct maker *maker)
{
    struct bytes status = {0};
    struct dirent **names = NULL;
    int count = scandir(in_state(maker, "unpacked").text, &names, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (names[i]->d_name[0] != '.' &&
            file_read(path_format("%s/unpacked/%s", maker->state.text, names[i]->d_name).text,
                      &status))
            bytes_append_text(&status, "Status: install ok installed\n\n");
        free(names[i]);
    }
    free((void *)names);
    return write_state(maker, "status", &status);
}

/* The host's own settings for apt stay out, since they are meant for its own packages. */
static bool configure_apt(const struct maker *maker)
{
    static const char *const FOLDERS[] = {"etc/apt/preferences.d", "etc/apt/apt.conf.d",
                                          "var/lib/apt/lists/partial",
                                          "var/cache/apt/archives/partial", "nothing/partial"};
    const char *state = maker->state.text, *mirror = maker->request->mirror;
    if (strpbrk(state, "\"\n") || strpbrk(mirror, " \n"))
        return FAIL(maker->diag,
                    "apt cannot take a folder with quotes or line ends in its name, or "
                    "a mirror with spaces");
    for (size_t i = 0; i < COUNT_OF(FOLDERS); i++)
        if (!folder_create(in_state(maker, FOLDERS[i]).text))
            return FAIL(maker->diag, "cannot write to %s: %m", maker->request->folder);
    struct bytes sources = {0}, config = {0};
    bytes_printf(&sources, "deb [signed-by=" KEYRING "] %s " SUITE " main\n", mirror);
    bytes_printf(&sources, "deb [signed-by=" KEYRING "] %s " SUITE "-backports main\n", mirror);
    if (!write_state(maker, "etc/apt/sources.list", &sources))
        return false;
    bytes_printf(&config,
                 "Dir \"%s\";\nDir::State::status \"%s/status\";\nAPT::Architecture \"%s\";\n"
                 "APT::Architectures { \"%s\"; };\nAPT::Install-Recommends \"false\";\n"
                 "APT::Sandbox::User \"root\";\nAcquire::Languages \"none\";\n"
                 "Acquire::Retries \"3\";\n",
                 state, state, maker->architecture, maker->architecture);
    return write_state(maker, "apt.conf", &config) &&
           (setenv("APT_CONFIG", in_state(maker, "apt.conf").text, true) == 0 ||
            FAIL_NO_MEMORY(maker->diag)) &&
           (access(in_state(maker, "status").text, F_OK) == 0 || write_status(maker));
}

/* Without `output`, the tool has our own streams, for its progress and its errors. */
static bool run_tool(const char **words, struct bytes *output, const char *task, struct diag *diag)
{
    struct path tool = path_find_program(words[0]);
    if (!strchr(tool.text, '/'))
        return FAIL(diag, "a sysroot needs %s; install the packages apt and dpkg", words[0]);
    const char *name = words[0];
    struct bytes errors = {0};
    int status = -1;
    pid_t pid;
    words[0] = tool.text;
    fflush(stdout);
    if (output)
        status = (int)child_run(
            &(struct child){words, &(struct bytes){0}, output, &errors, .may_be_silent = true});
    else if (posix_spawn(&pid, tool.text, NULL, NULL, (char *const *)words, environ) == 0)
        TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    words[0] = name;
    fputs(bytes_text(&errors), stderr);
    bytes_free(&errors);
    return !status || FAIL(diag, "%s could not %s; the same command goes on from here", name, task);
}

/* PowerVR's driver needs the Mesa of the backports, and its boards have 64 bits. */
static const char *target_release(const struct maker *maker)
{
    return same_text(maker->architecture, "arm64") ? "--target-release=" SUITE "-backports"
                                                   : "--target-release=" SUITE;
}

/* With `listing`, it only names the files that the request still needs, even those that it has. */
static bool ask_for_packages(const struct maker *maker, struct bytes *listing)
{
    struct path no_files = path_format("-oDir::Cache::archives=%s/nothing", maker->state.text);
    const char *fetch[] = {"apt-get", "install", target_release(maker), "--assume-yes",
                           "--download-only"},
               *list[] = {"-qq", "--print-uris", no_files.text};
    const struct sysroot_request *request = maker->request;
    size_t count =
        COUNT_OF(fetch) + COUNT_OF(list) + COUNT_OF(DEFAULT_PACKAGES) + request->packages.count;
    const char **words = calloc(count + 2, sizeof *words);
    if (!words)
        return FAIL_NO_MEMORY(maker->diag);
    const char **next = mempcpy((void *)words, (void *)fetch, sizeof fetch);
    next = mempcpy((void *)next, (void *)list, listing ? sizeof list : 0);
    *next++ = "--";
    next = mempcpy((void *)next, (void *)DEFAULT_PACKAGES, sizeof DEFAULT_PACKAGES);
    EACH (package, request->packages)
        *next++ = *package;
    bool is_done = run_tool(words, listing, "fetch the packages", maker->diag);
    free((void *)words);
    return is_done;
}

static bool unpack(const struct maker *maker, const char *name)
{
    struct path file = path_format("%s/var/cache/apt/archives/%s", maker->state.text, name),
                record = path_format("unpacked/%.*s", (int)strcspn(name, "_"), name);
    struct bytes control = {0};
    bool is_unpacked =
        run_tool((const char *[]){"dpkg-deb", "--extract", file.text, maker->root.text, NULL}, NULL,
                 "unpack a package", maker->diag) &&
        run_tool((const char *[]){"dpkg-deb", "--field", file.text, NULL}, &control,
                 "read a package", maker->diag) &&
        write_state(maker, record.text, &control);
    bytes_free(&control);
    return is_unpacked;
}

/* A line of the listing has an address in quotes, and then the file's name. */
static bool unpack_all(const struct maker *maker, const char *listing)
{
    unsigned count = 0, done = 0;
    for (const char *line = listing; (line = strstr(line, "' ")); line++)
        count++;
    bool is_terminal = isatty(STDOUT_FILENO);
    printf("Unpacking %u packages\n", count);
    for (const char *line = listing; (line = strstr(line, "' ")); line++) {
        if (!unpack(maker, path_format("%.*s", (int)strcspn(line + 2, " "), line + 2).text))
            return false;
        if (is_terminal)
            printf("%u of %u\r", ++done, count);
    }
    return true;
}

static bool update(const struct maker *maker)
{
    if (access(KEYRING, R_OK) != 0)
        return FAIL(maker->diag, "Debian's keys are needed to check the packages; install the "
                                 "package debian-archive-keyring");
    return run_tool((const char *[]){"apt-get", "update", "--error-on=any", NULL}, NULL,
                    "fetch and verify the lists of packages", maker->diag);
}

/* The status comes last, so that apt never sees a package without those that it needs. */
bool sysroot_make(const struct sysroot_request *request, struct diag *diag)
{
    struct maker maker = {request, .diag = diag};
    if (!realpath(request->folder, maker.root.text))
        maker.root = path_absolute(request->folder);
    if (!choose_architecture(&maker))
        return false;
    if (mkdir(maker.root.text, ACCESSPERMS) != 0 && errno != EEXIST)
        return FAIL(diag, "cannot create %s: %m", request->folder);
    struct bytes listing = {0};
    bool is_made = configure_apt(&maker) && update(&maker) && ask_for_packages(&maker, NULL) &&
                   ask_for_packages(&maker, &listing) && unpack_all(&maker, bytes_text(&listing)) &&
                   links_mend(maker.root.text, diag) && write_status(&maker) &&
                   run_tool((const char *[]){"apt-get", "clean", NULL}, NULL, "clean up", diag);
    bytes_free(&listing);
    return is_made;
}
