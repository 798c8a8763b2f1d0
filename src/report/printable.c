#include "report/printable.h"

#include <string.h>

#include "base/text.h"

/* The bytes at `text` that go together, and whether they may be printed. */
static size_t next_character(const char *text, bool *is_safe)
{
    uint32_t code;
    size_t length = text_character(text, &code);

    *is_safe = length > 0 && !text_is_control(code);
    return length > 0 ? length : 1;
}

void print_printable(const char *text, FILE *out)
{
    for (size_t length; *text; text += length) {
        bool is_safe;

        length = next_character(text, &is_safe);
        fwrite(is_safe ? text : "?", 1, is_safe ? length : 1, out);
    }
}

void make_printable(char *text)
{
    char *to = text;

    for (size_t length; *text; text += length) {
        bool is_safe;

        length = next_character(text, &is_safe);
        memmove(to, is_safe ? text : "?", is_safe ? length : 1);
        to += is_safe ? length : 1;
    }
    *to = '\0';
}

struct printable printable(const char *text)
{
    struct printable copy;

    text_copy(copy.text, sizeof(copy.text), text);
    make_printable(copy.text);
    return copy;
}
