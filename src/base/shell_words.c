#include "base/shell_words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PLAIN "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=.,:/@%"

static void put_word(const char *word, FILE *out)
{
    if (*word && word[strspn(word, PLAIN)] == '\0') {
        fputs(word, out);
        return;
    }
    fputc('\'', out);
    for (; *word; word++) {
        if (*word == '\'')
            fputs("'\\''", out);
        else
            fputc(*word, out);
    }
    fputc('\'', out);
}

bool shell_words_join(char *const *words, char **text, struct rtfit_error *error)
{
    size_t size;
    FILE *out = open_memstream(text, &size);

    if (!out)
        return FAIL_NO_MEMORY(error);
    for (char *const *word = words; *word; word++) {
        if (word != words)
            fputc(' ', out);
        put_word(*word, out);
    }
    return fclose(out) == 0 || FAIL_NO_MEMORY(error);
}

/* Unquotes one word into `word`, and returns what follows it. */
static const char *take_word(const char *text, char *word)
{
    bool quoted = false;

    for (; *text && (quoted || *text != ' '); text++) {
        if (*text == '\'')
            quoted = !quoted;
        else if (*text == '\\' && !quoted && text[1])
            *word++ = *++text;
        else
            *word++ = *text;
    }
    *word = '\0';
    return text + strspn(text, " ");
}

bool shell_words_split(const char *text, struct word_list *words, struct rtfit_error *error)
{
    char *word = malloc(strlen(text) + 1);
    bool ok = word || FAIL_NO_MEMORY(error);

    while (ok && *text) {
        text = take_word(text, word);
        ok = word_list_add(words, error, "%s", word);
    }
    free(word);
    return ok;
}
