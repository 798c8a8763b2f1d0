/* Reads the sets, definitions and words of the table's text. docs/sass.md has the notation. */
#ifndef GPU_SASS_NOTATION_H
#define GPU_SASS_NOTATION_H

#include <search.h>

#include "gpu/sass/draft.h"
#include "gpu/sass/pool.h"

struct notation {
    /* Holds everything that is read. */
    struct pool *pool;
    struct hsearch_data sets;
    struct hsearch_data definitions;
    /* What is left of the current statement. It is cut up in place, and must outlive `sets`. */
    char *rest;
    struct rtfit_error *error;
};

bool notation_open(struct notation *notation, struct pool *pool, struct rtfit_error *error);
void notation_close(struct notation *notation);

/* The statement's next token, or NULL at its end. */
char *notation_token(struct notation *notation);

/* Each reads the rest of its statement. */
bool notation_read_set(struct notation *notation);
bool notation_read_definition(struct notation *notation);
bool notation_read_choice(struct notation *notation, const struct alternative **choice);

/* A set whose one name is `text`. */
bool notation_text(struct notation *notation, const char *text, const struct sass_set **set);
/* `base` is as for strtoull. */
bool notation_number(struct notation *notation, const char *text, int base, uint64_t limit,
                     uint64_t *number);

#endif
