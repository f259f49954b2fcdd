/* A script's words, named objects and files. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "run_vulkan.h"

void fail(const char *what, const char *detail)
{
    fprintf(stderr, "run_vulkan: %s: %s\n", what, detail);
    exit(1);
}

void check(VkResult result, const char *call)
{
    if (result == VK_SUCCESS)
        return;
    char detail[32];
    snprintf(detail, sizeof detail, "VkResult %d", result);
    fail(call, detail);
}

bool has_word(Case *c)
{
    return c->rest && c->rest[strspn(c->rest, " ")];
}

const char *next_word(Case *c)
{
    if (!has_word(c))
        fail(c->folder, "a line of the script is too short");
    char *word = c->rest + strspn(c->rest, " ");
    c->rest = word + strcspn(word, " ");
    if (*c->rest)
        *c->rest++ = 0;
    return word;
}

uint32_t next_number(Case *c)
{
    const char *word = next_word(c);
    char *end;
    long long number = strtoll(word, &end, 0);
    if (*end)
        fail("not a number", word);
    return (uint32_t)number;
}

Object *find_object(Case *c, const char *name)
{
    for (size_t i = 0; i < c->object_count; i++)
        if (!strcmp(c->objects[i].name, name))
            return &c->objects[i];
    fail("unknown name", name);
}

Object *next_object(Case *c)
{
    return find_object(c, next_word(c));
}

Object *new_object(Case *c, const char *name)
{
    if (c->object_count == MAX_OBJECTS)
        fail(c->folder, "too many objects");
    Object *object = &c->objects[c->object_count++];
    snprintf(object->name, sizeof object->name, "%s", name);
    return object;
}

void skip(Case *c, const char *lacking)
{
    snprintf(c->lacks, sizeof c->lacks, "%s", lacking);
}

static FILE *open_file(const char *folder, const char *name, const char *mode)
{
    char path[FILENAME_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, mode);
    if (!file)
        fail(path, strerror(errno));
    return file;
}

void *read_file(const char *folder, const char *name, size_t *size)
{
    FILE *file = open_file(folder, name, "rb");
    long length = fseek(file, 0, SEEK_END) ? -1 : ftell(file);
    if (length < 0 || fseek(file, 0, SEEK_SET))
        fail(name, strerror(errno));
    *size = (size_t)length;
    void *bytes = calloc(*size + 1, 1);
    if (!bytes || fread(bytes, 1, *size, file) != *size)
        fail(name, "cannot be read");
    fclose(file);
    return bytes;
}

void write_file(const char *folder, const char *name, const void *bytes, size_t size)
{
    FILE *file = open_file(folder, name, "wb");
    if (fwrite(bytes, 1, size, file) != size || fclose(file))
        fail(name, strerror(errno));
}
