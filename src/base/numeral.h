/* Numbers as people and spreadsheets write them: 1234.5, 1 234,5, 1,234,567 or 1.2345E+03. */
#ifndef BASE_NUMERAL_H
#define BASE_NUMERAL_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* digits * 10^exponent. */
struct numeral {
    uint64_t digits;
    int exponent;
    /* The mark between thousands and the one before the fraction, or 0. Any space is ' '. */
    char group;
    char decimal;
    /* As in 1,500 and 1.500, the decimal mark could be between thousands instead. */
    bool doubtful;
};

/* Returns what follows the number at `text`, or NULL where there is none or it is too long. */
const char *numeral_read(const char *text, struct numeral *number);
/* number * factor, rounded down. Saturates. */
uint64_t numeral_times(struct numeral number, uint64_t factor);
bool numeral_is_whole(struct numeral number);
double numeral_value(struct numeral number);

/*
 * What a file's numbers have shown of its marks, since 12,000 alone is 12 or 12000. Start it as
 * zero, keep `line` up to date, and ask cell_numbers_settle at the end.
 */
struct cell_numbers {
    size_t line;
    /* For the point and the comma. */
    struct {
        bool groups;
        bool is_decimal;
        /* The first cell in which it was taken to group, and its line or 0. */
        char assumed[16];
        size_t assumed_line;
    } marks[2];
};

/* A whole cell that counts things, so that 1,234 is thousands. Refuses 1.2E+09, which is rounded.
 */
bool cell_read_number(struct cell_numbers *numbers, const char *cell, struct numeral *number,
                      struct rtfit_error *error);
/* The same, and it must be whole. */
bool cell_read_count(struct cell_numbers *numbers, const char *cell, uint64_t *count,
                     struct rtfit_error *error);
/* Fails where the file did not bear out how a cell was read. */
bool cell_numbers_settle(const struct cell_numbers *numbers, const char *file,
                         struct rtfit_error *error);

#endif
