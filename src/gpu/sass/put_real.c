#include <math.h>
#include <stdio.h>

#include "gpu/sass/put.h"

/* From here on cuobjdump always shows an exponent. */
#define LEAST_WITH_EXPONENT 1e9

struct real_format {
    unsigned exponent_bits;
    unsigned fraction_bits;
};

static struct real_format format_of(unsigned kind)
{
    switch (kind) {
    case RTFIT_SASS_FLOAT16:
        return (struct real_format){5, 10};
    case RTFIT_SASS_BFLOAT16:
        return (struct real_format){8, 7};
    case RTFIT_SASS_FLOAT32:
        return (struct real_format){8, 23};
    default:
        return (struct real_format){11, 52};
    }
}

static char *put_whole(char *end, uint32_t number)
{
    if (number >= 10)
        end = put_whole(end, number / 10);
    return put_char_if(end, true, (char)('0' + number % 10));
}

static char *put_magnitude(char *end, double magnitude)
{
    char text[48];
    bool has_point = false;

    if (magnitude < LEAST_WITH_EXPONENT && magnitude == (uint32_t)magnitude)
        return put_whole(end, (uint32_t)magnitude);
    snprintf(text, sizeof(text), magnitude < LEAST_WITH_EXPONENT ? "%.20g" : "%.20e", magnitude);
    /* The caller's locale may have another decimal point, of any length. */
    for (const char *letter = text; *letter; letter++) {
        if ((*letter >= '0' && *letter <= '9') || strchr("e+-", *letter)) {
            *end++ = *letter;
        } else if (!has_point) {
            *end++ = '.';
            has_point = true;
        }
    }
    return end;
}

char *put_real(char *end, const struct rtfit_sass_operand *literal)
{
    struct real_format format = format_of(literal->kind);
    uint64_t bits = (uint64_t)literal->value;
    uint64_t fraction = bits & low_bits(format.fraction_bits);
    uint64_t exponent = bits >> format.fraction_bits & low_bits(format.exponent_bits);
    bool is_negative = bits >> (format.fraction_bits + format.exponent_bits) & 1;
    int bias = (int)low_bits(format.exponent_bits - 1) + (int)format.fraction_bits;

    if (exponent == low_bits(format.exponent_bits)) {
        bool is_quiet = fraction >> (format.fraction_bits - 1);

        end = put_text(end, is_negative ? "-" : "+");
        return put_text(end, fraction == 0 ? "INF" : is_quiet ? "QNAN" : "SNAN");
    }
    if (exponent == 0 && fraction == 0)
        return put_text(end, is_negative ? "-0.0" : "0");
    if (exponent == 0)
        exponent = 1;
    else
        fraction |= UINT64_C(1) << format.fraction_bits;
    end = put_char_if(end, is_negative, '-');
    return put_magnitude(end, ldexp((double)fraction, (int)exponent - bias));
}
