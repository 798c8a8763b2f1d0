#include "report/escape.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define REPLACEMENT 0xfffd

/* The character at `*text`, which moves past it. */
static uint32_t decode(const char **text)
{
    uint32_t code;
    size_t length = text_character(*text, &code);

    *text += length > 0 ? length : 1;
    return length > 0 ? code : REPLACEMENT;
}

static bool is_plain_text(uint32_t code)
{
    return code == '\n' || code == '\t' ||
           (!text_is_control(code) && (code < REPLACEMENT || code > 0xffff));
}

/* Each character of `special` is printed as the text at its place in `escaped`. */
static void print_escaped(const char *text, const char *special, const char *const *escaped,
                          FILE *out)
{
    while (*text) {
        const char *start = text;
        const char *found = strchr(special, *text);
        uint32_t code = decode(&text);

        if (found)
            fputs(escaped[found - special], out);
        else if (is_plain_text(code))
            fwrite(start, 1, (size_t)(text - start), out);
        else
            fputs("\xef\xbf\xbd", out);
    }
}

void markup(FILE *out, const char *format, ...)
{
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    va_list arguments;

    va_start(arguments, format);
    for (; *format; format++) {
        if (*format != '%') {
            fputc(*format, out);
        } else if (*++format == 's') {
            print_escaped(va_arg(arguments, const char *), "&<>\"'", entities, out);
        } else if (text_starts_with(format, "zu")) {
            fprintf(out, "%zu", va_arg(arguments, size_t));
            format += 1;
        } else if (text_starts_with(format, ".2f")) {
            fprintf(out, "%.2f", va_arg(arguments, double));
            format += 2;
        } else if (*format == '%') {
            fputc('%', out);
        } else {
            abort();
        }
    }
    va_end(arguments);
}

void print_csv_text(const char *text, FILE *out)
{
    /* A spreadsheet that splits at semicolons ignores our quotes, so none may start a formula. */
    static const char *const escaped[] = {"\"\"", " ", " ", ","};
    char first = text[strspn(text, " \t\n")];

    fputs(first && strchr("=+-@", first) ? "\"'" : "\"", out);
    print_escaped(text, "\"\n\t;", escaped, out);
    fputc('"', out);
}

void print_json_text(const char *text, FILE *out)
{
    static const char *const escaped[] = {"\\\"", "\\\\", "\\n", "\\t"};

    fputc('"', out);
    print_escaped(text, "\"\\\n\t", escaped, out);
    fputc('"', out);
}
