/*
 * Appends text with no checks and no stdio, which is what makes listing fast. Each function
 * returns the new end, and may scribble on up to 32 bytes beyond it.
 */
#ifndef GPU_SASS_PUT_H
#define GPU_SASS_PUT_H

#include <string.h>

#include "gpu/sass/form.h"

static inline char *put_text(char *end, const char *text)
{
    return mempcpy(end, text, strlen(text));
}

static inline char *put_char_if(char *end, bool wanted, char letter)
{
    *end = letter;
    return end + wanted;
}

static inline char *put_name(char *end, const struct sass_name *name)
{
    memcpy(end, name, sizeof(*name));
    return end + name->length;
}

static inline char *put_decimal(char *end, uint8_t number)
{
    end = put_char_if(end, number >= 100, (char)('0' + number / 100));
    end = put_char_if(end, number >= 10, (char)('0' + number / 10 % 10));
    return put_char_if(end, true, (char)('0' + number % 10));
}

/* At least `least` digits, which is 1 or more. */
static inline char *put_hex_digits(char *end, uint64_t number, unsigned least)
{
    unsigned digits = (67 - (unsigned)__builtin_clzll(number | 1)) / 4;

    if (digits < least)
        digits = least;
    for (unsigned i = digits; i > 0; i--) {
        end[i - 1] = "0123456789abcdef"[number % 16];
        number /= 16;
    }
    return end + digits;
}

static inline char *put_hex(char *end, int64_t number)
{
    end = put_char_if(end, number < 0, '-');
    end = put_text(end, "0x");
    return put_hex_digits(end, number < 0 ? -(uint64_t)number : (uint64_t)number, 1);
}

/* A floating-point literal, as cuobjdump spells it. */
char *put_real(char *end, const struct rtfit_sass_operand *literal);

#endif
