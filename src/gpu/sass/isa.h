/* Builds an architecture's forms from the table in models/sass/. */
#ifndef GPU_SASS_ISA_H
#define GPU_SASS_ISA_H

#include "gpu/sass/form.h"
#include "gpu/sass/pool.h"

struct rtfit_sass_isa {
    unsigned sm;
    /* The first form for each value of the opcode bits. */
    const struct rtfit_sass_form *forms[OPCODE_COUNT];
    struct pool pool;
    /* In the list of those that rtfit_sass_isa_get has built. */
    struct rtfit_sass_isa *next;
};

/* Returns the text of a file of the table, such as "sass/index.isa", or NULL. */
typedef const char *sass_table_source(const char *name);

/* The caller frees the result with sass_isa_free. */
bool sass_isa_build(unsigned sm, sass_table_source *source, struct rtfit_sass_isa **isa,
                    struct rtfit_error *error);
void sass_isa_free(struct rtfit_sass_isa *isa);

#endif
