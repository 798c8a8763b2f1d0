#include "cli/accelerator_options.h"

#include <string.h>

#include "base/text.h"

#define MAX_CELLS 3

struct cells {
    char text[128];
    char *items[MAX_CELLS];
    size_t count;
};

static void split(const char *text, struct cells *cells)
{
    text_copy(cells->text, sizeof(cells->text), text);
    cells->count = strlen(text) < sizeof(cells->text)
                       ? text_split_cells(cells->text, ',', cells->items, MAX_CELLS)
                       : 0;
}

bool option_qos(const char *text, void *field, struct rtfit_error *error)
{
    struct limiter *limiter = field;
    struct cells cells;

    split(text, &cells);
    if (cells.count != 2)
        return FAIL(error,
                    "give the regulator's clock and the size of a transfer, like 500MHz,128B");
    limiter->kind = LIMIT_QOS;
    return option_frequency(cells.items[0], &limiter->clock_hz, error) &&
           option_bytes(cells.items[1], &limiter->transfer_bytes, error);
}

bool option_qos_registers(const char *text, void *field, struct rtfit_error *error)
{
    struct qos_channel *channel = field;
    struct cells cells;

    split(text, &cells);
    if (cells.count < 2 || cells.count > MAX_CELLS)
        return FAIL(error, "give the rate, the burst and perhaps the peak, like 32,16,64");
    *channel = (struct qos_channel){0};
    return option_count(cells.items[0], &channel->rate, error) &&
           option_count(cells.items[1], &channel->burst, error) &&
           (cells.count == 2 || option_count(cells.items[2], &channel->peak, error)) &&
           qos_channel_check(channel, error) &&
           ((channel->rate | channel->peak) != 0 ||
            FAIL(error, "zeros turn regulation off; leave the option out"));
}
