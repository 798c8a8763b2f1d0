/* A form in the making, and the words of the table that add to one. */
#ifndef GPU_SASS_DRAFT_H
#define GPU_SASS_DRAFT_H

#include "gpu/sass/form.h"

struct draft {
    struct rtfit_sass_form form;
    unsigned sm;
    /* The bits that belong to fields. */
    uint64_t covered[2];
    /* It asks for another architecture, or for two values of one bit, so it makes no form. */
    bool rejected;
    /* What is wrong with its row, or NULL. */
    const char *fault;
    bool is_bfloat;
    bool is_unsized;
    bool has_sizing_modifier;
    unsigned fixed_bytes;
    /* The lane that `x2` and `sized` apply to. It counts registers, or else bytes. */
    uint16_t width_lane;
    bool width_in_bytes;
};

struct word;

/* What a keyword is written with. */
enum keyword_syntax {
    /* KEYWORD@POSITION[:LENGTH] */
    TAKES_FIELD = 1 << 0,
    /* KEYWORD:ARGUMENT */
    TAKES_NUMBER = 1 << 1,
    TAKES_SET = 1 << 2,
    TAKES_TEXT = 1 << 3,
    /* It describes the operand before it. */
    FOLLOWS_OPERAND = 1 << 4,
};

struct keyword {
    const char *name;
    void (*apply)(struct draft *draft, const struct word *word);
    unsigned syntax;
    /* A kind, a flag or the like, for `apply`. */
    unsigned detail;
};

/* One of the alternatives of a choice. */
struct alternative {
    struct word *words;
    struct alternative *next;
};

struct word {
    /* NULL where the word is a choice. */
    const struct keyword *keyword;
    const struct alternative *alternatives;
    struct word *next;
    uint8_t position;
    uint8_t length;
    uint64_t number;
    /* Text is a set of one. */
    const struct sass_set *set;
};

/* The words that have a syntax of their own: 72:4=15, .X or .FTZ@80 or .rounding@78:2, and x2. */
extern const struct keyword keyword_fixed;
extern const struct keyword keyword_modifier;
extern const struct keyword keyword_width;

/* NULL where there is none. */
const struct keyword *keyword_find(const char *name);

/* An opcode under 0x200 leaves bits 9 to 11 to the row's words. */
void draft_start(struct draft *draft, unsigned sm, const struct sass_name *name, unsigned opcode);
void draft_apply(struct draft *draft, const struct word *word);
/* Completes `draft->form`, or sets `draft->fault`. */
void draft_finish(struct draft *draft);

/* For the keywords. */
void draft_fix(struct draft *draft, unsigned position, unsigned length, uint64_t value);
void draft_cover(struct draft *draft, unsigned position, unsigned length);
void draft_add_field(struct draft *draft, const struct word *word, size_t lane, unsigned shift);
/* False, with the fault noted, where `count` has reached `limit`. */
bool draft_has_room(struct draft *draft, size_t count, size_t limit);

#endif
