#include "cli/sweep/request.h"

#include "base/text.h"
#include "cli/arguments.h"
#include "cli/cli.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const char HELP[] =
    "heddle sweep profiles a program on every combination of some keys of the machine.\n"
    "\n"
    "usage: heddle sweep [options] --vary KEY=A,B,C... -- COMMAND...\n"
    "       heddle sweep [options] --vary KEY=A,B,C... FILE\n"
    "\n"
    "FILE is any that `heddle profile` takes. If a sweep is interrupted, the same command resumes "
    "it.\n"
    "\n"
    "options:\n"
    "  --vary KEY=A,B,C...  the values of a key, such as lanes; may be repeated for other keys\n"
    "  --csv FILE           write a row for each point\n"
    "  --html FILE          write a page with a plot for each key and a heat map for each pair\n"
    "  --threads N          points that run at once, each on one thread (default: all cores)\n"
    "  --slurm              run the points as a job array, through sbatch\n"
    "  --tasks N            the most tasks of that array (default: 32)\n"
    "  --state DIR          keep finished points there until the end (default: the working "
    "folder)\n"
    "  --restart            do not resume, but run every point again\n"
    "  --quiet              print no table and no progress\n"
    "  --machine NAME|FILE  the machine whose keys are varied\n"
    "  --set KEY=VALUE      override a key at every point\n"
    "The other options of `heddle profile` apply to every point too, but for those that write "
    "files.\n"
    "\n"
    "examples:\n"
    "  heddle sweep --vary cores=1,2,4 --vary lanes=8,16,32 kernel.sim\n"
    "  heddle sweep --vary warps=2,4,8 --vary cache_size=4K,16K --html page.html program.elf\n"
    "  heddle sweep --slurm --vary memory_latency=$(seq -s, 50 10 500) --csv all.csv -- ./host\n"
    "\n"
    "Exit status: 0 fine, 1 a point has failed, 2 bad usage or input, or points that did not "
    "run.\n";

/* Slurm's own default allows arrays of 1001 tasks. */
enum { MOST_POINTS = 100000, USUAL_TASKS = 32, MOST_TASKS = 1000 };

enum { VARY = OWN_OPTION, CSV, HTML, THREADS, SLURM, TASKS, TASK, STATE, RESTART, QUIET, REFUSED };

static const struct option OPTIONS[] = {
    {"vary", required_argument, NULL, VARY},
    {"csv", required_argument, NULL, CSV},
    {"html", required_argument, NULL, HTML},
    {"threads", required_argument, NULL, THREADS},
    {"slurm", no_argument, NULL, SLURM},
    {"tasks", required_argument, NULL, TASKS},
    {TASK_OPTION, required_argument, NULL, TASK},
    {"state", required_argument, NULL, STATE},
    {"restart", no_argument, NULL, RESTART},
    {"quiet", no_argument, NULL, QUIET},
    /* Those of `profile` with which all points would write to one place. */
    {"json", optional_argument, NULL, REFUSED},
    {"sarif", optional_argument, NULL, REFUSED},
    {"perfetto", optional_argument, NULL, REFUSED},
    {"capture", optional_argument, NULL, REFUSED},
    {"trace", optional_argument, NULL, REFUSED},
    HELP_AND_END,
};

/* Whether values fit together is for each point to find. */
static bool check_values(const struct sweep_key *key, struct diag *diag)
{
    struct machine scratch = {0};
    json_t *seen = json_object();
    bool are_fine = true;
    for (uint32_t i = 0; are_fine && i < key->values.count; i++) {
        const char *value = key->values.at[i];
        are_fine =
            machine_set(&scratch, path_format("%.99s=%.999s", key->name, value).text, diag) &&
            (!json_object_get(seen, value) || FAIL(diag, "'%s' is given twice", value));
        json_object_set_new_nocheck(seen, value, json_true());
    }
    json_decref(seen);
    return are_fine || FAIL_AT(diag, "--vary %s", key->name);
}

static bool take_key(struct sweep *sweep, const char *text, struct diag *diag)
{
    if (!strchr(text, '='))
        return FAIL(diag, "--vary %s: expected KEY=A,B,C, such as lanes=8,16,32", text);
    char *rest = strdup(text);
    if (!rest || !ARRAY_PUSH(sweep->keys, (struct sweep_key){rest})) {
        free(rest);
        return FAIL_NO_MEMORY(diag);
    }
    struct sweep_key *key = &sweep->keys.at[sweep->keys.count - 1];
    for (strsep(&rest, "="); rest;)
        if (!ARRAY_PUSH(key->values, strsep(&rest, ",")))
            return FAIL_NO_MEMORY(diag);
    EACH (other, sweep->keys)
        if (other != key && same_text(other->name, key->name))
            return FAIL(diag, "--vary %s: give all values of a key in one list", key->name);
    if ((uint64_t)sweep->point_count * key->values.count > MOST_POINTS)
        return FAIL(diag, "--vary %s: a sweep may have at most %d points", key->name, MOST_POINTS);
    sweep->point_count *= key->values.count;
    return check_values(key, diag);
}

static bool take_tasks(struct request *request, const char *value, struct diag *diag)
{
    uint64_t count;
    if (!text_to_count(value, &count) || count < 1 || count > MOST_TASKS)
        return FAIL(diag, "--tasks: expected a number from 1 to %d, not '%s'", MOST_TASKS, value);
    request->tasks = (unsigned)count;
    return true;
}

static bool take_threads(struct request *request, const char *value, struct diag *diag)
{
    struct settings settings = {0};
    if (!settings_apply(&settings, THREADS_VARIABLE, value, diag))
        return FAIL_AT(diag, "--threads");
    request->threads = settings.threads;
    return true;
}

static bool take(void *context, int id, const char *value, const struct arguments *arguments)
{
    struct request *request = context;
    switch (id) {
    case VARY: return take_key(&request->sweep, value, arguments->diag);
    case THREADS: return take_threads(request, value, arguments->diag);
    case TASKS: return take_tasks(request, value, arguments->diag);
    case CSV: request->csv = value; return true;
    case HTML: request->html = value; return true;
    case TASK: request->task = value; return true;
    case STATE: request->state_folder = value; return true;
    case SLURM: return request->uses_slurm = true;
    case RESTART: return request->restarts = true;
    case QUIET: return request->quiet = true;
    default:
        return FAIL(arguments->diag,
                    "--%s is for a single `heddle profile`; a sweep writes --csv and --html",
                    arguments->name);
    }
}

/* How many words from here on are one of our own options: 0, 1 or 2. A value that starts with `--`
 * has to follow a `=`, so no option of `profile` needs to be known. */
static unsigned own_words_at(char **word)
{
    for (const struct option *option = OPTIONS; option->name; option++) {
        if (starts_with(*word, path_format("--%s=", option->name).text))
            return 1;
        if (same_text(*word, path_format("--%s", option->name).text))
            return option->has_arg == required_argument && word[1] ? 2 : 1;
    }
    return same_text(*word, "-h");
}

static bool split_words(struct request *request, char **argv, word_list *own)
{
    bool has_room = ARRAY_PUSH(*own, *argv++);
    while (has_room && *argv && !same_text(*argv, "--")) {
        unsigned count = own_words_at(argv);
        if (!count)
            has_room = ARRAY_PUSH(request->passed, *argv++);
        while (has_room && count--)
            has_room = ARRAY_PUSH(*own, *argv++);
    }
    request->rest = argv;
    return has_room && ARRAY_PUSH(*own, NULL);
}

static bool read_own_words(struct request *request, char **argv, struct diag *diag)
{
    word_list own = {0};
    struct arguments arguments = {OPTIONS, "", take, "heddle sweep --help", diag, HELP};
    bool are_read = (split_words(request, argv, &own) || FAIL_NO_MEMORY(diag)) &&
                    arguments_read(&arguments, own.at, request);
    ARRAY_FREE(own);
    return are_read;
}

static bool add_word(word_list *words, const char *word)
{
    char *copy = strdup(word);
    if (copy && ARRAY_PUSH(*words, copy))
        return true;
    free(copy);
    return false;
}

/* Past the last point, it gives the words for the machine with no key varied. */
char **request_point_words(const struct request *request, uint32_t point)
{
    const struct sweep *sweep = &request->sweep;
    word_list words = {0};
    bool has_room = add_word(&words, "profile") && add_word(&words, "--quiet") &&
                    add_word(&words, "--threads=1");
    EACH (word, request->passed)
        has_room = has_room && ARRAY_PUSH(words, *word);
    has_room =
        has_room && add_word(&words, path_format("--json=/dev/fd/%d", REPORT_DESCRIPTOR).text);
    EACH (key, sweep->keys)
        if (has_room && point < sweep->point_count)
            has_room = add_word(
                &words, path_format("--set=%s=%s", key->name, sweep_value(sweep, key, point)).text);
    for (char **word = request->rest; *word; word++)
        has_room = has_room && ARRAY_PUSH(words, *word);
    optind = 1;
    return has_room && ARRAY_PUSH(words, NULL) ? words.at : NULL;
}

/* In memory that a child shares. The path points into our own arguments. */
struct trial {
    bool is_accepted;
    const char *path;
    struct machine machine;
    struct diag diag;
};

/* In a child, because `profile` changes the environment and loads plug-ins as it reads options. */
static void try_point(const struct request *request, uint32_t point, struct trial *trial)
{
    diag_set(&trial->diag, "cannot read the options in a child process");
    pid_t child = fork();
    if (child != 0) {
        TEMP_FAILURE_RETRY(child < 0 ? 0 : waitpid(child, NULL, 0));
        return;
    }
    struct options options = {0};
    char **words = request_point_words(request, point);
    trial->is_accepted = words && dup2(file_create_in_memory("report"), REPORT_DESCRIPTOR) >= 0 &&
                         setenv(PROFILE_VARIABLE, "1", true) == 0 &&
                         options_parse(&options, words, &trial->diag);
    trial->path = options.path;
    trial->machine = options.settings.machine;
    _exit(0);
}

/* `profile` knows only its own options, so it cannot guess at a misspelt one of ours. */
static void advise_on_unknown_option(const struct request *request, struct diag *diag)
{
    EACH (word, request->passed) {
        struct path name = path_format("%.*s", (int)strcspn(*word, "="), *word);
        if (!starts_with(diag->message, path_format("unknown option '%s'", name.text).text))
            continue;
        struct spelling spelling = {.word = name.text};
        for (const struct option *option = OPTIONS; option->name; option++)
            if (option->val != REFUSED)
                spelling_offer(&spelling, path_format("--%s", option->name).text);
        if (spelling.hint[0])
            diag_set(diag, "unknown option '%s'%s; see `heddle sweep --help`", name.text,
                     spelling.hint);
    }
}

/* The keys of --set may fit together only with varied ones, so some points are tried too. */
static bool ask_profile(struct request *request, struct diag *diag)
{
    enum { MOST_TRIALS = 8 };
    struct trial *trial =
        mmap(NULL, sizeof *trial, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (trial == MAP_FAILED)
        return FAIL_NO_MEMORY(diag);
    uint32_t count = request->sweep.point_count, trials = MIN(count, MOST_TRIALS);
    try_point(request, count, trial);
    *diag = trial->diag;
    for (uint32_t i = 0; i < trials && !trial->is_accepted; i++)
        try_point(request, i ? i * (count - 1) / (trials - 1) : 0, trial);
    bool is_accepted = trial->is_accepted;
    request->path = trial->path;
    request->command = trial->path ? NULL : request->rest + 1;
    request->machine = trial->machine;
    munmap(trial, sizeof *trial);
    if (!is_accepted)
        advise_on_unknown_option(request, diag);
    return is_accepted;
}

/* A command under --sysroot may be found there. */
static bool check_what_runs(const struct request *request, struct diag *diag)
{
    if (request->path)
        return access(request->path, R_OK) == 0 || FAIL(diag, "cannot read %s: %m", request->path);
    bool has_sysroot = getenv(SYSROOT_VARIABLE);
    EACH (word, request->passed)
        has_sysroot |= starts_with(*word, "--sysroot");
    return has_sysroot || access(path_find_program(*request->command).text, X_OK) == 0 ||
           FAIL(diag, "cannot run %s: %m", *request->command);
}

static bool choose_counts(struct request *request, struct diag *diag)
{
    if (request->tasks && !request->uses_slurm)
        return FAIL(diag,
                    "--tasks is for --slurm; --threads says how many points run here at once");
    request->tasks = MIN(request->tasks ? request->tasks : USUAL_TASKS, request->sweep.point_count);
    if (request->threads)
        return true;
    const char *given = getenv(THREADS_VARIABLE);
    if (given && given[0])
        return take_threads(request, given, diag);
    struct settings defaults;
    if (!settings_start(&defaults, DEFAULT_MACHINE, diag))
        return false;
    request->threads = defaults.threads;
    return true;
}

bool request_parse(struct request *request, char **argv, struct diag *diag)
{
    *request = (struct request){.sweep = {.words = argv, .point_count = 1}};
    struct sweep *sweep = &request->sweep;
    if (!read_own_words(request, argv, diag))
        return false;
    if (!ask_profile(request, diag) &&
        (sweep->keys.count || request->passed.count || *request->rest))
        return false;
    if (!sweep->keys.count)
        return FAIL(
            diag,
            "give a key and its values, as in --vary lanes=8,16,32; see `heddle sweep --help`");
    sweep->points = calloc(sweep->point_count, sizeof *sweep->points);
    return (sweep->points || FAIL_NO_MEMORY(diag)) && check_what_runs(request, diag) &&
           choose_counts(request, diag);
}

void request_free(struct request *request)
{
    sweep_free(&request->sweep);
    ARRAY_FREE(request->passed);
}
