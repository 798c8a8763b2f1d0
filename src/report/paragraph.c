#include "report/paragraph.h"

#include <string.h>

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
        for (column += length; length > 0; length--)
            print_printable((char[]){*text++, '\0'}, out);
    }
    fputc('\n', out);
}
