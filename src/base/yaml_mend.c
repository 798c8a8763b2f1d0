#include "base/yaml_mend.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define MAX_TITLE_LINES 100

/* A tab is as wide as "- ". Beside lines that spaces indent, its width would be a guess. */
static bool tabs_alone_indent(const char *text)
{
    for (const char *line = text; *line; line += *line == '\n') {
        char first = line[strspn(line, " \t")];

        if (*line == ' ' && first && first != '\n' && first != '#')
            return false;
        line += strcspn(line, "\n");
    }
    return true;
}

/* Returns the end of the copy, which is at most twice as long. */
static char *copy_line(const char *line, const char *end, bool widen_tabs, char *to)
{
    const char *content = text_skip_spaces(line);

    if (content == end || *content == '#')
        line = content;
    for (char before = ' '; line < end; before = to[-1]) {
        size_t space = text_space_length(line);

        if (*line == '\t' && line < content && widen_tabs) {
            to = stpcpy(to, "  ");
        } else if (space > 1 && (strchr(":-, ", before) || line + space == end)) {
            *to++ = ' ';
            line += space - 1;
        } else {
            *to++ = *line;
        }
        line++;
    }
    return to;
}

static void mend_spaces(const char *text, char *to)
{
    bool widen_tabs = tabs_alone_indent(text);

    while (*text) {
        const char *end = strchrnul(text, '\n');

        to = copy_line(text, end, widen_tabs, to);
        text = end;
        if (*text)
            *to++ = *text++;
    }
    *to = '\0';
}

static bool has_key(const char *line, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (line[i] == ':' && strchr(" \t\n", line[i + 1]))
            return true;
    }
    return false;
}

/* Where the first key's line begins, if only a title and comments are above it, or else NULL. */
static char *find_first_key(char *line)
{
    for (size_t i = 0; *line && i <= MAX_TITLE_LINES; i++) {
        size_t length = strcspn(line, "\n");
        const char *start = line + strspn(line, " ");

        if (strchr("{[%?", *start) || text_starts_with(start, "- "))
            return NULL;
        if (*start != '#' && has_key(line, length))
            return line;
        line += length + (line[length] == '\n');
    }
    return NULL;
}

bool yaml_mend(const char *text, char **mended, struct yaml_value *titles,
               struct rtfit_error *error)
{
    *mended = calloc(2 * strlen(text) + 1, 1);
    if (!*mended)
        return FAIL_NO_MEMORY(error);
    mend_spaces(text, *mended);

    const char *first_key = find_first_key(*mended);
    size_t number = 1;

    for (char *line = *mended; first_key && line < first_key; number++) {
        size_t length = strcspn(line, "\n");
        bool is_title = *line != '#' && strspn(line, "-= ") < length;

        if (is_title) {
            struct yaml_value title = {.file = titles->file, .line = number};

            if (!ARRAY_PUSH(&titles->children, title, error))
                return false;
            titles->children.items[titles->children.count - 1].text = strndup(line, length);
            if (!titles->children.items[titles->children.count - 1].text)
                return FAIL_NO_MEMORY(error);
        }
        if (length > 0)
            *line = '#';
        line += length + 1;
    }
    return true;
}
