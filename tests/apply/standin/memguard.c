/* MemGuard's files, which read as tables and accept anything. */
#include <libgen.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel.h"

#define BUFFER_BYTES 256
#define MAX_CPUS 64

struct row {
    long cpu;
    long events;
    bool exempt;
};

static size_t load_rows(const char *path, struct row rows[MAX_CPUS])
{
    size_t count = 0;

    for (char *line = load("%s", path); count < MAX_CPUS && (line = strstr(line, "\nCPU"));
         count++) {
        rows[count].cpu = strtol(line + 4, &line, 10);
        rows[count].events = strtol(line + 1, &line, 10);
        rows[count].exempt = line[strcspn(line, "\n") - 1] == 's';
    }
    return count;
}

static void store_rows(const char *path, const struct row *rows, size_t count)
{
    char text[MAX_CPUS * 64];
    char *end = stpcpy(text, "cpu  |budget (MB/s)\t RT?\n-------------------------------\n");

    for (size_t i = 0; i < count; i++)
        end +=
            sprintf(end, "CPU%ld: %ld (%ldMB/s)\t %s\n", rows[i].cpu, rows[i].events,
                    (rows[i].events * 64000 + (1 << 20) - 1) >> 20, rows[i].exempt ? "Yes" : "No");
    store(text, "%s", path);
}

/* It sees 256 bytes, splits at single spaces, and goes no further than a 0. */
static void write_limits(const char *path, const char *text)
{
    struct row rows[MAX_CPUS];
    size_t count = load_rows(path, rows);
    char seen[BUFFER_BYTES + 1];
    char *rest = seen;

    snprintf(seen, sizeof(seen), "%s", text);
    for (size_t i = 0; rest && i < count && (int)strtol(rest, NULL, 10) != 0; i++)
        rows[i].events = (int)strtol(strsep(&rest, " "), NULL, 10);
    store_rows(path, rows, count);
}

static void exempt(const char *folder, const char *name, const char *words)
{
    struct row rows[MAX_CPUS];
    char path[PATH_MAX + 16];
    char *rest;
    long cpu = strtol(words, &rest, 10);

    snprintf(path, sizeof(path), "%s/%s", folder, name);
    size_t count = load_rows(path, rows);

    for (size_t i = 0; i < count; i++)
        rows[i].exempt = rows[i].cpu == cpu ? strtol(rest, NULL, 10) != 0 : rows[i].exempt;
    store_rows(path, rows, count);
}

static void write_control(const char *path, const char *text)
{
    char folder[PATH_MAX];
    char label[32];

    snprintf(folder, sizeof(folder), "%s", path);
    if (strncmp(text, "rt ", 3) == 0) {
        exempt(dirname(folder), "read_limit", text + 3);
        exempt(folder, "write_limit", text + 3);
        return;
    }
    snprintf(label, sizeof(label), "%.*s: ", (int)strcspn(text, " "), text);
    char *shown = load("%s", path);
    char *mode = strstr(shown, label);

    if (mode)
        mode[strlen(label)] = text[strlen(label) - 1];
    store(shown, "%s", path);
}

int memguard_write(const char *path, const char *text)
{
    if (strstr(path, "/control"))
        write_control(path, text);
    else
        write_limits(path, text);
    return 0;
}
