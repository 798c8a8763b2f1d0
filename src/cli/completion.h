/* What a shell may offer for the word that is being typed. */
#ifndef CLI_COMPLETION_H
#define CLI_COMPLETION_H

#include <stdio.h>

/* `words` follow "rtfit" and end with NULL. Prints nothing where a file's name is due. */
void print_completions(char **words, FILE *out);

#endif
