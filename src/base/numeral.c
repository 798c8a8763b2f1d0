#include "base/numeral.h"

#include <ctype.h>
#include <string.h>

#include "base/array.h"
#include "base/number.h"
#include "base/text.h"

#define DIGITS "0123456789"
#define MAX_EXPONENT_DIGITS 3
/* Later ones are less than a billionth of any unit's smallest part. */
#define MAX_DECIMALS 30

static bool is_digit(char c)
{
    return isdigit((unsigned char)c);
}

static bool add_digit(struct numeral *number, char digit)
{
    uint64_t more;

    if (!checked_multiply(number->digits, 10, &more) ||
        !checked_add(more, (uint64_t)(digit - '0'), &more))
        return false;
    number->digits = more;
    return true;
}

/* The mark at `text` where exactly three digits follow it, with its length in bytes, or 0. */
static char group_mark(const char *text, size_t *length)
{
    size_t space = *text == '\t' ? 0 : text_space_length(text);

    *length = space ? space : 1;
    if (!space && !(*text && strchr(".,'", *text)))
        return 0;
    if (strspn(text + *length, DIGITS) != 3)
        return 0;
    return *(space ? " " : text);
}

static bool begins_fraction(const char *text)
{
    return (*text == '.' || *text == ',') && is_digit(text[1]);
}

static const char *read_whole_part(const char *text, struct numeral *number)
{
    size_t leading = strspn(text, DIGITS);
    size_t length;
    char mark = group_mark(text + leading, &length);

    if (mark && leading >= 1 && leading <= 3 && *text != '0') {
        number->doubtful = (mark == '.' || mark == ',') && !begins_fraction(text + leading + 4);
        number->group = (char)(number->doubtful ? 0 : mark);
    }
    for (;; text++) {
        if (number->group && group_mark(text, &length) == number->group)
            text += length;
        if (!is_digit(*text))
            return text;
        if (!add_digit(number, *text))
            return NULL;
    }
}

static const char *read_fraction(const char *text, struct numeral *number)
{
    bool fits = true;

    if (!begins_fraction(text) || *text == number->group)
        return text;
    number->decimal = *text;
    for (text++; is_digit(*text); text++) {
        fits = fits && number->exponent > -MAX_DECIMALS && add_digit(number, *text);
        number->exponent -= fits;
    }
    return text;
}

static const char *read_exponent(const char *text, struct numeral *number)
{
    if (*text != 'e' && *text != 'E')
        return text;
    const char *digits = text + 1 + (text[1] == '+' || text[1] == '-');
    size_t length = strspn(digits, DIGITS);
    int exponent = 0;

    if (length == 0 || length > MAX_EXPONENT_DIGITS)
        return text;
    for (size_t i = 0; i < length; i++)
        exponent = exponent * 10 + (digits[i] - '0');
    number->exponent += text[1] == '-' ? -exponent : exponent;
    number->doubtful = false;
    return digits + length;
}

const char *numeral_read(const char *text, struct numeral *number)
{
    *number = (struct numeral){0};
    if (!is_digit(*text) && !begins_fraction(text))
        return NULL;
    text = read_whole_part(text, number);
    return text ? read_exponent(read_fraction(text, number), number) : NULL;
}

uint64_t numeral_times(struct numeral number, uint64_t factor)
{
    __uint128_t value = (__uint128_t)number.digits * factor;

    for (int i = 0; i > number.exponent; i--)
        value /= 10;
    for (int i = 0; i < number.exponent && value <= UINT64_MAX; i++)
        value *= 10;
    return value > UINT64_MAX ? UINT64_MAX : (uint64_t)value;
}

bool numeral_is_whole(struct numeral number)
{
    for (; number.exponent < 0 && number.digits % 10 == 0; number.exponent++)
        number.digits /= 10;
    return number.exponent >= 0;
}

double numeral_value(struct numeral number)
{
    double power = 1;

    for (int i = 0; i < number.exponent || i < -number.exponent; i++)
        power *= 10;
    if (number.digits == 0)
        return 0;
    return number.exponent < 0 ? (double)number.digits / power : (double)number.digits * power;
}

static void take_for_thousands(struct cell_numbers *numbers, const char *cell,
                               struct numeral *number)
{
    size_t mark = number->decimal == ',';

    if (!numbers->marks[mark].assumed_line) {
        text_copy(numbers->marks[mark].assumed, sizeof(numbers->marks[mark].assumed), cell);
        numbers->marks[mark].assumed_line = max_u64(numbers->line, 1);
    }
    /* A count has no fraction, so 1,234 shows what the mark is for, and 1,000 does not. */
    numbers->marks[mark].groups |= !numeral_is_whole(*number);
    *number = (struct numeral){number->digits};
}

bool cell_read_number(struct cell_numbers *numbers, const char *cell, struct numeral *number,
                      struct rtfit_error *error)
{
    const char *end = numeral_read(cell, number);

    if (!end || *end)
        return FAIL(error, "'%.40s'; it must be a whole number", cell);
    if (number->exponent > 0 && number->digits > 0)
        return FAIL(error,
                    "'%.40s', which has lost digits; save the file with the column formatted as "
                    "plain numbers",
                    cell);
    if (number->doubtful && !numbers->marks[number->decimal == ','].is_decimal)
        take_for_thousands(numbers, cell, number);
    if (number->group == '.' || number->group == ',')
        numbers->marks[number->group == ','].groups = true;
    if (number->decimal)
        numbers->marks[number->decimal == ','].is_decimal = true;
    return true;
}

bool cell_read_count(struct cell_numbers *numbers, const char *cell, uint64_t *count,
                     struct rtfit_error *error)
{
    struct numeral number;

    if (!cell_read_number(numbers, cell, &number, error))
        return false;
    *count = numeral_times(number, 1);
    return numeral_is_whole(number) || FAIL(error, "'%.40s'; it must be a whole number", cell);
}

bool cell_numbers_settle(const struct cell_numbers *numbers, const char *file,
                         struct rtfit_error *error)
{
    for (size_t i = 0; i < COUNT_OF(numbers->marks); i++) {
        if (numbers->marks[i].assumed_line &&
            (!numbers->marks[i].groups || numbers->marks[i].is_decimal))
            return FAIL(error,
                        "%s:%zu: '%s' is ambiguous: its mark could be for thousands or for "
                        "decimals; write it with neither",
                        file, numbers->marks[i].assumed_line, numbers->marks[i].assumed);
    }
    return true;
}
