#include "inject/gpu-runtime/journal.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "inject/gpu-runtime/hash.h"
#include "inject/gpu-runtime/runtime.h"
#include "inject/hooks/gate_client.h"

/* The file is opened each time, because a program may close descriptors that it does not know. */
static bool append(const char *line, size_t length)
{
    char path[PATH_MAX + 16];

    snprintf(path, sizeof(path), "%s/" GPU_JOURNAL_FILE, runtime.folder);
    int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);

    if (file < 0)
        return false;
    bool written = write(file, line, length) == (ssize_t)length;

    return close(file) == 0 && written;
}

void journal_add(const struct gpu_entry *entry)
{
    static bool said;
    char text[sizeof(struct rtfit_error)];
    char *line = NULL;

    if (entry->kind == GPU_ENTRY_GAP && gate_is_wanted("cuda"))
        gate_note_escape(entry->text);
    if (runtime_only_gates())
        return;
    text_copy(text, sizeof(text), entry->text ? entry->text : "");
    for (char *at = text; (at = strpbrk(at, "\t\r\n")); at++)
        *at = ' ';
    int length = asprintf(&line,
                          "%c\t%d\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64
                          "\t%d\t%s\t%s\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\n",
                          entry->kind, getpid(), entry->call_number, entry->start_ns, entry->end_ns,
                          entry->lost_records, entry->in_graph, entry->kernel ? entry->kernel : "",
                          text, entry->threads, entry->queue, entry->queued_ns);

    if ((length < 0 || !append(line, (size_t)length)) && !said) {
        said = true;
        fprintf(stderr, "rtfit: warning: the summary misses launches: cannot write in %s: %s\n",
                runtime.folder, strerror(errno));
    }
    if (length >= 0)
        free(line);
}

void journal_say(enum gpu_entry_kind kind, const char *format, ...)
{
    static struct map said;
    struct rtfit_error unused;
    char text[sizeof(unused.message)];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    struct map_key key = hash_text(text);

    if (map_get(&said, key) != MAP_ABSENT)
        return;
    map_put(&said, key, 0, &unused);
    journal_add(&(struct gpu_entry){kind, .text = text});
}

void rtfit_tool_warn(const char *message)
{
    journal_warn("%s", message);
}
