/* Collects a check's findings. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/check/checker.h"

/* One fault can break a rule in thousands of places. */
#define MOST_OF_A_RULE 8
#define MESSAGE_BYTES 512

const char *rtfit_gpu_rule_name(enum rtfit_gpu_rule rule)
{
    static const char *const names[] = {
        "scoreboard", "stall",      "reuse",    "clobber",  "registers",
        "branch",     "relocation", "metadata", "original", "unknown",
    };

    return (size_t)rule < COUNT_OF(names) ? names[rule] : "unknown";
}

static bool is_wanted(const struct checker *checker, const struct rtfit_gpu_finding *finding)
{
    size_t count = 0;

    for (size_t i = checker->first_finding; i < checker->check->findings.count; i++) {
        const struct rtfit_gpu_finding *other = &checker->check->findings.items[i];

        if (other->rule != finding->rule || other->function != finding->function)
            continue;
        if (other->offset == finding->offset && finding->offset != RTFIT_GPU_NO_OFFSET)
            return false;
        count++;
    }
    return count < MOST_OF_A_RULE;
}

static const char *keep(struct checker *checker, const char *text)
{
    char *copy = arena_take(&checker->check->arena, strlen(text) + 1);

    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

static const char *instruction_text(struct checker *checker,
                                    const struct rtfit_gpu_finding *finding)
{
    struct rtfit_sass_instruction instruction;
    char text[RTFIT_SASS_TEXT_BYTES];

    if (finding->offset == RTFIT_GPU_NO_OFFSET)
        return "";
    rtfit_sass_decode(checker->shapes.isa, finding->function->code + finding->offset,
                      finding->offset, &instruction);
    rtfit_sass_print(&instruction, text);
    return keep(checker, text);
}

static void add_finding(struct checker *checker, struct rtfit_gpu_finding finding,
                        const char *message)
{
    struct rtfit_error error;

    finding.message = keep(checker, message);
    finding.instruction = instruction_text(checker, &finding);
    if (!finding.message || !finding.instruction ||
        !ARRAY_PUSH(&checker->check->findings, finding, &error))
        checker->out_of_memory = true;
}

void report(struct checker *checker, enum rtfit_gpu_rule rule,
            const struct rtfit_cubin_function *function, uint32_t offset, const char *format, ...)
{
    struct rtfit_gpu_finding finding = {rule, function, offset};
    char message[MESSAGE_BYTES];
    va_list arguments;

    pthread_mutex_lock(&checker->check->lock);
    if (is_wanted(checker, &finding)) {
        va_start(arguments, format);
        vsnprintf(message, sizeof(message), format, arguments);
        va_end(arguments);
        add_finding(checker, finding, message);
    }
    pthread_mutex_unlock(&checker->check->lock);
}

static uint64_t position_of(const struct rtfit_gpu_finding *finding)
{
    uint64_t function = finding->function ? finding->function->index + 1 : 0;

    return function << 32 | (uint32_t)(finding->offset + 1);
}

static int compare_findings(const void *left, const void *right)
{
    const struct rtfit_gpu_finding *one = left;
    const struct rtfit_gpu_finding *other = right;

    if (position_of(one) != position_of(other))
        return position_of(one) < position_of(other) ? -1 : 1;
    if (one->rule != other->rule)
        return one->rule < other->rule ? -1 : 1;
    return strcmp(one->message, other->message);
}

void sort_findings(struct rtfit_gpu_check *check)
{
    if (check->findings.count > 0)
        qsort(check->findings.items, check->findings.count, sizeof(*check->findings.items),
              compare_findings);
}
