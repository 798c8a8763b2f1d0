/* Lists of strings in the form that exec takes. */
#ifndef BASE_WORD_LIST_H
#define BASE_WORD_LIST_H

#include "base/array.h"

/* It owns its strings, and NULL follows the last. Zero is empty, with no `items` at all. */
struct word_list {
    char **items;
    size_t count;
    size_t capacity;
};

bool word_list_add(struct word_list *list, struct rtfit_error *error, const char *format, ...)
    PRINTF_LIKE(3);
/* `words` is ended by NULL. */
bool word_list_add_all(struct word_list *list, char *const *words, struct rtfit_error *error);
void word_list_release(struct word_list *list);

#endif
