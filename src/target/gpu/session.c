#include "target/gpu/session.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "target/gpu/tool_file.h"
#include "target/helper_path.h"
#include "target/temporary_folder.h"
#include "target/trace/environment.h"

#define JOURNAL_CELLS 12

typedef bool line_reader(char *line, void *context, struct rtfit_error *error);

static bool make_folder(struct gpu_session *session, struct rtfit_error *error)
{
    char path[PATH_MAX];

    if (!temporary_folder_make("gpu", session->folder, sizeof(session->folder), error))
        return false;
    snprintf(path, sizeof(path), "%s/" GPU_JOURNAL_FILE, session->folder);
    return file_replace(path, "", 0, error);
}

bool gpu_session_open(struct gpu_session *session, const struct gpu_settings *settings,
                      char *const *hooks, struct rtfit_error *error)
{
    struct word_list *environment = &session->environment;
    char runtime[PATH_MAX];

    return helper_path(GPU_RUNTIME_LIBRARY, runtime, error) && make_folder(session, error) &&
           gpu_settings_write(settings, session->folder, error) &&
           trace_environment_add(environment, hooks, error) &&
           word_list_add(environment, error, GPU_RUNTIME_VARIABLE "=%s", runtime) &&
           word_list_add(environment, error, GPU_FOLDER_VARIABLE "=%s", session->folder);
}

/* A last line with no end was cut short by the death of its process, and is passed over. */
static bool read_lines(const struct gpu_session *session, const char *name, line_reader *read,
                       void *context, struct rtfit_error *error)
{
    char path[PATH_MAX];
    char *line = NULL;
    size_t capacity = 0;
    ssize_t length;

    snprintf(path, sizeof(path), "%s/%s", session->folder, name);
    FILE *file = fopen(path, "re");
    bool ok = true;

    if (!file)
        return FAIL_ERRNO(error, "cannot read %s", path);
    while (ok && (length = getline(&line, &capacity, file)) > 0 && line[length - 1] == '\n') {
        line[length - 1] = '\0';
        ok = read(line, context, error);
    }
    ok = ok && (!ferror(file) || FAIL_ERRNO(error, "cannot read %s", path));
    free(line);
    fclose(file);
    return ok;
}

struct journal_walk {
    gpu_entry_visitor *visit;
    void *context;
};

static bool read_entry(char *line, void *context, struct rtfit_error *error)
{
    const struct journal_walk *walk = context;
    char *cells[JOURNAL_CELLS];

    for (size_t i = 0; i < JOURNAL_CELLS; i++) {
        cells[i] = strsep(&line, "\t");
        if (!cells[i])
            return FAIL(error, "the GPU runtime's journal is damaged; is the disk full?");
    }
    struct gpu_entry entry = {
        .kind = (enum gpu_entry_kind)cells[0][0],
        .process = strtoull(cells[1], NULL, 10),
        .call_number = strtoull(cells[2], NULL, 10),
        .start_ns = strtoull(cells[3], NULL, 10),
        .end_ns = strtoull(cells[4], NULL, 10),
        .lost_records = strtoull(cells[5], NULL, 10),
        .in_graph = cells[6][0] == '1',
        .kernel = cells[7],
        .text = cells[8],
        .threads = strtoull(cells[9], NULL, 10),
        .queue = strtoull(cells[10], NULL, 10),
        .queued_ns = strtoull(cells[11], NULL, 10),
    };

    return walk->visit(&entry, walk->context, error);
}

bool gpu_session_each_entry(const struct gpu_session *session, gpu_entry_visitor *visit,
                            void *context, struct rtfit_error *error)
{
    return read_lines(session, GPU_JOURNAL_FILE, read_entry, &(struct journal_walk){visit, context},
                      error);
}

struct result_walk {
    gpu_result_visitor *visit;
    void *context;
    uint64_t process;
};

/* A tool that knows nothing of JSON has its lines kept as strings. */
static bool read_result(char *line, void *context, struct rtfit_error *error)
{
    const struct result_walk *walk = context;
    json_t *result = json_loads(line, 0, NULL);

    if (!result)
        result = json_string(line);
    bool ok = result ? walk->visit(walk->process, result, walk->context, error)
                     : FAIL(error, "the tool wrote what is neither JSON nor text; use --output");

    json_decref(result);
    return ok;
}

bool gpu_session_each_result(const struct gpu_session *session, gpu_result_visitor *visit,
                             void *context, struct rtfit_error *error)
{
    struct dirent **files;
    int count = scandir(session->folder, &files, NULL, alphasort);
    bool ok = true;

    if (count < 0)
        return FAIL_ERRNO(error, "cannot read %s", session->folder);
    for (int i = 0; i < count; i++) {
        const char *name = files[i]->d_name;

        if (ok && text_starts_with(name, GPU_RESULTS_PREFIX)) {
            struct result_walk walk = {visit, context,
                                       strtoull(name + strlen(GPU_RESULTS_PREFIX), NULL, 10)};

            ok = read_lines(session, name, read_result, &walk, error);
        }
        free(files[i]);
    }
    free(files);
    return ok;
}

void gpu_session_close(struct gpu_session *session)
{
    DIR *folder = session->folder[0] ? opendir(session->folder) : NULL;

    if (folder) {
        for (const struct dirent *file; (file = readdir(folder));)
            unlinkat(dirfd(folder), file->d_name, 0);
        closedir(folder);
        rmdir(session->folder);
    }
    word_list_release(&session->environment);
    session->folder[0] = '\0';
}
