/* A command line as one text that a shell would read back as the same words. */
#ifndef BASE_SHELL_WORDS_H
#define BASE_SHELL_WORDS_H

#include "base/word_list.h"

/* The caller frees `text`. */
bool shell_words_join(char *const *words, char **text, struct rtfit_error *error);
/* Undoes shell_words_join. Nothing is expanded or run, so what only a shell could read is refused.
 */
bool shell_words_split(const char *text, struct word_list *words, struct rtfit_error *error);

#endif
