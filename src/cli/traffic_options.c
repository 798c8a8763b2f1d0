#include "cli/traffic_options.h"

bool option_budget(const char *text, void *field, struct rtfit_error *error)
{
    return budget_parse(text, field, error);
}

bool option_budgets(const char *text, void *field, struct rtfit_error *error)
{
    return budget_list_add(field, text, error);
}
