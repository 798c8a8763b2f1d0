#include "base/word_list.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool word_list_add(struct word_list *list, struct rtfit_error *error, const char *format, ...)
{
    va_list arguments;
    char *word;

    if (!ARRAY_RESERVE(list, list->count + 2, error))
        return false;
    va_start(arguments, format);
    int length = vasprintf(&word, format, arguments);

    va_end(arguments);
    if (length >= 0)
        list->items[list->count++] = word;
    list->items[list->count] = NULL;
    return length >= 0 || FAIL_NO_MEMORY(error);
}

bool word_list_add_all(struct word_list *list, char *const *words, struct rtfit_error *error)
{
    for (; words && *words; words++) {
        if (!word_list_add(list, error, "%s", *words))
            return false;
    }
    return true;
}

void word_list_release(struct word_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct word_list){0};
}
