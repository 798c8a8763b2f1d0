#include "report/diff/change.h"

#include <stdlib.h>
#include <string.h>

struct sighting {
    char *key;
    char *name;
    enum side_of_diff side;
    size_t run;
    uint64_t value;
};

/* Of sorted values, without the `trimmed` highest and lowest. */
static uint64_t range_of(const struct run_values *values, size_t trimmed)
{
    if (values->count < 2)
        return NOT_RECORDED;
    return values->items[values->count - 1 - trimmed] - values->items[trimmed];
}

/*
 * One high run of NEW is the very growth that a highest figure is about, so only OLD's range can
 * excuse it. A median moves with no single run, so neither does its spread.
 */
struct change change_of(struct run_values values[SIDES], enum summary summary)
{
    struct change change = {{NOT_RECORDED, NOT_RECORDED}, NOT_RECORDED};

    for (enum side_of_diff side = OLD; side < SIDES; side++) {
        struct run_values *runs = &values[side];

        if (runs->count == 0)
            continue;
        change.figures[side] = median_u64(runs->items, runs->count);
        if (summary == SUMMARY_HIGHEST)
            change.figures[side] = runs->items[runs->count - 1];
        else
            change.spread = max_recorded(change.spread, range_of(runs, runs->count / 10));
    }
    if (summary == SUMMARY_HIGHEST)
        change.spread = range_of(&values[OLD], 0);
    return change;
}

bool change_is_known(const struct change *change)
{
    return change->figures[OLD] != NOT_RECORDED && change->figures[NEW] != NOT_RECORDED;
}

uint64_t change_growth(const struct change *change)
{
    return change_is_known(change) ? excess_u64(change->figures[NEW], change->figures[OLD]) : 0;
}

bool change_is_beyond_spread(const struct change *change)
{
    uint64_t difference =
        change_growth(change) + excess_u64(change->figures[OLD], change->figures[NEW]);

    return change_is_known(change) && difference > max_recorded(change->spread, 0);
}

bool sightings_add(struct sightings *sightings, enum side_of_diff side, const char *key,
                   const char *name, uint64_t value, struct rtfit_error *error)
{
    struct sighting sighting = {strdup(key), strdup(name), side, sightings->run_counts[side],
                                value};

    if (((sighting.key && sighting.name) || FAIL_NO_MEMORY(error)) &&
        ARRAY_PUSH(&sightings->list, sighting, error))
        return true;
    free(sighting.key);
    free(sighting.name);
    return false;
}

/* A key's last sighting is then its largest in NEW, which names the place. */
static int by_key(const void *left, const void *right)
{
    const struct sighting *a = left;
    const struct sighting *b = right;
    int order = strcmp(a->key, b->key);

    if (order != 0)
        return order;
    if (a->side != b->side)
        return a->side == OLD ? -1 : 1;
    return a->value != b->value ? (a->value > b->value) - (a->value < b->value)
                                : strcmp(a->name, b->name);
}

bool sightings_compare(struct sightings *sightings, enum summary summary, struct places *places,
                       struct rtfit_error *error)
{
    const struct sighting *list = sightings->list.items;
    size_t count = sightings->list.count;
    struct run_values values[SIDES];

    for (enum side_of_diff side = OLD; side < SIDES; side++)
        values[side] = (struct run_values){
            calloc(sightings->run_counts[side] + 1, sizeof(uint64_t)), sightings->run_counts[side]};
    bool ok = (values[OLD].items && values[NEW].items) || FAIL_NO_MEMORY(error);

    if (count > 0)
        qsort(sightings->list.items, count, sizeof(*list), by_key);
    for (size_t i = 0; ok && i < count; i++) {
        values[list[i].side].items[list[i].run] += list[i].value;
        if (i + 1 < count && strcmp(list[i].key, list[i + 1].key) == 0)
            continue;
        struct change change = change_of(values, summary);

        ok = change_growth(&change) == 0 || places_add(places, list[i].name, change, error);
        for (enum side_of_diff side = OLD; side < SIDES; side++)
            memset(values[side].items, 0, values[side].count * sizeof(uint64_t));
    }
    free(values[OLD].items);
    free(values[NEW].items);
    places_sort(places);
    return ok;
}

void sightings_release(struct sightings *sightings)
{
    for (size_t i = 0; i < sightings->list.count; i++) {
        free(sightings->list.items[i].key);
        free(sightings->list.items[i].name);
    }
    free(sightings->list.items);
}

bool places_add(struct places *places, const char *name, struct change change,
                struct rtfit_error *error)
{
    struct place place = {strdup(name), change};

    if ((place.name || FAIL_NO_MEMORY(error)) && ARRAY_PUSH(places, place, error))
        return true;
    free(place.name);
    return false;
}

static int most_grown_first(const void *left, const void *right)
{
    const struct place *a = left;
    const struct place *b = right;

    if (change_growth(&a->change) != change_growth(&b->change))
        return change_growth(&a->change) > change_growth(&b->change) ? -1 : 1;
    return strcmp(a->name, b->name);
}

void places_sort(struct places *places)
{
    if (places->count > 0)
        qsort(places->items, places->count, sizeof(*places->items), most_grown_first);
}

void places_release(struct places *places)
{
    for (size_t i = 0; i < places->count; i++)
        free(places->items[i].name);
    free(places->items);
}

char *stack_key(const char *stack)
{
    char *key = malloc(strlen(stack) + 2);
    char *end = key;

    while (key && *stack) {
        size_t length = strcspn(stack, "\n");
        size_t kept = length;

        for (const char *const *cut = (const char *const[]){" at ", " in ", "+0x", NULL}; *cut;
             cut++) {
            const char *found = memmem(stack, kept, *cut, strlen(*cut));

            kept = found ? (size_t)(found - stack) : kept;
        }
        end = mempcpy(end, stack, kept);
        *end++ = '\n';
        stack += length + (stack[length] == '\n');
    }
    if (key)
        *end = '\0';
    return key;
}
