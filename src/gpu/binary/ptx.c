#include "gpu/binary/ptx.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct token {
    const char *start;
    /* 0 at the end of the text. */
    size_t length;
};

static const char *after(const char *text, const char *closing)
{
    const char *found = strstr(text, closing);

    return found ? found + strlen(closing) : text + strlen(text);
}

static const char *skip_space_and_comments(const char *text)
{
    for (;;) {
        if (isspace((unsigned char)text[0]))
            text++;
        else if (text[0] == '/' && text[1] == '/')
            text = after(text, "\n");
        else if (text[0] == '/' && text[1] == '*')
            text = after(text + 2, "*/");
        else
            return text;
    }
}

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '%' || c == '.';
}

/* A word, a string or one mark. */
static struct token token_after(struct token previous)
{
    const char *start = skip_space_and_comments(previous.start + previous.length);
    const char *end = start;

    while (is_in_word(*end))
        end++;
    if (*start == '"')
        end = after(start + 1, "\"");
    else if (end == start && *start)
        end++;
    return (struct token){start, (size_t)(end - start)};
}

static bool token_is(struct token token, const char *word)
{
    return token.length == strlen(word) && memcmp(token.start, word, token.length) == 0;
}

bool ptx_read_target(const char *text, unsigned *sm, struct arch_name *arch)
{
    struct token version = token_after((struct token){text, 0});
    struct token target = token_after(token_after(version));
    const char *name = token_after(target).start;
    char *suffix = NULL;

    if (!token_is(version, ".version") || !token_is(target, ".target") ||
        strncmp(name, "sm_", 3) != 0)
        return false;
    *sm = (unsigned)strtoul(name + 3, &suffix, 10);
    *arch = arch_name(*sm, islower((unsigned char)*suffix) ? suffix : "");
    return true;
}

/* A kernel may also be declared, with a semicolon in place of its body. */
static bool has_body(struct token token)
{
    while (token.length > 0 && !token_is(token, "{") && !token_is(token, ";")) {
        /* A pragma may stand before the body, and has a semicolon of its own. */
        if (token_is(token, ".pragma"))
            token = token_after(token_after(token));
        token = token_after(token);
    }
    return token_is(token, "{");
}

const char *ptx_next_kernel(char **rest)
{
    struct token token = token_after((struct token){*rest, 0});

    for (; token.length > 0; token = token_after(token)) {
        if (!token_is(token, ".entry") || !has_body(token))
            continue;
        struct token name = token_after(token);
        char *end = *rest + (name.start - *rest) + name.length;

        *rest = *end ? end + 1 : end;
        *end = '\0';
        return name.start;
    }
    return NULL;
}
