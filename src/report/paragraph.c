#include "report/paragraph.h"

#include <string.h>

#include "base/number.h"
#include "base/text.h"
#include "report/printable.h"

#define LINE_WIDTH 100

void print_paragraph(const char *lead, const char *text, FILE *out)
{
    size_t indent = strlen(lead);
    size_t column = indent;

    fputs(lead, out);
    for (text += strspn(text, " "); *text; text += strspn(text, " ")) {
        size_t length = strcspn(text, " ");

        if (column > indent && column + 1 + length > LINE_WIDTH) {
            fprintf(out, "\n%*s", (int)indent, "");
            column = indent;
        } else if (column > indent) {
            fputc(' ', out);
            column++;
        }
        char word[PATH_MAX];

        length = min_u64(length, sizeof(word) - 1);
        text_copy(word, length + 1, text);
        print_printable(word, out);
        column += length;
        text += length;
    }
    fputc('\n', out);
}
