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
        return FAIL(error, "it is not a text file");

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

char *text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    char *end = text + strlen(text);

    while (end > text && isspace((unsigned char)end[-1]))
        end--;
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
