/* Made-up instructions of every form in the table, most of which no compiler has emitted for us. */
#ifndef GPU_SASS_SAMPLES_H
#define GPU_SASS_SAMPLES_H

#include "listing.h"

typedef ARRAY_OF(struct word) word_array;

/* Words that the decoder accepts, the same ones every time. The caller frees the items. */
word_array sample_every_form(unsigned sm, unsigned per_form);

/* The name that NVIDIA's tools have for all that the table knows of an architecture: "90a". */
const char *fullest_variant(unsigned sm);

#endif
