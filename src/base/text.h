/* Text as people save it. Every text input goes through here, so all accept the same forms. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdint.h>

#include "base/file.h"

/*
 * Rewrites `contents` as UTF-8 with LF line ends and no byte-order mark. It may be UTF-8 or
 * UTF-16, with any line ends. Fails on what is not text.
 */
bool text_normalise(struct file_contents *contents, struct rtfit_error *error);

/* file_read and text_normalise. */
bool text_read(const char *path, size_t limit_bytes, struct file_contents *contents,
               struct rtfit_error *error);

/* Walks normalised text, which it cuts up in place. Start it as {.rest = text}. */
struct line_reader {
    char *rest;
    /* Of the line last returned, from 1. */
    size_t number;
    /* That line had no line end, so the file may have been cut short in it. */
    bool unterminated;
};

/* The next line that is not blank, trimmed, or NULL at the end. */
char *text_next_line(struct line_reader *reader);

/* The length of the UTF-8 character at `start`, or 0 where there is none. */
size_t text_character(const char *start, uint32_t *code);
/* A control character, or one that turns the direction of writing. */
bool text_is_control(uint32_t code);

/* The bytes of the space, tab or no-break space at `text`, or 0. */
size_t text_space_length(const char *text);
const char *text_skip_spaces(const char *text);

/* Removes white space from both ends, in place. */
char *text_trim(char *text);

/*
 * Cuts a line of delimited cells in place, trimming each and undoing "quoting". Returns how many
 * the line has, which may be more than the `capacity` that were stored.
 */
size_t text_split_cells(char *line, char delimiter, char **cells, size_t capacity);

bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

/* Copies as much as fits, and always ends the copy. */
void text_copy(char *to, size_t to_size, const char *from);

#endif
