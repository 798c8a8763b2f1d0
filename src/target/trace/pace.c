#include "target/trace/pace.h"

#include "base/clock.h"
#include "base/number.h"

#define SHORTEST_INTERVAL_NS (2 * NS_PER_MS)
/* Pages are copied or shared without a change in the resident size. */
#define CENSUS_INTERVAL_NS (250 * NS_PER_MS)
#define NOTABLE_CHANGE_BYTES (1 << 20)
#define NOTABLE_OVERLAP_BYTES (16 << 20)
/* About how fast the kernel walks resident pages. */
#define BYTES_PER_NS 128

struct allowance {
    /* Each may take one part in this many of the run's time. */
    uint64_t time_per_glance;
    uint64_t time_per_census;
    /* What censuses may take besides. */
    uint64_t grant_ns;
};

/* The largest process is then nearly all of the tree, and its status is nearly exact. */
static const struct allowance plain = {2000, 1000, 2 * NS_PER_MS};
static const struct allowance overlapping = {1000, 500, 20 * NS_PER_MS};
/* Only a census can tell a buffer's pages from the heap. */
static const struct allowance with_gpu = {200, 200, 20 * NS_PER_MS};

static const struct allowance *allowance_for(const struct tree_size *size)
{
    if (size->uses_gpu)
        return &with_gpu;
    return size->resident_bytes - size->largest_bytes >= NOTABLE_OVERLAP_BYTES ? &overlapping
                                                                               : &plain;
}

uint64_t pace_next_glance_ns(const struct tree_size *size, uint64_t now_ns, uint64_t cost_ns)
{
    /* Early on the time trebles, so that a short program is seen too. */
    uint64_t interval_ns = min_u64(cost_ns * allowance_for(size)->time_per_glance, 2 * now_ns);

    return now_ns + max_u64(interval_ns, SHORTEST_INTERVAL_NS);
}

static bool has_changed(const struct tree_size *before, const struct tree_size *now)
{
    uint64_t change = max_u64(before->resident_bytes, now->resident_bytes) -
                      min_u64(before->resident_bytes, now->resident_bytes);

    return change >= NOTABLE_CHANGE_BYTES || before->changes != now->changes;
}

bool pace_census_is_due(const struct pace *pace, const struct tree_size *size, uint64_t now_ns)
{
    const struct allowance *allowance = allowance_for(size);
    /* Where it would change little, a census waits until its own cost has been earned as well. */
    uint64_t expected_ns = allowance == &plain ? size->resident_bytes / BYTES_PER_NS : 0;

    if (size->resident_bytes == 0 ||
        pace->spent_ns + expected_ns > allowance->grant_ns + now_ns / allowance->time_per_census)
        return false;
    return has_changed(&pace->at_census, size) || now_ns - pace->census_ns >= CENSUS_INTERVAL_NS;
}

void pace_note_census(struct pace *pace, const struct tree_size *size, uint64_t now_ns,
                      uint64_t cost_ns, bool kept)
{
    pace->spent_ns += cost_ns;
    if (!kept)
        return;
    pace->census_ns = now_ns;
    pace->at_census = *size;
}
