/*
 * Mutation tests. A mutation plants one fault, at a place where it can tell from the instructions
 * alone that it is one, and the checker has to report it under the right rule.
 */
#ifndef GPU_CHECK_MUTANT_H
#define GPU_CHECK_MUTANT_H

#include <rtfit/gpu_check.h>

#include "gpu/patch/sample.h"
#include "support/test.h"

#define RULE(name) (1U << RTFIT_GPU_RULE_##name)

typedef struct rtfit_sass_instruction instruction;

struct mutant {
    /* The function before the mutation, and, where it is a rewrite, what from. */
    const struct rtfit_cubin_function *function;
    const struct rtfit_cubin_function *original;
    const struct rtfit_flow *flow;
    const instruction *code;
    size_t count;
    /* A copy of the cubin to change. */
    uint8_t *image;
    /* Set it to the instruction that the finding has to name. */
    const instruction *named;
};

/* Plants a fault at an instruction that can run. False, with nothing changed, where it does not
 * fit. */
typedef bool mutation(struct mutant *mutant, const instruction *at);

/*
 * Tries a mutation on each corpus source for sm_87 and sm_90, rewritten by `tool` unless that is
 * NULL. It plants a few in each, or all with EVERY_MUTANT set in the environment. `sources` has
 * spaces between them, and ":G" after one that is to be the debug build.
 */
void assert_caught(mutation *mutate, unsigned rules, test_tool *tool, const char *sources);

void mutant_write(struct mutant *mutant, const instruction *changed);
void mutant_erase(struct mutant *mutant, const instruction *at);
/* The mutant's copy of some bytes of the cubin. */
uint8_t *mutant_bytes(struct mutant *mutant, const void *bytes);
/* The data of one of the function's attributes, after the symbol's number if it has one, or NULL.
 */
uint8_t *mutant_attribute(struct mutant *mutant, uint8_t name);
void store_u32(uint8_t *at, uint32_t value);

bool is(const instruction *at, const char *opcode);
bool reads_register(const instruction *at, unsigned number);
bool writes_register(const instruction *at, unsigned number);

#endif
