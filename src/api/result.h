/* What the public analyses share: their arguments' checks, and making a result. */
#ifndef API_RESULT_H
#define API_RESULT_H

#include <stdio.h>

#include <rtfit/analysis.h>

#include "base/error.h"

/* Prints its JSON to `out`, and says whether every requirement holds. */
typedef bool analysis(const char *const *files, const void *options, FILE *out, bool *holds,
                      struct rtfit_error *error);

/* Runs it in the C locale, and keeps what it prints and logs. */
bool result_make(analysis *run, const char *const *files, const void *options,
                 struct rtfit_result **result, struct rtfit_error *error);

/* Copies a caller's options, of any release, over `options`, which are zero. */
bool copy_options(const void *given, void *options, size_t size, struct rtfit_error *error);

/* Of a list that ends with NULL, or is NULL. */
size_t list_length(const char *const *list);

#endif
