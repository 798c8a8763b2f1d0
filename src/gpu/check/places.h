/* Every kind of register under one numbering, so that a rule treats them all alike. */
#ifndef GPU_CHECK_PLACES_H
#define GPU_CHECK_PLACES_H

#include <stdio.h>

#include <rtfit/sass.h>

/* R0 is place 0, and each other file starts here. */
enum {
    PLACE_STACK_POINTER = 1,
    PLACE_UNIFORM = 256,
    PLACE_PREDICATE = 320,
    PLACE_UNIFORM_PREDICATE = 328,
    PLACE_BARRIER = 336,
    PLACE_COUNT = 352,
    NO_PLACE = PLACE_COUNT,
};

#define PLACE_WORDS 6

struct places {
    uint64_t words[PLACE_WORDS];
};

struct place_name {
    char text[16];
};

static inline struct places places_of(const struct rtfit_sass_registers *set)
{
    return (struct places){{
        set->general[0],
        set->general[1],
        set->general[2],
        set->general[3],
        set->uniform,
        set->predicates | (uint64_t)set->uniform_predicates << 8 | (uint64_t)set->barriers << 16,
    }};
}

static inline bool places_has(const struct places *set, unsigned place)
{
    return set->words[place / 64] >> place % 64 & 1;
}

static inline void places_put(struct places *set, unsigned place)
{
    set->words[place / 64] |= UINT64_C(1) << place % 64;
}

static inline void places_take(struct places *set, unsigned place)
{
    set->words[place / 64] &= ~(UINT64_C(1) << place % 64);
}

static inline bool places_meet(const struct places *one, const struct places *other)
{
    uint64_t common = 0;

    for (int i = 0; i < PLACE_WORDS; i++)
        common |= one->words[i] & other->words[i];
    return common != 0;
}

static inline bool places_any(const struct places *set)
{
    return places_meet(set, set);
}

static inline struct places places_common(const struct places *one, const struct places *other)
{
    struct places common;

    for (int i = 0; i < PLACE_WORDS; i++)
        common.words[i] = one->words[i] & other->words[i];
    return common;
}

/* Returns whether that added anything. */
static inline bool places_add(struct places *set, const struct places *more)
{
    uint64_t added = 0;

    for (int i = 0; i < PLACE_WORDS; i++) {
        added |= more->words[i] & ~set->words[i];
        set->words[i] |= more->words[i];
    }
    return added != 0;
}

static inline void places_remove(struct places *set, const struct places *less)
{
    for (int i = 0; i < PLACE_WORDS; i++)
        set->words[i] &= ~less->words[i];
}

/* The lowest place from `from` on that is in both, or NO_PLACE. */
static inline unsigned places_next_common(const struct places *one, const struct places *other,
                                          unsigned from)
{
    uint64_t wanted = UINT64_MAX << from % 64;

    for (unsigned i = from / 64; i < PLACE_WORDS; i++, wanted = UINT64_MAX) {
        uint64_t common = one->words[i] & other->words[i] & wanted;

        if (common)
            return i * 64 + (unsigned)__builtin_ctzll(common);
    }
    return NO_PLACE;
}

/* One more than the number of the highest general register, or 0. */
static inline unsigned places_general_end(const struct places *set)
{
    for (unsigned i = PLACE_UNIFORM / 64; i-- > 0;) {
        if (set->words[i])
            return i * 64 + 64 - (unsigned)__builtin_clzll(set->words[i]);
    }
    return 0;
}

/* All that a warp has only one of: uniform registers and predicates, and barriers. */
static inline struct places places_of_warp(void)
{
    return (struct places){{[4] = UINT64_MAX, [5] = ~UINT64_C(0xff)}};
}

/* What a callee keeps by the ABI: R1, R2, R16 to R31, and the upper half of each eight beyond. */
static inline struct places places_kept_by_callee(void)
{
    const uint64_t halves = 0xf0f0f0f0f0f0f0f0;

    return (struct places){{0xf0f0f0f0ffff0006, halves, halves, halves, 0, 0xffff0000}};
}

static inline struct places places_all(void)
{
    return (struct places){
        {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX >> 1, UINT64_MAX >> 1, 0xffff7f7f}};
}

static inline struct place_name place_name(unsigned place)
{
    static const struct {
        unsigned first;
        const char *prefix;
    } files[] = {{PLACE_BARRIER, "B"},
                 {PLACE_UNIFORM_PREDICATE, "UP"},
                 {PLACE_PREDICATE, "P"},
                 {PLACE_UNIFORM, "UR"},
                 {0, "R"}};
    struct place_name name;
    size_t file = 0;

    while (place < files[file].first)
        file++;
    snprintf(name.text, sizeof(name.text), "%s%u", files[file].prefix, place - files[file].first);
    return name;
}

#endif
