/* What a figure leaves out or assumes, in words for the user. */
#ifndef MEMORY_CAVEATS_H
#define MEMORY_CAVEATS_H

#include "base/array.h"

enum caveat_kind {
    CAVEAT_NOTE,
    /* Evidence is missing, so the figure may be too low and passes no limit. */
    CAVEAT_MISSING,
};

struct caveat {
    enum caveat_kind kind;
    char *text;
};

/* Zero is empty. */
struct caveats {
    ARRAY_OF(struct caveat) list;
    bool any_missing;
};

/* A text is kept once, and only the first hundred of each kind are. */
bool caveats_add(struct caveats *caveats, enum caveat_kind kind, struct rtfit_error *error,
                 const char *format, ...) PRINTF_LIKE(4);
void caveats_release(struct caveats *caveats);

#endif
