#include "target/calibrate/board_output.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file_draft.h"
#include "base/text.h"
#include "target/machine.h"

static bool has_contents(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && (status.st_size > 0 || !S_ISREG(status.st_mode));
}

bool board_output_begin(const char *path, const char *base, struct board *board,
                        struct rtfit_error *error)
{
    char copy[PATH_MAX];

    *board = (struct board){.cpu.writes_per_read_ppm = WHOLE_PPM};
    text_copy(copy, sizeof(copy), path);
    if (access(dirname(copy), W_OK | X_OK) != 0)
        return FAIL_ERRNO(error, "cannot write %s", path);
    /* With the folder, so that it is not taken for a shipped name. */
    snprintf(copy, sizeof(copy), "%s%s", strchr(path, '/') ? "" : "./", path);
    if (has_contents(path) && !board_load(copy, board, error)) {
        error_append(error, "; %s would be replaced, so mend it or give -o another name", path);
        return false;
    }
    return !base || board_load(base, board, error);
}

static bool keep_old(const char *path, struct rtfit_error *error)
{
    struct file_contents old;
    char old_path[PATH_MAX + 8];

    if (!has_contents(path))
        return true;
    if (!file_read(path, YAML_MAX_BYTES, &old, error))
        return false;
    snprintf(old_path, sizeof(old_path), "%s.old", path);
    bool ok = file_replace(old_path, old.bytes, old.size, error);

    free(old.bytes);
    return ok;
}

bool board_output_save(const char *path, const struct board *board, struct rtfit_error *error)
{
    struct file_draft draft;

    if (!keep_old(path, error) || !file_draft_begin(&draft, error))
        return false;
    fputs("# A board file, written by rtfit calibrate.\n", draft.out);
    board_write(board, draft.out);
    return file_draft_end(&draft, path, error);
}

struct gathering {
    struct board *board;
    /* Under any other governor the current clock follows the load. */
    bool clock_is_set;
};

static bool take_fact(void *context, const char *key, const char *value, struct rtfit_error *error)
{
    struct gathering *gathering = context;
    struct board *board = gathering->board;

    if (strcmp(key, "cpu_governor") == 0)
        gathering->clock_is_set = strcmp(value, "userspace") == 0;
    if (strcmp(key, "kernel") == 0 || (strcmp(key, "cpu_khz") == 0 && !gathering->clock_is_set) ||
        board_has_fact(board, key, value))
        return true;
    if (board->machine_count == MAX_MACHINE_FACTS)
        return FAIL(error, "this machine has more than %d clocks and names", MAX_MACHINE_FACTS);
    struct machine_fact *fact = &board->machine[board->machine_count++];

    text_copy(fact->key, sizeof(fact->key), key);
    text_copy(fact->value, sizeof(fact->value), value);
    if (strcmp(key, "board") == 0 && !*board->name)
        text_copy(board->name, sizeof(board->name), value);
    return true;
}

/* A recording has the facts of the CPU that it ran on, which may be any. */
bool board_take_machine(struct board *board, struct rtfit_error *error)
{
    struct gathering gathering = {board};
    cpu_set_t cpus = cpus_online();
    bool ok = true;

    board->machine_count = 0;
    for (int cpu = cpus_next(&cpus, -1); ok && cpu >= 0; cpu = cpus_next(&cpus, cpu))
        ok = machine_each_fact(cpu, take_fact, &gathering, error);
    return ok;
}

bool board_check_this_machine(const struct board *board, struct rtfit_error *error)
{
    struct recording *here = NULL;
    bool compared;
    bool ok = recording_create(NULL, "this run", &here, error) &&
              machine_describe(here, sched_getcpu(), error) &&
              board_check_recording(board, here, &compared, error);

    recording_close(here);
    return ok;
}
