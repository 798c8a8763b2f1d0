#include "base/spelling.h"

#include <ctype.h>
#include <string.h>

#include "base/number.h"

#define MAX_LETTERS 48

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* The fewest letters to add, drop, change or swap with a neighbour. */
static size_t count_edits(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t edits[MAX_LETTERS + 1][MAX_LETTERS + 1];

    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            edits[i][j] = min_u64(min_u64(edits[i - 1][j], edits[i][j - 1]) + 1,
                                  edits[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                edits[i][j] = min_u64(edits[i][j], edits[i - 2][j - 2] + 1);
        }
    }
    return edits[a_length][b_length];
}

void spelling_offer(struct spelling *spelling, const char *name)
{
    size_t word_length = strlen(spelling->word);
    size_t name_length = strlen(name);

    if (word_length > MAX_LETTERS || name_length > MAX_LETTERS)
        return;
    size_t edits = count_edits(spelling->word, word_length, name, name_length);

    if (edits > word_length / 3 || (spelling->nearest && edits >= spelling->edits))
        return;
    spelling->nearest = name;
    spelling->edits = edits;
}
