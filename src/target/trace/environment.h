/* The variables that bring the hooks into a program, merged with the user's own. */
#ifndef TARGET_TRACE_ENVIRONMENT_H
#define TARGET_TRACE_ENVIRONMENT_H

#include "base/word_list.h"

struct ring;

struct trace_environment {
    /* "NAME=VALUE", ended by NULL. */
    char *variables[5];
};

/* Start with zeros. Free it after a failure too. With no ring, nothing is traced. */
bool trace_environment_make(struct trace_environment *environment, const struct ring *ring,
                            bool traces_malloc, struct rtfit_error *error);
void trace_environment_free(struct trace_environment *environment);

/* Adds `hooks`, which are such variables, or where that is NULL those that trace nothing. */
bool trace_environment_add(struct word_list *environment, char *const *hooks,
                           struct rtfit_error *error);

#endif
