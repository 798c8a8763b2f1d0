#include "base/shell_words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PLAIN "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=.,:/@%"
#define BLANKS " \t"
#define FOR_A_SHELL "\"|&;<>$*`\n"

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

/* Unquotes one word into `word`, and moves `*rest` to the next. */
static bool take_word(const char **rest, char *word, struct rtfit_error *error)
{
    const char *text = *rest;
    bool quoted = false;

    for (; *text && (quoted || !strchr(BLANKS, *text)); text++) {
        if (*text == '\'')
            quoted = !quoted;
        else if (*text == '\\' && !quoted && text[1])
            *word++ = *++text;
        else if (!quoted && strchr(FOR_A_SHELL, *text))
            return FAIL(error, "no shell reads it, so '%c' would not have its meaning", *text);
        else
            *word++ = *text;
    }
    *word = '\0';
    *rest = text + strspn(text, BLANKS);
    return !quoted || FAIL(error, "a quote is not closed");
}

bool shell_words_split(const char *text, struct word_list *words, struct rtfit_error *error)
{
    char *word = malloc(strlen(text) + 1);
    bool ok = word || FAIL_NO_MEMORY(error);

    for (text += strspn(text, BLANKS); ok && *text;)
        ok = take_word(&text, word, error) && word_list_add(words, error, "%s", word);
    free(word);
    return ok;
}
