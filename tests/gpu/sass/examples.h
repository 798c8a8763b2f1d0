/* Instructions from the corpus, with the offsets, bits and text that cuobjdump gave for them. */
#ifndef GPU_SASS_EXAMPLES_H
#define GPU_SASS_EXAMPLES_H

#include "listing.h"

/* `start` is the beginning of an example's text. */
struct rtfit_sass_instruction example(const char *start);

/* Prints it, into a buffer that lives until the next call. */
const char *text_of(const struct rtfit_sass_instruction *instruction);

/* An instruction with an opcode that no architecture has, under @P2, with a stall count of 5. */
struct rtfit_sass_instruction unknown_example(void);

#endif
