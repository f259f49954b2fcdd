#include "cli/sweep/inputs.h"

#include "api/sim/scanner.h"
#include "base/input.h"
#include "base/text.h"
#include "cli/output.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* What a host program may load by a name that it puts together, and other code. */
static const char *const KERNEL_ENDINGS[] = {".cl", ".spv", ".vxbin", ".elf", NULL};
static const char *const SOURCE_ENDINGS[] = {".sim", ".h",   ".hpp", ".py",
                                             ".sh",  ".ini", ".s",   NULL};
/* Lists of folders in which programs look for code. */
static const char *const SEARCH_VARIABLES[] = {"LD_LIBRARY_PATH", "PYTHONPATH"};
static const char *const FILE_VARIABLES[] = {PLUGINS_VARIABLE, "LD_PRELOAD"};

#define SEPARATORS " \t\n\"'`=,:;<>|&()[]{}"

struct search {
    const struct request *request;
    struct inputs inputs;
    json_t *seen;    /* its keys are the inputs' real paths */
    json_t *folders; /* its keys are where a name may lie, besides the folder of who has it */
};

static bool has_any_ending(const char *name, const char *const *endings)
{
    while (*endings && !text_has_ending(name, *endings))
        endings++;
    return *endings;
}

static bool is_program(const char *path)
{
    char head[5] = {0};
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool is_read = descriptor >= 0 && read(descriptor, head, sizeof head - 1) > 0;
    close(descriptor);
    return is_read && (same_text(head, "\177ELF") || starts_with(head, "#!"));
}

/* What the sweep itself writes, and what the kernel makes up. */
static bool is_no_input(const struct search *search, const char *path)
{
    const char *const outputs[] = {search->request->csv, search->request->html, "/proc/self/fd/1",
                                   "/proc/self/fd/2"};
    struct diag unused;
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        if (!output_spares(path, outputs[i], &unused))
            return true;
    return starts_with(path, "/proc/") || starts_with(path, "/sys/");
}

static void add_input(struct search *search, const char *path, struct input input)
{
    if (json_object_get(search->seen, path) || is_no_input(search, path))
        return;
    input.path = strdup(path);
    if (json_object_set_new_nocheck(search->seen, path, json_true()) != 0 || !input.path ||
        !ARRAY_PUSH(search->inputs.files, input)) {
        free(input.path);
        search->inputs.failed = true;
    }
}

/* Only if it is a plain file. */
static bool add_file(struct search *search, const char *name, struct input input)
{
    struct stat status;
    struct path folder;
    if (stat(name, &status) != 0 || !S_ISREG(status.st_mode) ||
        !realpath(path_folder(name).text, folder.text))
        return false;
    input.is_code = input.is_code || has_any_ending(name, KERNEL_ENDINGS) ||
                    has_any_ending(name, SOURCE_ENDINGS) || is_program(name);
    add_input(search, path_format("%s/%s", folder.text[1] ? folder.text : "", basename(name)).text,
              input);
    return true;
}

static void add_folder(struct search *search, const char *name)
{
    struct path real;
    if (realpath(name, real.text))
        search->inputs.failed |=
            json_object_set_new_nocheck(search->folders, real.text, json_true());
}

/* Those with one of the endings; or with NULL, all that are not hidden. */
static void add_files_in(struct search *search, const char *folder, const char *const *endings)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *file; (file = readdir(listing));)
        if (file->d_name[0] != '.' && (!endings || has_any_ending(file->d_name, endings)))
            add_file(search, path_format("%s/%s", folder, file->d_name).text,
                     (struct input){.follows = FOLLOW_INCLUDES});
    closedir(listing);
}

/* The working folder has too much else in it to count as an input. */
static void add_named_folder(struct search *search, const char *name)
{
    struct path real;
    add_folder(search, name);
    if (realpath(name, real.text) &&
        !same_text(path_format("%s/.", real.text).text, path_absolute(".").text))
        add_files_in(search, name, NULL);
}

/* It may come to be a file, or be a program that another one starts. */
static void add_absent(struct search *search, const char *name)
{
    struct path folder;
    if (!name[0] || name[0] == '-' || !realpath(path_folder(name).text, folder.text))
        return;
    add_input(search, path_format("%s/%s", folder.text, basename(name)).text, (struct input){0});
    if (search->request->command)
        add_file(search, path_find_program(name).text, (struct input){0});
}

/* A word of the command line, or a part of one. */
static void add_operand(struct search *search, const char *name)
{
    struct stat status;
    if (starts_with(name, "-I"))
        add_folder(search, name + strlen("-I"));
    else if (stat(name, &status) != 0)
        add_absent(search, name);
    else if (S_ISDIR(status.st_mode))
        add_named_folder(search, name);
    else if (add_file(search, name, (struct input){0}))
        add_folder(search, path_folder(name).text);
}

static void for_each_part(struct search *search, const char *text, const char *separators,
                          void (*add)(struct search *search, const char *part))
{
    for (size_t length; text && *text; text += length + (text[length] != '\0')) {
        length = strcspn(text, separators);
        if (length)
            add(search, path_format("%.*s", (int)length, text).text);
    }
}

/* It may be a name, an option with its value, or a line for a shell. */
static void add_word(struct search *search, const char *word)
{
    if (!strpbrk(word, SEPARATORS) || access(word, F_OK) == 0)
        add_operand(search, word);
    else if (strchr(word, '=') && access(strchr(word, '=') + 1, F_OK) == 0)
        add_operand(search, strchr(word, '=') + 1);
    else
        for_each_part(search, word, SEPARATORS, add_operand);
}

/* Adds the file of that name in every folder that has one, since any may be the one that is read.
 */
static void add_mention(struct search *search, const char *folder, const char *name,
                        struct input input)
{
    if (name[0] == '/') {
        add_file(search, name, input);
        return;
    }
    if (!json_object_get(search->folders, folder))
        add_file(search, path_format("%s/%s", folder, name).text, input);
    EACH_MEMBER (other, unused, search->folders)
        add_file(search, path_format("%s/%s", other, name).text, input);
}

static bool has_extension(const char *name)
{
    enum { LONGEST_EXTENSION = 6 };
    const char *dot = strrchr(name, '.');
    return dot && dot > name &&
           ((isalpha((unsigned char)dot[1]) && strlen(dot + 1) <= LONGEST_EXTENSION) ||
            strstr(name, ".so."));
}

/* The strings of a program: its libraries, and the files whose names it has built in. */
static void follow_binary(struct search *search, const char *folder, const struct bytes *content)
{
    enum { SHORTEST = 4 };
    const char *start = content->data;
    for (const char *at = start; at <= content->data + content->size; at++) {
        if (isalnum((unsigned char)*at) || (*at && strchr("._-+/", *at)))
            continue;
        if (!*at && at - start >= SHORTEST && has_extension(start))
            add_mention(search, folder, start, (struct input){0});
        start = at + 1;
    }
}

/* Python's `a.b` is a/b.py or a/b/__init__.py. */
static void follow_module(struct search *search, const char *folder, const char *module)
{
    struct path copy = path_format("%s", module + strspn(module, "."));
    char *name = copy.text;
    for (char *dot = name; (dot = strchr(dot, '.'));)
        *dot = '/';
    add_mention(search, folder, path_format("%s.py", name).text, (struct input){0});
    add_mention(search, folder, path_format("%s/__init__.py", name).text, (struct input){0});
}

static void follow_line(struct search *search, const char *folder, char *line, struct input from)
{
    line += strspn(line, " \t");
    if (line[0] == '#' && strstr(line, "include") && strpbrk(line, "\"<")) {
        char *name = strpbrk(line, "\"<") + 1;
        add_mention(search, folder, strsep(&name, "\">"),
                    (struct input){.is_code = true, .follows = FOLLOW_INCLUDES});
        return;
    }
    bool imports = starts_with(line, "import ") || starts_with(line, "from ");
    for (char *word; from.follows == FOLLOW_ALL && (word = strsep(&line, SEPARATORS "\r"));) {
        if (imports && word[0])
            follow_module(search, folder, word);
        else if (has_extension(word) || (word[0] && strchr(word + 1, '/')))
            add_mention(search, folder, word, (struct input){0});
    }
}

/* Its first word names its source. */
static void follow_sim(struct search *search, const char *folder, const char *content)
{
    struct bytes text = {0};
    text_normalize(content, &text);
    struct scanner scanner = {.rest = bytes_text(&text), .line = 1};
    add_mention(search, folder, scanner_next_path(&scanner), (struct input){.is_code = true});
    search->inputs.failed |= text.failed;
    bytes_free(&text);
}

static void follow(struct search *search, struct input input)
{
    struct stat status;
    struct bytes content = {0};
    struct path folder = path_folder(input.path);
    bool is_read = input.is_code && stat(input.path, &status) == 0 &&
                   (status.st_size <= LARGEST_READ_INPUT || text_has_ending(input.path, ".sim")) &&
                   file_read(input.path, &content) && content.size;
    if (is_read && text_has_ending(input.path, ".sim"))
        follow_sim(search, folder.text, content.data);
    else if (is_read && strlen(content.data) == content.size)
        for (char *rest = content.data; rest;)
            follow_line(search, folder.text, strsep(&rest, "\r\n"), input);
    else if (is_read && input.follows == FOLLOW_ALL && search->request->command)
        follow_binary(search, folder.text, &content);
    bytes_free(&content);
}

static void add_command(struct search *search, char **command)
{
    struct path program = path_find_program(*command);
    if (add_file(search, program.text, (struct input){.is_code = true}) && strchr(*command, '/'))
        add_folder(search, path_folder(program.text).text);
    for (size_t i = 0; i < COUNT_OF(SEARCH_VARIABLES); i++)
        for_each_part(search, getenv(SEARCH_VARIABLES[i]), ":", add_folder);
    while (*++command) {
        add_word(search, *command);
        if (same_text(command[-1], "-m"))
            follow_module(search, ".", *command);
    }
}

struct inputs inputs_find(const struct request *request)
{
    struct search search = {request, .seen = json_object(), .folders = json_object()};
    add_folder(&search, ".");
    if (request->path)
        add_file(&search, request->path, (struct input){.is_code = true});
    else
        add_command(&search, request->command);
    EACH (word, request->passed)
        add_word(&search, *word);
    for (size_t i = 0; i < COUNT_OF(FILE_VARIABLES); i++)
        for_each_part(&search, getenv(FILE_VARIABLES[i]), ":", add_operand);
    uint32_t followed = 0;
    while (followed < search.inputs.files.count)
        follow(&search, search.inputs.files.at[followed++]);
    if (request->command)
        EACH_MEMBER (folder, unused, search.folders)
            add_files_in(&search, folder, KERNEL_ENDINGS);
    while (followed < search.inputs.files.count)
        follow(&search, search.inputs.files.at[followed++]);
    json_decref(search.seen);
    json_decref(search.folders);
    return search.inputs;
}

void inputs_free(struct inputs *inputs)
{
    EACH (input, inputs->files)
        free(input->path);
    ARRAY_FREE(inputs->files);
}
