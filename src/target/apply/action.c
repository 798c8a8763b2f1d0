#include "target/apply/action.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "target/apply/registers.h"
#include "target/apply/tool.h"
#include "target/gate/gate.h"
#include "target/regulator/service.h"

/* The kernel's files take each write as a whole request, so it is never split. */
static bool write_text(char *const *words, bool *untouched, struct rtfit_error *error)
{
    char *line;
    int length = asprintf(&line, "%s\n", words[1]);

    *untouched = true;
    if (length < 0)
        return FAIL_NO_MEMORY(error);
    int fd = open(words[0], O_WRONLY | O_TRUNC | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    ssize_t written = fd < 0 ? -1 : TEMP_FAILURE_RETRY(write(fd, line, (size_t)length));

    *untouched = written < 0;
    if (written != length)
        error_set(error, written < 0 ? errno : EIO, "cannot write '%s' to %s", words[1], words[0]);
    if (fd >= 0)
        close(fd);
    free(line);
    return written == length;
}

static bool set_register(char *const *words, bool *untouched, struct rtfit_error *error)
{
    return register_update(words[0], strtoull(words[1], NULL, 16),
                           (uint32_t)strtoul(words[2], NULL, 16),
                           (uint32_t)strtoul(words[3], NULL, 16), untouched, error);
}

static bool run(char *const *words, bool *untouched, struct rtfit_error *error)
{
    struct tool_run run;
    bool ok = tool_run(words, &run, error);

    *untouched = !run.started;
    return ok;
}

static bool make_folder(char *const *words, bool *untouched, struct rtfit_error *error)
{
    *untouched = true;
    return mkdir(words[0], 0755) == 0 || FAIL_ERRNO(error, "cannot make %s", words[0]);
}

static bool remove_folder(char *const *words, bool *untouched, struct rtfit_error *error)
{
    *untouched = true;
    return rmdir(words[0]) == 0 || errno == ENOENT ||
           FAIL_ERRNO(error, "cannot remove %s", words[0]);
}

static bool stop_regulator(char *const *words, bool *untouched, struct rtfit_error *error)
{
    *untouched = false;
    return service_stop(words[0], error);
}

static bool remove_gate(char *const *words, bool *untouched, struct rtfit_error *error)
{
    *untouched = false;
    return gate_remove(words[0], error);
}

static const struct verb {
    const char *name;
    size_t least_words;
    size_t most_words;
    bool (*perform)(char *const *words, bool *untouched, struct rtfit_error *error);
} verbs[] = {
    {"write", 2, 2, write_text},        {"register", 4, 4, set_register},
    {"run", 1, SIZE_MAX, run},          {"mkdir", 1, 1, make_folder},
    {"rmdir", 1, 1, remove_folder},     {"stop-regulator", 1, 1, stop_regulator},
    {"remove-gate", 1, 1, remove_gate},
};

static const struct verb *find_verb(const struct word_list *action, struct rtfit_error *error)
{
    for (size_t i = 0; action->count > 0 && i < COUNT_OF(verbs); i++) {
        if (strcmp(action->items[0], verbs[i].name) == 0 && action->count > verbs[i].least_words &&
            action->count - 1 <= verbs[i].most_words)
            return &verbs[i];
    }
    error_set(error, 0, "'%s' with %zu words is not an action of this rtfit",
              action->count > 0 ? action->items[0] : "", action->count);
    return NULL;
}

bool action_check(const struct word_list *action, struct rtfit_error *error)
{
    return find_verb(action, error) != NULL;
}

bool action_perform(const struct word_list *action, bool *untouched, struct rtfit_error *error)
{
    const struct verb *verb = find_verb(action, error);

    *untouched = true;
    return verb && verb->perform(action->items + 1, untouched, error);
}
