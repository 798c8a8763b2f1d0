#include "inject/gpu-runtime/output.h"

#include <fcntl.h>
#include <stdio_ext.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "inject/gpu-runtime/journal.h"
#include "inject/gpu-runtime/runtime.h"

static FILE *output;

/* Any number of processes may write to a pipe or a terminal. */
static bool claim(const char *path)
{
    char claim_path[PATH_MAX + 16];
    struct stat status;

    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return true;
    snprintf(claim_path, sizeof(claim_path), "%s/" GPU_CLAIM_FILE, runtime.folder);
    return mknod(claim_path, S_IFREG | 0600, 0) == 0;
}

static FILE *open_file(void)
{
    const struct gpu_choices *choices = &runtime.settings.choices;
    char path[PATH_MAX + 32];

    if (!choices->output[0]) {
        snprintf(path, sizeof(path), "%s/" GPU_RESULTS_PREFIX "%010d", runtime.folder, getpid());
    } else if (claim(choices->output)) {
        snprintf(path, sizeof(path), "%s", choices->output);
    } else {
        snprintf(path, sizeof(path), "%s.%d", choices->output, getpid());
        journal_warn("the results of process %d are in %s", getpid(), path);
    }
    FILE *file = fopen(path, "ae");

    if (!file)
        journal_warn("the results went to stderr: cannot write %s: %s", path, strerror(errno));
    return file;
}

/* A stream of its own has a buffer, and outlives the program's closing of stderr. */
static FILE *open_stderr(void)
{
    int copy = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    FILE *file = copy < 0 ? NULL : fdopen(copy, "w");

    return file ? file : stderr;
}

FILE *rtfit_tool_output(void)
{
    const struct gpu_choices *choices = &runtime.settings.choices;

    if (!output && (choices->output[0] || choices->json))
        output = open_file();
    if (!output)
        output = open_stderr();
    return output;
}

bool rtfit_tool_wants_json(void)
{
    return runtime.settings.choices.json;
}

void output_flush(void)
{
    if (!output || (fflush(output) == 0 && !ferror(output)))
        return;
    journal_warn("some of the tool's results are lost: cannot write them: %s", strerror(errno));
    clearerr(output);
}

void output_forget(void)
{
    if (output)
        __fpurge(output);
    output = NULL;
}
