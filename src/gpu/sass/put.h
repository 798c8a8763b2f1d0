/*
 * Appends text with no checks and no stdio, which is what makes listing fast. Each function
 * returns the new end, and may scribble on up to 32 bytes beyond it.
 */
#ifndef GPU_SASS_PUT_H
#define GPU_SASS_PUT_H

#include <endian.h>
#include <string.h>

#include "gpu/sass/form.h"

static inline char *put_text(char *end, const char *text)
{
    size_t length = strlen(text);

    memcpy(end, text, length + 1);
    return end + length;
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
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    size_t is_short = number < 10;

    if (number >= 100) {
        end = put_char_if(end, true, (char)('0' + number / 100));
        number %= 100;
    }
    memcpy(end, &pairs[2 * number + is_short], 2);
    return end + 2 - is_short;
}

/* The last `digits` of eight, made all at once: a loop would end unpredictably. */
static inline char *put_hex_32(char *end, uint32_t number, unsigned digits)
{
    const uint64_t ones = UINT64_MAX / 0xff;
    uint64_t nibbles = number;

    nibbles = (nibbles | nibbles << 16) & 0x0000ffff0000ffffU;
    nibbles = (nibbles | nibbles << 8) & 0x00ff00ff00ff00ffU;
    nibbles = (nibbles | nibbles << 4) & 0x0f * ones;
    uint64_t are_letters = (nibbles + 6 * ones) >> 4 & ones;
    uint64_t text = nibbles + '0' * ones + are_letters * ('a' - '0' - 10);

    text = htobe64(text << 8 * (8 - digits));
    memcpy(end, &text, sizeof(text));
    return end + digits;
}

/* At least `least` digits, which is 1 to 16. */
static inline char *put_hex_digits(char *end, uint64_t number, unsigned least)
{
    unsigned digits = (67 - (unsigned)__builtin_clzll(number | 1)) / 4;

    if (digits < least)
        digits = least;
    if (digits > 8) {
        end = put_hex_32(end, (uint32_t)(number >> 32), digits - 8);
        digits = 8;
    }
    return put_hex_32(end, (uint32_t)number, digits);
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
