#include "sysroot/links.h"

#include "base/file.h"

#include <errno.h>
#include <fts.h>
#include <unistd.h>

static bool make_relative(const FTSENT *link)
{
    struct path target = {""};
    if (readlink(link->fts_path, target.text, sizeof target.text - 1) < 0 || target.text[0] != '/')
        return target.text[0] != '\0';
    struct path relative = path_format("%s", target.text + 1);
    for (int level = 1; level < link->fts_level; level++)
        relative = path_format("../%s", relative.text);
    return unlink(link->fts_path) == 0 && symlink(relative.text, link->fts_path) == 0;
}

static bool add_link(const char *folder, const char *name, const char *target)
{
    return symlink(target, path_format("%s/%s", folder, name).text) == 0 || errno == EEXIST;
}

/* Each BLAS and LAPACK has a folder of its own below the libraries, as an alternative. */
static bool choose_alternative(const FTSENT *file)
{
    enum { ALTERNATIVE_LEVEL = 5 };
    if (file->fts_level != ALTERNATIVE_LEVEL ||
        !(same_text(file->fts_name, "libblas.so.3") || same_text(file->fts_name, "liblapack.so.3")))
        return true;
    return add_link(path_folder(path_folder(file->fts_path).text).text, file->fts_name,
                    path_format("%s/%s", file->fts_parent->fts_name, file->fts_name).text);
}

bool links_mend(const char *root, struct diag *diag)
{
    FTS *walk = fts_open((char *[]){(char *)root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    bool is_fine = walk && add_link(root, "lib", "usr/lib") && add_link(root, "bin", "usr/bin") &&
                   add_link(root, "sbin", "usr/sbin");
    for (const FTSENT *file; is_fine && (file = fts_read(walk));)
        is_fine = (file->fts_info != FTS_SL || make_relative(file)) && choose_alternative(file);
    if (!is_fine)
        diag_set(diag, "cannot make the links in %s: %m", root);
    if (walk)
        fts_close(walk);
    return is_fine;
}
