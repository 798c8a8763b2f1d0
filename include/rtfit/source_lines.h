/* The source lines of a cubin's code, which nvcc records under -lineinfo or -G. */
#ifndef RTFIT_SOURCE_LINES_H
#define RTFIT_SOURCE_LINES_H

#include <rtfit/cubin.h>

#ifdef __cplusplus
extern "C" {
#endif

struct rtfit_source_lines;

/* It lives as long as its table, and may gain members. */
struct rtfit_source_line {
    const char *file;
    /* From 1. */
    uint32_t line;
};

/* A cubin that records no lines gives an empty table. The cubin must outlive the table. */
RTFIT_API bool rtfit_source_lines_open(const struct rtfit_cubin *cubin,
                                       struct rtfit_source_lines **lines,
                                       struct rtfit_error *error);
/* Accepts NULL. */
RTFIT_API void rtfit_source_lines_close(struct rtfit_source_lines *lines);

/* The line of an instruction, or NULL. For inlined code it is the line in the inlined function. */
RTFIT_API const struct rtfit_source_line *
rtfit_source_lines_find(const struct rtfit_source_lines *lines,
                        const struct rtfit_cubin_function *function, uint32_t offset);

#ifdef __cplusplus
}
#endif

#endif
