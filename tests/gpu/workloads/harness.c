#include "harness.h"

#include <stdio.h>
#include <string.h>

#define BARE WORKLOADS "/all.cuda13.sm_87.O3.cubin"
#define FATBIN WORKLOADS "/all.fatbin"
#define PTX WORKLOADS "/all.ptx"

const struct way ways[] = {
    {"-l file -w packed " BARE, 3},
    {"-l data-ex -w cooperative " FATBIN, 3},
    {"-l fatbinary -w extended " FATBIN, 3},
    {"-l data -w graph " PTX, 3},
    {"-l link -w capture " PTX, 3},
    {"-l library -w plain " FATBIN, 3},
    {"-l library -w graph " BARE, 3},
    {"-l library-file -w capture " FATBIN, 3},
    {"-l library -w extended -c 2 " FATBIN, 6},
    {"-l data -w plain -c 3 " BARE, 9},
    {0},
};

size_t count_of(const char *text, const char *part)
{
    size_t count = 0;

    for (const char *at = strstr(text, part); at; at = strstr(at + 1, part))
        count++;
    return count;
}

json_t *read_json_lines(const char *path)
{
    json_t *lines = json_array(), *line;
    FILE *file = fopen(path, "r");
    json_error_t error;

    assert_non_null(file);
    while ((line = json_loadf(file, JSON_DISABLE_EOF_CHECK, &error)))
        json_array_append_new(lines, line);
    assert_true(feof(file));
    fclose(file);
    return lines;
}
