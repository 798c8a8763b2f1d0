#include "base/text.h"

#include <ctype.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

/* iconv's name for the encoding where it is UTF-16, judged by the mark or by ASCII's zeros. */
static const char *utf16_encoding(const struct file_contents *contents)
{
    const unsigned char *b = (const unsigned char *)contents->bytes;

    if (contents->size < 4)
        return NULL;
    if ((b[0] == 0xff && b[1] == 0xfe) || (b[0] && !b[1] && b[2] && !b[3]))
        return "UTF-16LE";
    if ((b[0] == 0xfe && b[1] == 0xff) || (!b[0] && b[1] && !b[2] && b[3]))
        return "UTF-16BE";
    return NULL;
}

static bool convert_to_utf8(struct file_contents *contents, const char *encoding,
                            struct rtfit_error *error)
{
    iconv_t converter = iconv_open("UTF-8", encoding);

    if (converter == (iconv_t)-1)
        return FAIL_ERRNO(error, "cannot convert from %s; save the file as UTF-8", encoding);
    size_t in_left = contents->size;
    size_t out_left = contents->size / 2 * 3;
    char *converted = calloc(out_left + 1, 1);
    char *in = contents->bytes;
    char *out = converted;
    bool ok = converted && iconv(converter, &in, &in_left, &out, &out_left) != (size_t)-1;

    /* The head of a file may end in half a character. */
    ok = ok || (converted && errno == EINVAL && contents->size == FILE_HEAD_BYTES);

    iconv_close(converter);
    if (!converted)
        return FAIL_NO_MEMORY(error);
    if (!ok) {
        free(converted);
        return FAIL(error, "it is not valid %s text", encoding);
    }
    free(contents->bytes);
    *contents = (struct file_contents){converted, (size_t)(out - converted)};
    return true;
}

bool text_normalise(struct file_contents *contents, struct rtfit_error *error)
{
    const char *encoding = utf16_encoding(contents);

    if (encoding && !convert_to_utf8(contents, encoding, error))
        return false;
    if (memchr(contents->bytes, '\0', contents->size))
        return FAIL(error, "it is not a text file: it has a NUL character");

    const char *from = contents->bytes;
    char *to = contents->bytes;

    if (text_starts_with(from, "\xef\xbb\xbf"))
        from += 3;
    for (; *from; from++) {
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n')
            *to++ = '\n';
    }
    *to = '\0';
    contents->size = (size_t)(to - contents->bytes);
    return true;
}

bool text_read(const char *path, size_t limit_bytes, struct file_contents *contents,
               struct rtfit_error *error)
{
    if (!file_read(path, limit_bytes, contents, error))
        return false;
    if (text_normalise(contents, error))
        return true;
    free(contents->bytes);
    *contents = (struct file_contents){0};
    return FAIL_AT(error, "%s", path);
}

char *text_next_line(struct line_reader *reader)
{
    while (reader->rest) {
        char *line = text_trim(strsep(&reader->rest, "\n"));

        reader->number++;
        reader->unterminated = !reader->rest;
        if (*line)
            return line;
    }
    return NULL;
}

size_t text_character(const char *start, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *text = (const unsigned char *)start;
    size_t length = (size_t)__builtin_clz(~((uint32_t)*text << 24));

    *code = *text & (0x7fU >> length);
    if (length == 0)
        return 1;
    if (length == 1 || length > 4)
        return 0;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (text[i] & 0x3fU);
    }
    bool surrogate = *code >= 0xd800 && *code <= 0xdfff;

    return *code < smallest[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

bool text_is_control(uint32_t code)
{
    return code < ' ' || (code >= 0x7f && code <= 0x9f) || (code >= 0x202a && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

size_t text_space_length(const char *text)
{
    const unsigned char *b = (const unsigned char *)text;

    if (b[0] == 0xc2 && b[1] == 0xa0)
        return 2;
    /* U+2000 to U+200A, and the narrow U+202F. */
    if (b[0] == 0xe2 && b[1] == 0x80 && ((b[2] >= 0x80 && b[2] <= 0x8a) || b[2] == 0xaf))
        return 3;
    return b[0] == ' ' || b[0] == '\t';
}

const char *text_skip_spaces(const char *text)
{
    for (size_t length; (length = text_space_length(text));)
        text += length;
    return text;
}

static size_t blank_length(const char *text)
{
    return isspace((unsigned char)*text) ? 1 : text_space_length(text);
}

char *text_trim(char *text)
{
    for (size_t length; (length = blank_length(text));)
        text += length;
    char *end = text + strlen(text);

    for (size_t back = 1; back <= 3 && back <= (size_t)(end - text); back++) {
        if (blank_length(end - back) == back) {
            end -= back;
            back = 0;
        }
    }
    *end = '\0';
    return text;
}

/* Ends the cell at `from` and returns where the next begins, or NULL after the last. */
static char *cut_cell(char *from, char delimiter)
{
    char *to = from;
    bool quoted = false;

    for (; *from && (quoted || *from != delimiter); from++) {
        if (*from != '"')
            *to++ = *from;
        else if (quoted && from[1] == '"')
            *to++ = *from++;
        else
            quoted = !quoted;
    }
    char *next = *from ? from + 1 : NULL;

    *to = '\0';
    return next;
}

size_t text_split_cells(char *line, char delimiter, char **cells, size_t capacity)
{
    size_t count = 0;

    while (line) {
        char *cell = line;

        line = cut_cell(cell, delimiter);
        if (count < capacity)
            cells[count] = text_trim(cell);
        count++;
    }
    return count;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t suffix_length = strlen(suffix);

    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

void text_copy(char *to, size_t to_size, const char *from)
{
    size_t length = strnlen(from, to_size - 1);

    memcpy(to, from, length);
    to[length] = '\0';
}
