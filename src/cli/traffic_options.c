#include "cli/traffic_options.h"

bool option_budget(const char *text, void *field, struct rtfit_error *error)
{
    return budget_parse(text, field, error);
}

bool option_budgets(const char *text, void *field, struct rtfit_error *error)
{
    struct budget_list *list = field;

    if (list->count == MAX_BUDGETS)
        return FAIL(error, "it can be given %d times at most", MAX_BUDGETS);
    return budget_parse(text, &list->items[list->count++], error);
}
