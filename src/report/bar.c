#include "report/bar.h"

#include <math.h>

#include "base/number.h"

#define BLOCKS "████████████████████"
#define BLOCK_BYTES (sizeof("█") - 1)
#define EIGHTHS ((sizeof(BLOCKS) - 1) / BLOCK_BYTES * 8)

void table_bar(struct table *table, uint64_t part, uint64_t whole)
{
    static const char *const ends[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    const size_t most = EIGHTHS;
    size_t eighths = 0;

    if (part != NOT_RECORDED && whole > 0)
        eighths = (size_t)ceil((double)min_u64(part, whole) / (double)whole * (double)most);
    table_cell(table, "%.*s%s", (int)(eighths / 8 * BLOCK_BYTES), BLOCKS, ends[eighths % 8]);
}
