/*
 * rtfit's analyses as a library: link with -lrtfit. None needs a GPU, a counter or root.
 *
 * Each analysis gives a result: the object that its command prints with --json, under the same
 * keys. Options begin with their own size, and zero is the default of every other member:
 *
 *     struct rtfit_predict_options options = {.size = sizeof(options), .deadline_ns = 80000000};
 *
 * NULL options are all the defaults. Several threads may run analyses at once.
 */
#ifndef RTFIT_ANALYSIS_H
#define RTFIT_ANALYSIS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <rtfit/error.h>

#ifdef __cplusplus
extern "C" {
#endif

struct rtfit_result;

/* The library's release, such as "0.1.0". */
RTFIT_API const char *rtfit_version(void);

/* Text is written as on the command line, with its unit. Lists end with NULL. */
struct rtfit_predict_options {
    size_t size;
    /* "200MiB/s" or "3000ev". With none, and no deadline, a range of useful budgets. */
    const char *const *budgets;
    const char *write_budget;
    uint64_t period_ns;
    uint64_t deadline_ns;
    /* What must meet the deadline: "bound" or "envelope". */
    const char *basis;
    /* "5%", in place of the runs' spread. */
    const char *margin;
    const char *board;
    /* What a perf or E-WarP file leaves unsaid. */
    const char *event;
    const char *write_event;
    uint64_t event_bytes;
    uint64_t clock_hz;
};

struct rtfit_footprint_options {
    size_t size;
    /* Shipped names, such as "tx2", or model files. */
    const char *const *allocators;
    uint64_t limit_bytes;
    /* "80MiB", in place of the model's cost of a driver's context. */
    const char *context;
    /* Not 0: judge the limit on what was recorded, even if some evidence is missing. */
    uint64_t accept_missing;
};

struct rtfit_plan_options {
    size_t size;
    /* Where to write the plan file. */
    const char *output;
};

/*
 * `files` are recordings, or other tools' files, of one program, and end with NULL. A requirement
 * that is violated is a result and no failure. After a failure the result is NULL.
 */
RTFIT_API bool rtfit_predict(const char *const *files, const struct rtfit_predict_options *options,
                             struct rtfit_result **result, struct rtfit_error *error);
RTFIT_API bool rtfit_footprint(const char *const *files,
                               const struct rtfit_footprint_options *options,
                               struct rtfit_result **result, struct rtfit_error *error);
RTFIT_API bool rtfit_plan(const char *system_file, const struct rtfit_plan_options *options,
                          struct rtfit_result **result, struct rtfit_error *error);

/* Takes NULL. Every text that a result gave out ends with it. */
RTFIT_API void rtfit_result_close(struct rtfit_result *result);

/* False where the command would exit with 1. */
RTFIT_API bool rtfit_result_holds(const struct rtfit_result *result);
RTFIT_API const char *rtfit_result_json(const struct rtfit_result *result);
/* What the command would say on stderr of the figures, from 0. NULL after the last. */
RTFIT_API const char *rtfit_result_warning(const struct rtfit_result *result, size_t index);

/*
 * The value at a path of keys and indices, such as "predictions.0.bound_ns". These fail for one
 * that is absent, of another type, or was not recorded, so missing evidence never reads as zero.
 */
RTFIT_API bool rtfit_result_integer(const struct rtfit_result *result, const char *path,
                                    uint64_t *value, struct rtfit_error *error);
RTFIT_API bool rtfit_result_real(const struct rtfit_result *result, const char *path, double *value,
                                 struct rtfit_error *error);
RTFIT_API bool rtfit_result_flag(const struct rtfit_result *result, const char *path, bool *value,
                                 struct rtfit_error *error);
RTFIT_API bool rtfit_result_text(const struct rtfit_result *result, const char *path,
                                 const char **value, struct rtfit_error *error);
/* The length of a list. */
RTFIT_API bool rtfit_result_count(const struct rtfit_result *result, const char *path,
                                  size_t *count, struct rtfit_error *error);

#ifdef __cplusplus
}
#endif

#endif
