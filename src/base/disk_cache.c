/* An entry is a file named for the digest of its key. It holds the value and then a checksum. */
#include "base/disk_cache.h"

#include "base/array.h"
#include "base/digest.h"
#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENTRY_SUFFIX ".build"
enum { CACHE_BYTES = 256 << 20, PUTS_PER_TRIM = 64 };

bool cache_key_add_tool(struct bytes *key, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    bytes_append(key, &status.st_size, sizeof status.st_size);
    bytes_append(key, &status.st_mtim, sizeof status.st_mtim);
    return true;
}

static struct path entry_path(const char *folder, struct digest name)
{
    return path_format("%s/%016" PRIx64 "%016" PRIx64 ENTRY_SUFFIX, folder, name.high, name.low);
}

/* Fits no other value, and no other name. */
static struct digest checksum_of(struct digest name, const struct bytes *value)
{
    struct digest both[] = {name, digest_of(value->data, value->size)};
    return digest_of(both, sizeof both);
}

/* Entries can hold code for the host, so one that another user could have written is none. */
static bool read_own_file(const char *path, struct bytes *content)
{
    int descriptor = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    struct stat status;
    bool was_read = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
                    status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH)) &&
                    status.st_size <= CACHE_BYTES && file_read_descriptor(descriptor, content);
    close(descriptor);
    return was_read;
}

bool disk_cache_get(const char *folder, const struct bytes *key, struct bytes *value)
{
    struct digest name = digest_of(key->data, key->size), stored;
    struct path path = entry_path(folder, name);
    if (folder[0] && !key->failed && read_own_file(path.text, value) &&
        value->size >= sizeof stored) {
        value->size -= sizeof stored;
        memcpy(&stored, value->data + value->size, sizeof stored);
        value->data[value->size] = '\0';
        if (same_digest(stored, checksum_of(name, value))) {
            utimensat(AT_FDCWD, path.text, NULL, 0);
            return true;
        }
    }
    bytes_free(value);
    return false;
}

struct entry {
    char name[NAME_MAX + 1];
    time_t used;
    off_t size;
};

static int newest_first(const void *a, const void *b)
{
    time_t left = ((const struct entry *)a)->used, right = ((const struct entry *)b)->used;
    return (left < right) - (left > right);
}

/* Removes the entries, and drafts of entries, that were used longest ago. */
static void trim(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    int descriptor = dirfd(listing);
    ARRAY(struct entry) entries = {0};
    for (const struct dirent *file; descriptor >= 0 && (file = readdir(listing));) {
        struct stat status;
        if (!strstr(file->d_name, ENTRY_SUFFIX) ||
            strspn(file->d_name, "0123456789abcdef") != 2 * sizeof(struct digest) ||
            fstatat(descriptor, file->d_name, &status, 0) != 0)
            continue;
        struct entry entry = {.used = status.st_mtime, .size = status.st_size};
        memcpy(entry.name, file->d_name, strlen(file->d_name));
        (void)ARRAY_PUSH(entries, entry);
    }
    if (entries.count)
        qsort(entries.at, entries.count, sizeof *entries.at, newest_first);
    off_t total = 0;
    EACH (entry, entries) {
        total += entry->size;
        if (total > CACHE_BYTES)
            unlinkat(descriptor, entry->name, 0);
    }
    ARRAY_FREE(entries);
    closedir(listing);
}

void disk_cache_put(const char *folder, const struct bytes *key, const struct bytes *value)
{
    if (!folder[0] || key->failed || value->failed || !folder_create(folder))
        return;
    struct digest name = digest_of(key->data, key->size), checksum = checksum_of(name, value);
    struct bytes file = {0};
    bytes_append(&file, value->data, value->size);
    bytes_append(&file, &checksum, sizeof checksum);
    if (!file.failed)
        file_replace_privately(entry_path(folder, name).text, file.data, file.size);
    bytes_free(&file);
    if (name.low % PUTS_PER_TRIM == 0)
        trim(folder);
}
