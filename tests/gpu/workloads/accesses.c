#include "accesses.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"
#include "workloads.h"

/* Whatever else a kernel touches, such as a module's variables, is aligned to this. */
#define ALLOCATION_ALIGNMENT 512

static uint64_t take_number(char **cursor, int base)
{
    char *start = *cursor + strspn(*cursor, " ,=");
    uint64_t value = strtoull(start, cursor, base);

    if (*cursor == start)
        test_fail("no number at \"%s\"", start);
    return value;
}

static void skip_words(char **cursor, uint64_t count)
{
    while (count-- > 0) {
        *cursor += strspn(*cursor, " ");
        *cursor += strcspn(*cursor, " ");
    }
}

struct buffers buffers_in(const char *output)
{
    char *cursor = strstr(output, "buffers 0x");
    struct buffers buffers;

    assert_non_null(cursor);
    skip_words(&cursor, 1);
    for (size_t i = 0; i < COUNT_OF(buffers.starts); i++)
        buffers.starts[i] = take_number(&cursor, 16);
    return buffers;
}

static uint64_t relative(uint64_t address, const struct buffers *buffers)
{
    for (uint64_t i = 0; i < COUNT_OF(buffers->starts); i++) {
        if (address - buffers->starts[i] < sizeof(union buffer))
            return (i + 1) << 32 | (address - buffers->starts[i]);
    }
    return address % ALLOCATION_ALIGNMENT;
}

static void add(struct trace *trace, struct access access, const struct buffers *buffers)
{
    struct rtfit_error error;

    for (int i = 0; i < __builtin_popcount(access.mask); i++)
        access.addresses[i] = relative(access.addresses[i], buffers);
    access.sequence = trace->accesses.count;
    assert_ok(ARRAY_PUSH(&trace->accesses, access, &error), error);
}

static void take_block(char **cursor, struct access *access)
{
    for (size_t i = 0; i < 3; i++)
        access->block[i] = (unsigned)take_number(cursor, 10);
}

struct trace read_executor_trace(const char *path, const struct buffers *buffers)
{
    FILE *file = fopen(path, "r");
    struct trace trace = {0};
    char line[1024];

    assert_non_null(file);
    while (fgets(line, sizeof(line), file)) {
        struct access access = {0};
        char *cursor = line;

        skip_words(&cursor, 1);
        snprintf(access.kernel, sizeof(access.kernel), "%.*s", (int)(cursor - line), line);
        take_block(&cursor, &access);
        access.warp = (unsigned)take_number(&cursor, 10);
        access.offset = (unsigned)take_number(&cursor, 16);
        skip_words(&cursor, 1);
        access.mask = (uint32_t)take_number(&cursor, 16);
        for (int i = 0; i < __builtin_popcount(access.mask); i++)
            access.addresses[i] = take_number(&cursor, 16);
        add(&trace, access, buffers);
    }
    fclose(file);
    return trace;
}

struct trace read_tool_trace(const char *path, const struct buffers *buffers)
{
    json_t *results = read_json_lines(path), *result;
    struct trace trace = {0};
    size_t index;

    json_array_foreach(results, index, result)
    {
        json_t *addresses = json_at(result, "addresses");
        struct access access = {
            .block = {(unsigned)json_u64_at(result, "block.0"),
                      (unsigned)json_u64_at(result, "block.1"),
                      (unsigned)json_u64_at(result, "block.2")},
            .warp = (unsigned)json_u64_at(result, "warp"),
            .offset = (unsigned)json_u64_at(result, "offset"),
            .mask = (uint32_t)json_u64_at(result, "mask"),
        };

        snprintf(access.kernel, sizeof(access.kernel), "%s", json_string_at(result, "kernel"));
        assert_int_equal(json_array_size(addresses), __builtin_popcount(access.mask));
        for (size_t i = 0; i < json_array_size(addresses); i++)
            access.addresses[i] = (uint64_t)json_integer_value(json_array_get(addresses, i));
        add(&trace, access, buffers);
    }
    json_decref(results);
    return trace;
}

/* Mode 0 lists the addresses, 1 gives the first and a stride, and 2 the first and each step. */
static void take_addresses(char **cursor, struct access *access)
{
    uint64_t mode = take_number(cursor, 10);

    access->addresses[0] = take_number(cursor, 16);
    uint64_t stride = mode == 1 ? take_number(cursor, 10) : 0;

    for (int i = 1; i < __builtin_popcount(access->mask); i++) {
        uint64_t step = mode == 1 ? stride : take_number(cursor, mode == 0 ? 16 : 10);

        access->addresses[i] = mode == 0 ? step : access->addresses[i - 1] + step;
    }
}

/* PC, mask, the results with their count, the opcode, the sources likewise, and the width. */
static void take_instruction(char *cursor, struct trace *trace, struct access access,
                             const struct buffers *buffers)
{
    access.offset = (unsigned)take_number(&cursor, 16);
    access.mask = (uint32_t)take_number(&cursor, 16);
    skip_words(&cursor, take_number(&cursor, 10) + 1);
    skip_words(&cursor, take_number(&cursor, 10));
    trace->instructions++;
    if (take_number(&cursor, 10) == 0)
        return;
    take_addresses(&cursor, &access);
    add(trace, access, buffers);
}

struct trace read_traceg(const char *path, const struct buffers *buffers)
{
    FILE *file = fopen(path, "r");
    struct access place = {"vector_add"};
    struct trace trace = {0};
    char line[1024];

    assert_non_null(file);
    while (fgets(line, sizeof(line), file)) {
        char *value = strchr(line, '=');

        if (value && strncmp(line, "thread block", strlen("thread block")) == 0) {
            take_block(&value, &place);
        } else if (value && strncmp(line, "warp", strlen("warp")) == 0) {
            place.warp = (unsigned)take_number(&value, 10);
            trace.warps++;
        } else if (line[0] == '0') {
            take_instruction(line, &trace, place, buffers);
        }
    }
    fclose(file);
    return trace;
}

static int by_threads_then_time(const void *left, const void *right)
{
    const struct access *a = left, *b = right;
    int order = memcmp(a, b, offsetof(struct access, offset));

    return order ? order : (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

static void assert_same_access(const struct access *got, const struct access *expected)
{
    if (memcmp(got, expected, offsetof(struct access, sequence)) == 0)
        return;
    for (const struct access *a = got; a; a = a == got ? expected : NULL)
        print_error("%s: %s block %u,%u warp %u /*%04x*/ mask %08x from %#" PRIx64 "\n",
                    a == got ? "got" : "expected", a->kernel, a->block[0], a->block[1], a->warp,
                    a->offset, a->mask, a->addresses[0]);
    test_fail("the traces differ");
}

void assert_same_trace(struct trace *got, struct trace *expected)
{
    size_t count = expected->accesses.count;

    if (count == 0 || got->accesses.count == 0)
        test_fail("a trace is empty");
    qsort(got->accesses.items, got->accesses.count, sizeof(struct access), by_threads_then_time);
    qsort(expected->accesses.items, count, sizeof(struct access), by_threads_then_time);
    for (size_t i = 0; i < count && i < got->accesses.count; i++)
        assert_same_access(&got->accesses.items[i], &expected->accesses.items[i]);
    assert_int_equal(got->accesses.count, count);
    free(got->accesses.items);
    free(expected->accesses.items);
}
