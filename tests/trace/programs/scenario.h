/* A test program is a table of scenarios, one of which its first argument names. */
#ifndef TRACE_PROGRAMS_SCENARIO_H
#define TRACE_PROGRAMS_SCENARIO_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)
#define NOINLINE __attribute__((noinline))

#define REQUIRE(condition) ((condition) ? (void)0 : give_up(#condition, __LINE__))
/* Each API's success is 0. */
#define SUCCEEDS(call) REQUIRE((call) == 0)
#define SCENARIO(function)  \
    {                       \
#function, function \
    }

struct scenario {
    const char *name;
    void (*run)(void);
};

static inline _Noreturn void give_up(const char *condition, int line)
{
    fprintf(stderr, "line %d: not so: %s\n", line, condition);
    exit(1);
}

/* Long enough for the tracer to have a look. */
static inline void linger(void)
{
    usleep(700 * 1000);
}

/* Long enough for it to earn a census, even under a sanitizer. */
static inline void await_census(void)
{
    sleep(4);
}

/* The table ends with an empty row. */
static inline int run_scenario(const struct scenario *scenarios, const char *name)
{
    while (scenarios->name && (!name || strcmp(scenarios->name, name) != 0))
        scenarios++;
    REQUIRE(scenarios->name);
    scenarios->run();
    return 0;
}

#endif
