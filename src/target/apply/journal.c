#include "target/apply/journal.h"

#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "target/apply/action.h"

#define MAX_JOURNAL_BYTES ((size_t)64 << 20)
#define LIMIT_FORM "{s:s s:s s:s s:I s:I s:s s:s s:I s:I s:I}"

static const char *const phase_names[] = {"", "applying", "in force", "restoring"};

struct path journal_path(const char *state)
{
    struct path path;

    snprintf(path.text, sizeof(path.text), "%s/journal.json", state);
    return path;
}

/* Takes both. NULL where either is. */
static json_t *appended(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static json_t *pack_words(const struct word_list *words)
{
    json_t *array = json_array();

    for (size_t i = 0; i < words->count; i++)
        array = appended(array, json_string(words->items[i]));
    return array;
}

static json_t *pack_limit(const struct enforced_limit *limit)
{
    return json_pack(LIMIT_FORM, "enforcer", limit->enforcer, "subject", limit->subject, "traffic",
                     limit->traffic, "planned_bytes_per_s", (json_int_t)limit->planned_bytes_per_s,
                     "bytes_per_s", (json_int_t)limit->bytes_per_s, "setting_text",
                     limit->setting_text, "place", limit->place.text, "index",
                     (json_int_t)limit->index, "setting", (json_int_t)limit->setting, "earlier",
                     (json_int_t)limit->earlier);
}

static json_t *pack(const struct journal *journal, size_t step_count)
{
    const struct change *change = &journal->change;
    json_t *steps = json_array();
    json_t *limits = json_array();

    for (size_t i = 0; i < step_count; i++) {
        const struct apply_step *step = &change->steps.items[i];

        steps =
            appended(steps, json_pack("{s:s s:o s:o}", "enforcer", step->enforcer, "action",
                                      pack_words(&step->action), "undo", pack_words(&step->undo)));
    }
    for (size_t i = 0; i < change->limits.count; i++)
        limits = appended(limits, pack_limit(&change->limits.items[i]));
    return json_pack("{s:i s:s s:s s:I s:s s:s s:b s:o s:o s:o}", "format", JOURNAL_FORMAT_VERSION,
                     "phase", phase_names[journal->phase], "plan", journal->plan.text,
                     "plan_digest", (json_int_t)journal->plan_digest, "root", journal->root.text,
                     "boot", journal->boot, "programs_only", journal->programs_only, "steps", steps,
                     "limits", limits, "caveats", pack_words(&change->caveats));
}

/* A rename or an unlink lasts through a power cut only once its folder is synced. */
static bool sync_folder(const char *state, struct rtfit_error *error)
{
    int fd = open(state, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool ok = (fd >= 0 && (fsync(fd) == 0 || errno == EINVAL)) ||
              FAIL_ERRNO(error, "cannot sync %s", state);

    if (fd >= 0)
        close(fd);
    return ok;
}

bool journal_save(const char *state, const struct journal *journal, size_t step_count,
                  struct rtfit_error *error)
{
    json_t *object = pack(journal, step_count);
    char *text = json_dumps(object, JSON_INDENT(1));

    json_decref(object);
    if (!text)
        return FAIL(error, "cannot make the journal: memory ran out, or a path is not UTF-8");
    bool ok = file_replace(journal_path(state).text, text, strlen(text), error);

    free(text);
    return ok && sync_folder(state, error);
}

bool journal_remove(const char *state, struct rtfit_error *error)
{
    struct path path = journal_path(state);

    if (unlink(path.text) != 0 && errno != ENOENT)
        return FAIL_ERRNO(error, "cannot remove %s", path.text);
    return sync_folder(state, error);
}

static bool unpack_words(json_t *array, struct word_list *words, struct rtfit_error *error)
{
    bool ok = json_is_array(array) || FAIL(error, "a list of words is not a list");

    for (size_t i = 0; ok && i < json_array_size(array); i++) {
        const char *word = json_string_value(json_array_get(array, i));

        ok = word ? word_list_add(words, error, "%s", word) : FAIL(error, "a word is not text");
    }
    return ok;
}

static bool unpack_step(json_t *object, struct change *change, struct rtfit_error *error)
{
    const char *enforcer;
    json_t *action;
    json_t *undo;
    json_error_t why;

    if (json_unpack_ex(object, &why, 0, "{s:s s:o s:o}", "enforcer", &enforcer, "action", &action,
                       "undo", &undo) != 0)
        return FAIL(error, "%s", why.text);
    if (!ARRAY_PUSH(&change->steps, (struct apply_step){0}, error))
        return false;
    struct apply_step *step = &change->steps.items[change->steps.count - 1];

    text_copy(step->enforcer, sizeof(step->enforcer), enforcer);
    return unpack_words(action, &step->action, error) && unpack_words(undo, &step->undo, error) &&
           action_check(&step->undo, error);
}

static bool unpack_limit(json_t *object, struct change *change, struct rtfit_error *error)
{
    const char *texts[5];
    json_int_t numbers[5];
    json_error_t why;

    if (json_unpack_ex(object, &why, 0, LIMIT_FORM, "enforcer", &texts[0], "subject", &texts[1],
                       "traffic", &texts[2], "planned_bytes_per_s", &numbers[0], "bytes_per_s",
                       &numbers[1], "setting_text", &texts[3], "place", &texts[4], "index",
                       &numbers[2], "setting", &numbers[3], "earlier", &numbers[4]) != 0)
        return FAIL(error, "%s", why.text);
    struct enforced_limit limit = {
        .planned_bytes_per_s = (uint64_t)numbers[0],
        .bytes_per_s = (uint64_t)numbers[1],
        .index = (uint64_t)numbers[2],
        .setting = (uint64_t)numbers[3],
        .earlier = (uint64_t)numbers[4],
    };

    text_copy(limit.enforcer, sizeof(limit.enforcer), texts[0]);
    text_copy(limit.subject, sizeof(limit.subject), texts[1]);
    text_copy(limit.traffic, sizeof(limit.traffic), texts[2]);
    text_copy(limit.setting_text, sizeof(limit.setting_text), texts[3]);
    text_copy(limit.place.text, sizeof(limit.place.text), texts[4]);
    return ARRAY_PUSH(&change->limits, limit, error);
}

static bool unpack(json_t *object, struct journal *journal, struct rtfit_error *error)
{
    const char *phase;
    const char *plan;
    const char *root;
    const char *boot;
    json_int_t format;
    json_int_t digest;
    json_t *lists[3];
    int programs_only;
    json_error_t why;

    if (json_unpack_ex(object, &why, 0, "{s:I s:s s:s s:I s:s s:s s:b s:o s:o s:o}", "format",
                       &format, "phase", &phase, "plan", &plan, "plan_digest", &digest, "root",
                       &root, "boot", &boot, "programs_only", &programs_only, "steps", &lists[0],
                       "limits", &lists[1], "caveats", &lists[2]) != 0)
        return FAIL(error, "%s", why.text);
    for (size_t i = PHASE_APPLYING; i < COUNT_OF(phase_names); i++) {
        if (strcmp(phase, phase_names[i]) == 0)
            journal->phase = (enum journal_phase)i;
    }
    text_copy(journal->plan.text, sizeof(journal->plan.text), plan);
    text_copy(journal->root.text, sizeof(journal->root.text), root);
    text_copy(journal->boot, sizeof(journal->boot), boot);
    journal->plan_digest = (uint64_t)digest;
    journal->programs_only = programs_only;
    bool ok =
        (journal->phase != PHASE_NONE && json_is_array(lists[0]) && json_is_array(lists[1])) ||
        FAIL(error, "its phase, steps or limits are wrong");

    for (size_t i = 0; ok && i < json_array_size(lists[0]); i++)
        ok = unpack_step(json_array_get(lists[0], i), &journal->change, error);
    for (size_t i = 0; ok && i < json_array_size(lists[1]); i++)
        ok = unpack_limit(json_array_get(lists[1], i), &journal->change, error);
    return ok && unpack_words(lists[2], &journal->change.caveats, error);
}

bool journal_load(const char *state, struct journal *journal, struct rtfit_error *error)
{
    struct path path = journal_path(state);
    struct file_contents contents;
    json_error_t why;

    *journal = (struct journal){0};
    if (!text_read(path.text, MAX_JOURNAL_BYTES, &contents, error))
        return error->system_error == ENOENT;
    json_t *object = json_loadb(contents.bytes, contents.size, JSON_REJECT_DUPLICATES, &why);
    json_int_t format = json_integer_value(json_object_get(object, "format"));
    bool ok =
        format <= JOURNAL_FORMAT_VERSION &&
        (object ? unpack(object, journal, error) : FAIL(error, "line %d: %s", why.line, why.text));

    json_decref(object);
    free(contents.bytes);
    if (format > JOURNAL_FORMAT_VERSION)
        return FAIL(error,
                    "%s has format %lld, and this rtfit reads up to %d; use the rtfit that "
                    "wrote it",
                    path.text, format, JOURNAL_FORMAT_VERSION);
    if (!ok) {
        error_prefix(error, "%s is damaged", path.text);
        error_append(error, "; restart the machine or undo its steps by hand, then remove it");
    }
    return ok;
}

void journal_read_boot(const char *root, char *boot, size_t size)
{
    file_read_line(boot, size, "%s/proc/sys/kernel/random/boot_id", root);
}

bool journal_is_of_earlier_boot(const struct journal *journal)
{
    char boot[sizeof(journal->boot)];

    journal_read_boot(journal->root.text, boot, sizeof(boot));
    return *boot && *journal->boot && strcmp(boot, journal->boot) != 0;
}
