#include "memory/infer/search.h"

#include "base/number.h"

/* How often a value that holds is suspected of being the last, at the cost of one more trial. */
#define SUSPICIONS 3

struct bracket {
    size_test *holds;
    void *context;
    uint64_t holding;
    uint64_t failing;
};

uint64_t roundest(uint64_t low, uint64_t high, uint64_t base)
{
    uint64_t unit = 1;

    if (low == 0)
        return 0;
    while (unit <= high / base && high / (unit * base) * (unit * base) >= low)
        unit *= base;
    return high / unit * unit;
}

/* Narrows the bracket, where the value is inside it. True if it was, and the test held. */
static bool try_value(struct bracket *bracket, uint64_t value)
{
    if (value <= bracket->holding || value >= bracket->failing)
        return false;
    bool held = bracket->holds(bracket->context, value);

    *(held ? &bracket->holding : &bracket->failing) = value;
    return held;
}

uint64_t search_last(size_test *holds, void *context, uint64_t low, uint64_t high, uint64_t guess)
{
    struct bracket bracket = {holds, context, low, high + 1};
    unsigned suspicions = SUSPICIONS;

    if (guess == low || try_value(&bracket, guess))
        try_value(&bracket, guess + 1);
    /* Doubling keeps the search near `low`, since the test may hold again further on. */
    while (try_value(&bracket, roundest(bracket.holding + 1, 2 * bracket.holding + 1, 2)))
        continue;
    for (bool held = true; bracket.holding + 1 < bracket.failing;) {
        if (held && suspicions > 0) {
            suspicions--;
            try_value(&bracket, bracket.holding + 1);
        }
        held = try_value(&bracket, roundest(bracket.holding + 1, bracket.failing - 1, 2));
    }
    return bracket.holding;
}
