/* Operations on sets of registers. */
#ifndef GPU_FLOW_REGISTER_SET_H
#define GPU_FLOW_REGISTER_SET_H

#include <rtfit/sass.h>

#define GENERAL_WORDS 4

static inline void set_add(struct rtfit_sass_registers *set,
                           const struct rtfit_sass_registers *more)
{
    for (int i = 0; i < GENERAL_WORDS; i++)
        set->general[i] |= more->general[i];
    set->uniform |= more->uniform;
    set->barriers |= more->barriers;
    set->predicates |= more->predicates;
    set->uniform_predicates |= more->uniform_predicates;
}

static inline void set_remove(struct rtfit_sass_registers *set,
                              const struct rtfit_sass_registers *less)
{
    for (int i = 0; i < GENERAL_WORDS; i++)
        set->general[i] &= ~less->general[i];
    set->uniform &= ~less->uniform;
    set->barriers &= (uint16_t)~less->barriers;
    set->predicates &= (uint8_t)~less->predicates;
    set->uniform_predicates &= (uint8_t)~less->uniform_predicates;
}

static inline void set_keep(struct rtfit_sass_registers *set,
                            const struct rtfit_sass_registers *only)
{
    for (int i = 0; i < GENERAL_WORDS; i++)
        set->general[i] &= only->general[i];
    set->uniform &= only->uniform;
    set->barriers &= only->barriers;
    set->predicates &= only->predicates;
    set->uniform_predicates &= only->uniform_predicates;
}

static inline bool set_is_empty(const struct rtfit_sass_registers *set)
{
    return (set->general[0] | set->general[1] | set->general[2] | set->general[3] | set->uniform |
            set->barriers | set->predicates | set->uniform_predicates) == 0;
}

/* As set_add, and says whether that added anything. */
static inline bool set_grow(struct rtfit_sass_registers *set,
                            const struct rtfit_sass_registers *more)
{
    struct rtfit_sass_registers added = *more;

    set_remove(&added, set);
    set_add(set, more);
    return !set_is_empty(&added);
}

static inline void set_add_general(struct rtfit_sass_registers *set, unsigned number)
{
    set->general[number / 64] |= UINT64_C(1) << number % 64;
}

static inline struct rtfit_sass_registers set_of_everything(void)
{
    return (struct rtfit_sass_registers){
        .general = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX >> 1},
        .uniform = UINT64_MAX >> 1,
        .barriers = UINT16_MAX,
        .predicates = (1U << RTFIT_SASS_PT) - 1,
        .uniform_predicates = (1U << RTFIT_SASS_PT) - 1,
    };
}

#endif
