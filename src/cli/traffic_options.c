#include "cli/traffic_options.h"

bool option_budget(const char *text, void *field, struct rtfit_error *error)
{
    return budget_parse(text, field, error);
}

bool option_budgets(const char *text, void *field, struct rtfit_error *error)
{
    return budget_list_add(field, text, error);
}

bool option_basis(const char *text, void *field, struct rtfit_error *error)
{
    return basis_parse(text, field, error);
}
