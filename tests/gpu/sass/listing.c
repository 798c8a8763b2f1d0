#include "listing.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "support/test.h"

char *without_spaces(char *text)
{
    char *end = text;

    for (const char *letter = text; *letter; letter++) {
        if (*letter != ' ' && *letter != '\t')
            *end++ = *letter;
    }
    *end = '\0';
    return text;
}

static void add_line(struct listing *listing, const char *function, char *line)
{
    struct listed listed = {.function = function};
    struct rtfit_error error;
    char *text;

    listed.offset = strtoull(line + strlen("/*"), &text, 16);
    text += strlen("*/");
    char *comment = strstr(text, "/* 0x");

    if (comment) {
        listed.word.bits[0] = strtoull(comment + strlen("/*"), NULL, 16);
        *comment = '\0';
    }
    text[strcspn(text, ";")] = '\0';
    listed.text = without_spaces(text);
    assert_ok(ARRAY_PUSH(&listing->lines, listed, &error), error);
}

struct listing listing_read(const char *path)
{
    struct file_contents contents;
    struct rtfit_error error;
    const char *function = "";

    assert_ok(file_read(path, SIZE_MAX / 2, &contents, &error), error);
    struct listing listing = {.storage = contents.bytes};
    struct line_reader reader = {.rest = contents.bytes};

    for (char *line; (line = text_next_line(&reader));) {
        if (text_starts_with(line, "Function : "))
            function = line + strlen("Function : ");
        else if (text_starts_with(line, "/* 0x") && listing.lines.count > 0)
            listing.lines.items[listing.lines.count - 1].word.bits[1] =
                strtoull(line + strlen("/*"), NULL, 16);
        else if (text_starts_with(line, "/*"))
            add_line(&listing, function, line);
    }
    return listing;
}

void listing_free(struct listing *listing)
{
    free(listing->storage);
    free(listing->lines.items);
}

const struct rtfit_sass_isa *isa_of(unsigned sm)
{
    const struct rtfit_sass_isa *isa;
    struct rtfit_error error;

    assert_ok(rtfit_sass_isa_get(sm, &isa, &error), error);
    return isa;
}
