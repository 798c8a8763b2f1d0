/*
 * The one error convention: a function that can fail returns false and fills the caller's
 * struct rtfit_error. The FAIL forms are macros so that analysers see that they are false.
 */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <errno.h>
#include <stdbool.h>

#include <rtfit/error.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* return FAIL(error, "%s is empty", path); */
#define FAIL(error, ...) (error_set(error, 0, __VA_ARGS__), false)
/* The same, followed by ": " and errno's text. */
#define FAIL_ERRNO(error, ...) (error_set(error, errno, __VA_ARGS__), false)
/* Puts a place, such as "FILE:LINE", and ": " before the message that a callee left. */
#define FAIL_AT(error, ...) (error_prefix(error, __VA_ARGS__), false)
#define FAIL_NO_MEMORY(error) (error_set(error, ENOMEM, "out of memory"), false)

void error_set(struct rtfit_error *error, int system_error, const char *format, ...) PRINTF_LIKE(3);
void error_prefix(struct rtfit_error *error, const char *format, ...) PRINTF_LIKE(2);
/* Adds text, usually the remedy, to the end of the message. */
void error_append(struct rtfit_error *error, const char *format, ...) PRINTF_LIKE(2);

#endif
