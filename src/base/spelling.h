/* Finds the name that a mistyped word was meant to be. */
#ifndef BASE_SPELLING_H
#define BASE_SPELLING_H

#include <stddef.h>

/* Start it as {.word = "predcit"}, and offer it each name. */
struct spelling {
    const char *word;
    /* Borrowed. NULL while no name is near enough to suggest. */
    const char *nearest;
    size_t edits;
};

/* A name is near where a third of the word's letters, or fewer, are wrong, missing or swapped. */
void spelling_offer(struct spelling *spelling, const char *name);

#endif
