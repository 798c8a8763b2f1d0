#include "report/registers.h"

#include "gpu/flow/register_set.h"

static bool has_bit(const uint64_t *words, unsigned bit)
{
    return words[bit / 64] >> bit % 64 & 1;
}

static void print_runs(const char *prefix, const uint64_t *words, unsigned bit_count, FILE *out)
{
    for (unsigned bit = 0; bit < bit_count; bit++) {
        if (!has_bit(words, bit))
            continue;
        unsigned first = bit;

        while (bit + 1 < bit_count && has_bit(words, bit + 1))
            bit++;
        fprintf(out, " %s%u", prefix, first);
        if (bit > first)
            fprintf(out, "-%s%u", prefix, bit);
    }
}

void print_registers(const char *label, const struct rtfit_sass_registers *set, FILE *out)
{
    if (set_is_empty(set))
        return;
    fputs(label, out);
    print_runs("R", set->general, 64 * GENERAL_WORDS, out);
    print_runs("P", &(uint64_t){set->predicates}, 8, out);
    print_runs("UR", &set->uniform, 64, out);
    print_runs("UP", &(uint64_t){set->uniform_predicates}, 8, out);
    print_runs("B", &(uint64_t){set->barriers}, 16, out);
}
