/* A bar for a table's cell, to show at a glance how its rows compare. */
#ifndef REPORT_BAR_H
#define REPORT_BAR_H

#include <stdint.h>

#include "report/table.h"

/* Adds a cell that `whole` would fill. It is empty only for zero. */
void table_bar(struct table *table, uint64_t part, uint64_t whole);

#endif
