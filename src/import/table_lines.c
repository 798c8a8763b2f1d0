#include "import/table_lines.h"

#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/numeral.h"

#define DELIMITERS ",;\t|"
#define EMPTY_CELLS DELIMITERS "\" "
/* Every table's rows have as many. */
#define FEWEST_DELIMITERS 2
#define FEWEST_NUMBERS 3

bool line_is_filler(const char *line)
{
    const char *start = line + strspn(line, EMPTY_CELLS);
    size_t delimiters = 0;

    if (*start != '#')
        return *start == '\0';
    for (const char *c = start; (c = strpbrk(c, DELIMITERS)); c++)
        delimiters += c[1] && !strchr(DELIMITERS, c[1]);
    return start[1] == ' ' || delimiters < FEWEST_DELIMITERS;
}

bool line_is_total(const char *line)
{
    static const char *const words[] = {"total", "totals", "sum", "grand total"};

    line += strspn(line, EMPTY_CELLS);
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        size_t length = strlen(words[i]);

        if (strncasecmp(line, words[i], length) == 0 && strchr(EMPTY_CELLS ":", line[length]))
            return true;
    }
    return false;
}

bool line_may_be_title(const char *line)
{
    size_t numbers = 0;

    for (line += strspn(line, EMPTY_CELLS); *line; line += strspn(line, EMPTY_CELLS)) {
        char cell[32] = {0};
        size_t length = strcspn(line, DELIMITERS "\"");
        struct numeral number;

        memcpy(cell, line, length < sizeof(cell) ? length : 0);
        const char *end = numeral_read(cell, &number);

        numbers += end && end[strspn(end, " ")] == '\0';
        line += length;
    }
    return numbers < FEWEST_NUMBERS;
}
