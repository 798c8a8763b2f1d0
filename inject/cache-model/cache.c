#include "cache.h"

#include <sys/shm.h>

/* An entry is the address space, the line's number and, lowest, whether it has been written. */
#define DIRTY UINT64_C(1)
#define ADDRESS_SPACE_SHIFT 46
#define ADDRESS_SPACES ((UINT64_C(1) << (64 - ADDRESS_SPACE_SHIFT)) - 1)

static struct cache_model *model;
static uint64_t address_space;
static uint64_t set_mask;
static uint64_t ways;
static unsigned line_shift;

struct cache_model *cache_attach(int segment)
{
    model = shmat(segment, (void *)CACHE_MODEL_ADDRESS, 0);
    if (model == NOT_ATTACHED)
        return NULL;
    ways = model->geometry.ways;
    set_mask = model->geometry.size_bytes / model->geometry.line_bytes / ways - 1;
    line_shift = (unsigned)__builtin_ctzll(model->geometry.line_bytes);
    cache_new_address_space();
    return model;
}

void cache_new_address_space(void)
{
    address_space = (model->address_spaces++ % ADDRESS_SPACES + 1) << ADDRESS_SPACE_SHIFT;
}

static void count(enum channel channel)
{
    struct cache_model_cpu *cpu = &model->cpus[(unsigned)sched_getcpu() % model->cpu_count];
    uint64_t events = ++cpu->events[channel];

    if (channel == READS && events % MISSES_PER_TICK == 0)
        model->tick = events;
    if (events >= cpu->alarm_at[channel])
        model->alarm = events;
}

static uint64_t load(_Atomic uint64_t *entry)
{
    return atomic_load_explicit(entry, memory_order_relaxed);
}

static void store(_Atomic uint64_t *entry, uint64_t value)
{
    atomic_store_explicit(entry, value, memory_order_relaxed);
}

/* Moves each entry down a way until the wanted one is met, or the last falls out. */
static void bring_to_front(_Atomic uint64_t *set, uint64_t wanted)
{
    uint64_t displaced = wanted;

    for (uint64_t way = 0; way < ways; way++) {
        uint64_t entry = load(&set[way]);

        store(&set[way], displaced);
        if ((entry | DIRTY) == (wanted | DIRTY)) {
            store(&set[0], entry | wanted);
            return;
        }
        displaced = entry;
    }
    count(READS);
    if (displaced & DIRTY)
        count(WRITES);
}

void cache_access(uint64_t address, uint64_t bytes, bool is_store)
{
    uint64_t last = (address + bytes - 1) >> line_shift;

    for (uint64_t line = address >> line_shift; line <= last; line++) {
        _Atomic uint64_t *set = &model->lines[(line & set_mask) * ways];
        uint64_t wanted = (address_space ^ line << 1) | is_store;
        uint64_t front = load(set);

        if (front != wanted && front != (wanted | DIRTY))
            bring_to_front(set, wanted);
    }
}
