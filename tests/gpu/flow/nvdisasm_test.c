/* Blocks and life ranges against nvdisasm's, which reference.py has put in REFERENCE_DIR. */
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <rtfit/gpu_binary.h>
#include <rtfit/liveness.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "gpu/flow/register_set.h"
#include "support/test.h"

#define MAX_REPORTED 20

/* The function that the reference is describing. */
struct subject {
    const char *path;
    struct rtfit_cubin *cubin;
    struct rtfit_flow *flow;
    struct rtfit_liveness *liveness;
    size_t line_count;
};

static struct totals {
    size_t cubins;
    size_t functions;
    size_t lines;
    size_t differences;
    uint64_t our_live;
    uint64_t their_live;
    uint64_t in_use;
} totals;

static void differ(const struct subject *subject, uint32_t offset, const char *what)
{
    const struct rtfit_flow_info *info = rtfit_flow_info(subject->flow);
    char text[RTFIT_SASS_TEXT_BYTES];

    rtfit_sass_print(&info->instructions[offset / RTFIT_SASS_INSTRUCTION_BYTES], text);
    if (totals.differences++ < MAX_REPORTED)
        print_error("%s %.60s /*%04x*/ %s: %s\n", basename(subject->path), info->function->name,
                    offset, text, what);
}

static void open_function(struct subject *subject, const char *name)
{
    const struct rtfit_cubin_function *function = rtfit_cubin_find_function(subject->cubin, name);
    struct rtfit_error error;

    assert_non_null(function);
    assert_ok(rtfit_flow_open(function, &subject->flow, &error), error);
    subject->line_count = 0;
    totals.functions++;
}

static bool has_edge(const struct rtfit_flow *flow, const struct rtfit_flow_block *block,
                     uint32_t offset)
{
    for (size_t i = 0; i < block->successor_count; i++) {
        if (rtfit_flow_block_at(flow, block->successors[i].to)->offset == offset)
            return true;
    }
    return false;
}

/* nvdisasm draws no edge to a callee that has a name. */
static bool ends_in_named_call(const struct rtfit_flow *flow, const struct rtfit_flow_block *block)
{
    const struct rtfit_flow_info *info = rtfit_flow_info(flow);

    for (size_t i = 0; i < info->call_count; i++) {
        if (info->calls[i].offset + RTFIT_SASS_INSTRUCTION_BYTES == block->offset + block->bytes)
            return info->calls[i].name != NULL;
    }
    return false;
}

static size_t count_distinct_successors(const struct rtfit_flow *flow,
                                        const struct rtfit_flow_block *block)
{
    size_t count = 0;

    for (size_t i = 0; i < block->successor_count; i++) {
        size_t first = 0;

        while (block->successors[first].to != block->successors[i].to)
            first++;
        count += first == i && (block->successors[i].kind != RTFIT_FLOW_EDGE_CALL ||
                                !ends_in_named_call(flow, block));
    }
    return count;
}

static void compare_block(struct subject *subject, char *line)
{
    uint32_t start = (uint32_t)strtoul(line, &line, 16);
    uint32_t end = (uint32_t)strtoul(line, &line, 16);
    const struct rtfit_flow_block *block = rtfit_flow_find_block(subject->flow, start);
    size_t successor_count = 0;

    assert_non_null(block);
    if (block->offset != start || block->bytes != end - start || !block->reachable) {
        differ(subject, start, "nvdisasm has another block here");
        return;
    }
    for (; *line; successor_count++) {
        if (!has_edge(subject->flow, block, (uint32_t)strtoul(line, &line, 16)))
            differ(subject, end - 1, "an edge is missing");
    }
    if (count_distinct_successors(subject->flow, block) > successor_count)
        differ(subject, end - 1, "nvdisasm has fewer edges");
}

static void compare_block_count(struct subject *subject)
{
    const struct rtfit_flow_info *info = rtfit_flow_info(subject->flow);
    size_t reachable = 0;

    for (size_t i = 0; i < info->block_count; i++)
        reachable += rtfit_flow_block_at(subject->flow, i)->reachable;
    if (reachable != subject->line_count)
        differ(subject, 0, "nvdisasm has another number of blocks");
}

static void read_general(char **text, uint64_t general[GENERAL_WORDS])
{
    char *start = *text + 1;
    size_t digits = strcspn(start, " ");

    *text = start + digits;
    for (size_t i = 0; i < digits; i++) {
        size_t bit = 4 * (digits - 1 - i);
        char digit[] = {start[i], '\0'};

        general[bit / 64] |= strtoull(digit, NULL, 16) << bit % 64;
    }
}

static struct rtfit_sass_registers read_set(char **text)
{
    struct rtfit_sass_registers set = {0};

    read_general(text, set.general);
    set.predicates = (uint8_t)strtoul(*text, text, 16);
    set.uniform = strtoull(*text, text, 16);
    set.uniform_predicates = (uint8_t)strtoul(*text, text, 16);
    return set;
}

static void expect_live(struct subject *subject, uint32_t offset, const char *when,
                        struct rtfit_sass_registers theirs, const struct rtfit_sass_registers *ours)
{
    char what[200];

    set_remove(&theirs, ours);
    if (set_is_empty(&theirs))
        return;
    snprintf(what, sizeof(what),
             "called dead %s it: R %" PRIx64 ":%" PRIx64 ":%" PRIx64 ":%" PRIx64 " P %x UR %" PRIx64
             " UP %x",
             when, theirs.general[3], theirs.general[2], theirs.general[1], theirs.general[0],
             theirs.predicates, theirs.uniform, theirs.uniform_predicates);
    differ(subject, offset, what);
}

static uint64_t count_general(const struct rtfit_sass_registers *set, uint32_t registers)
{
    uint64_t count = 0;

    for (uint32_t i = 0; i < registers; i++)
        count += set->general[i / 64] >> i % 64 & 1;
    return count;
}

static void compare_life_ranges(struct subject *subject, char *line)
{
    uint32_t offset = (uint32_t)strtoul(line, &line, 16);
    uint32_t registers = rtfit_flow_info(subject->flow)->function->registers;
    struct rtfit_sass_registers before = read_set(&line);
    struct rtfit_sass_registers across = read_set(&line);
    struct rtfit_sass_registers in_use;
    struct rtfit_error error;

    if (!subject->liveness)
        assert_ok(rtfit_liveness_open(subject->flow, &subject->liveness, &error), error);
    const struct rtfit_liveness_point *point = rtfit_liveness_find(subject->liveness, offset);

    assert_non_null(point);
    expect_live(subject, offset, "before", before, &point->live_before);
    expect_live(subject, offset, "after", across, &point->live_after);
    rtfit_liveness_in_use(subject->liveness, offset, &in_use);
    totals.our_live += count_general(&point->live_before, registers);
    totals.their_live += count_general(&before, registers);
    totals.in_use += count_general(&in_use, registers);
}

/* An incomplete flow has everything live, which would pass unseen. */
static void check_complete(struct subject *subject)
{
    if (!rtfit_flow_info(subject->flow)->complete)
        differ(subject, 0, "the flow is incomplete");
}

struct comparison {
    const char *suffix;
    void (*compare_line)(struct subject *subject, char *line);
    void (*end_function)(struct subject *subject);
};

static void close_function(struct subject *subject, const struct comparison *comparison)
{
    if (subject->flow)
        comparison->end_function(subject);
    rtfit_liveness_close(subject->liveness);
    rtfit_flow_close(subject->flow);
    subject->liveness = NULL;
    subject->flow = NULL;
}

static struct rtfit_cubin *open_cubin_of(const char *reference, const char *suffix)
{
    struct rtfit_gpu_binary *binary = NULL;
    struct rtfit_cubin *cubin = NULL;
    struct rtfit_error error;
    char path[PATH_MAX];

    snprintf(path, sizeof(path), "%.*s.cubin", (int)(strlen(reference) - strlen(suffix)),
             reference);
    assert_ok(rtfit_gpu_binary_open(path, &binary, &error), error);
    assert_ok(rtfit_gpu_binary_open_cubin(binary, 0, &cubin, &error), error);
    rtfit_gpu_binary_close(binary);
    return cubin;
}

static void compare_cubin(const char *path, const struct comparison *comparison)
{
    struct subject subject = {path, open_cubin_of(path, comparison->suffix)};
    size_t functions_before = totals.functions;
    struct file_contents text;
    struct rtfit_error error;

    assert_ok(file_read(path, SIZE_MAX / 2, &text, &error), error);
    struct line_reader reader = {.rest = text.bytes};

    for (char *line = text_next_line(&reader); line; line = text_next_line(&reader)) {
        if (text_starts_with(line, "F ")) {
            close_function(&subject, comparison);
            open_function(&subject, line + 2);
            continue;
        }
        assert_non_null(subject.flow);
        comparison->compare_line(&subject, line);
        subject.line_count++;
        totals.lines++;
    }
    close_function(&subject, comparison);
    assert_int_equal(totals.functions - functions_before,
                     rtfit_cubin_function_count(subject.cubin));
    rtfit_cubin_close(subject.cubin);
    free(text.bytes);
    totals.cubins++;
}

static void compare_all(const struct comparison *comparison)
{
    char pattern[PATH_MAX];
    glob_t paths;

    totals = (struct totals){0};
    snprintf(pattern, sizeof(pattern), REFERENCE_DIR "/*%s", comparison->suffix);
    assert_int_equal(glob(pattern, 0, NULL, &paths), 0);
    for (size_t i = 0; i < paths.gl_pathc; i++)
        compare_cubin(paths.gl_pathv[i], comparison);
    globfree(&paths);
}

static void blocks_and_edges_are_those_of_nvdisasm(void **state)
{
    (void)state;
    compare_all(&(struct comparison){".blocks", compare_block, compare_block_count});
    print_message("%zu cubins, %zu functions, %zu blocks, %zu differences\n", totals.cubins,
                  totals.functions, totals.lines, totals.differences);
    assert_int_equal(totals.differences, 0);
    assert_true(totals.lines > 1000);
}

static void no_register_that_nvdisasm_shows_live_is_dead(void **state)
{
    (void)state;
    compare_all(&(struct comparison){".live", compare_life_ranges, check_complete});
    print_message("%zu instructions, %zu differences; general registers live on average: "
                  "%.1f, and %.1f with those pending; nvdisasm has %.1f\n",
                  totals.lines, totals.differences, (double)totals.our_live / (double)totals.lines,
                  (double)totals.in_use / (double)totals.lines,
                  (double)totals.their_live / (double)totals.lines);
    assert_int_equal(totals.differences, 0);
    assert_true(totals.lines > 10000);
    /* Calling everything live would pass the above. */
    assert_true(totals.our_live < totals.their_live * 3 / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_and_edges_are_those_of_nvdisasm),
        cmocka_unit_test(no_register_that_nvdisasm_shows_live_is_dead),
    };

    return RUN_TESTS(tests);
}
