#include "report/table.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "report/printable.h"

void table_cell(struct table *table, const char *format, ...)
{
    struct rtfit_error error;
    va_list arguments;
    char *cell;

    va_start(arguments, format);
    int length = vasprintf(&cell, format, arguments);

    va_end(arguments);
    if (length < 0) {
        table->out_of_memory = true;
        return;
    }
    make_printable(cell);
    if (!ARRAY_PUSH(&table->cells, cell, &error)) {
        free(cell);
        table->out_of_memory = true;
    }
}

void table_headings(struct table *table, const char *headings)
{
    for (;;) {
        size_t length = strcspn(headings, "|");

        table_cell(table, "%.*s", (int)length, headings);
        if (headings[length] == '\0')
            return;
        headings += length + 1;
    }
}

/* In characters: UTF-8's continuation bytes take no room. */
static int width_of(const char *text)
{
    int width = 0;

    for (; *text; text++)
        width += ((unsigned char)*text & 0xc0) != 0x80;
    return width;
}

static void print_cells(const struct table *table, FILE *out)
{
    size_t columns = strnlen(table->alignment, TABLE_MAX_COLUMNS);
    int widths[TABLE_MAX_COLUMNS] = {0};
    /* Spaces are owed until text follows, so that no line ends in them. */
    int owed = 0;

    for (size_t i = 0; i < table->cells.count; i++) {
        int width = width_of(table->cells.items[i]);

        if (width > widths[i % columns])
            widths[i % columns] = width;
    }
    for (size_t i = 0; i < table->cells.count; i++) {
        const char *cell = table->cells.items[i];
        int padding = widths[i % columns] - width_of(cell);
        bool right = table->alignment[i % columns] == 'r';

        owed += 2 + (right ? padding : 0);
        if (*cell) {
            fprintf(out, "%*s%s", owed, "", cell);
            owed = 0;
        }
        owed += right ? 0 : padding;
        if ((i + 1) % columns == 0 || i + 1 == table->cells.count) {
            fputc('\n', out);
            owed = 0;
        }
    }
}

bool table_print(struct table *table, FILE *out, struct rtfit_error *error)
{
    bool complete = !table->out_of_memory;

    if (complete)
        print_cells(table, out);
    for (size_t i = 0; i < table->cells.count; i++)
        free(table->cells.items[i]);
    free(table->cells.items);
    *table = (struct table){.alignment = table->alignment};
    return complete || FAIL_NO_MEMORY(error);
}
