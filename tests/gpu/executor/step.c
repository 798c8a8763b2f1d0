#include "step.h"

#include <stdio.h>
#include <string.h>

#include "base/array.h"

#define MODIFIER_NAME(name) #name,

static const char *const modifier_names[] = {EACH_MODIFIER(MODIFIER_NAME)};

/* In the order of their sets of outcomes. */
static const char *const comparisons[] = {"F",   "LT",  "EQ",  "LE",  "GT",  "NE",  "GE",  "NUM",
                                          "NAN", "LTU", "EQU", "LEU", "GTU", "NEU", "GEU", "T"};

static const struct operation *const tables[] = {
    integer_operations,    logic_operations,    real_operations,
    conversion_operations, exchange_operations, special_operations,
    memory_operations,     atomic_operations,   control_operations,
};

static const struct operation *find_operation(const char *opcode)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const struct operation *row = tables[i]; row->opcode; row++) {
            if (strcmp(row->opcode, opcode) == 0)
                return row;
        }
    }
    return NULL;
}

static bool lists(const char *list, const char *word)
{
    size_t length = strlen(word);

    for (const char *at = strstr(list, word); at; at = strstr(at + 1, word)) {
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    }
    return false;
}

/* A row that lists "compare" takes any comparison. */
static bool note_modifier(struct step *step, const char *modifier)
{
    for (unsigned i = 0; i < COUNT_OF(comparisons); i++) {
        if (strcmp(comparisons[i], modifier) == 0 && lists(step->operation->modifiers, "compare")) {
            step->comparison = i;
            return true;
        }
    }
    for (size_t i = 0; i < MODIFIER_COUNT; i++)
        step->has[i] |= strcmp(modifier_names[i], modifier) == 0;
    return lists(step->operation->modifiers, modifier);
}

static unsigned count_registers(const struct step *step)
{
    for (unsigned word = 4; word-- > 0;) {
        uint64_t used = step->reads.general[word] | step->writes.general[word];

        if (used)
            return 64 * word + 64 - (unsigned)__builtin_clzll(used);
    }
    return 0;
}

/* The chips with many double-precision units give them a fixed latency, as sm_90 does R2UR. */
static enum queue queue_of(const struct step *step, unsigned sm)
{
    enum queue queue = step->operation->queue;

    if (!(step->instruction.properties & RTFIT_SASS_ASYNCHRONOUS))
        return QUEUE_NONE;
    if (queue == QUEUE_DOUBLE && (sm == 80 || sm == 90))
        return QUEUE_NONE;
    return sm == 90 && strcmp(step->operation->opcode, "R2UR") == 0 &&
                   step->instruction.control.write_scoreboard == RTFIT_SASS_NO_SCOREBOARD
               ? QUEUE_NONE
               : queue;
}

bool step_prepare(struct step *step, unsigned sm, struct rtfit_error *error)
{
    const struct rtfit_sass_instruction *instruction = &step->instruction;
    const char *opcode = rtfit_sass_opcode(instruction);
    char text[RTFIT_SASS_TEXT_BYTES];
    char *rest;

    step->operation = find_operation(opcode);
    if (!step->operation && opcode[0] == 'U' && (instruction->properties & RTFIT_SASS_UNIFORM))
        step->operation = find_operation(opcode + 1);
    if (!step->operation)
        return FAIL(error, "the executor does not know this instruction");
    rtfit_sass_mnemonic(instruction, text);
    snprintf(step->mnemonic, sizeof(step->mnemonic), "%.63s", text);
    strtok_r(text, ".", &rest);
    for (const char *modifier; (modifier = strtok_r(NULL, ".", &rest));) {
        if (!note_modifier(step, modifier))
            return FAIL(error, "the executor does not know .%s on this instruction", modifier);
    }
    rtfit_sass_effects(instruction, &step->reads, &step->writes);
    step->register_count = count_registers(step);
    step->queue = queue_of(step, sm);
    return true;
}

static bool combine(const struct step *step, bool a, bool b)
{
    if (step->has[MOD_XOR])
        return a != b;
    return step->has[MOD_OR] ? a || b : a && b;
}

void set_predicates(const struct step *step, uint64_t *v, bool holds, bool other)
{
    v[0] = combine(step, holds, other);
    v[1] = combine(step, !holds, other);
}
