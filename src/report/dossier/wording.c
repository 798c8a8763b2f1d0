/* The words for a dossier's figures, which are the same in every form of it. */
#include "report/dossier/dossier.h"

#include "report/traffic.h"

const char *remark_kind_name(enum remark_kind kind)
{
    static const char *const names[] = {[REMARK_MISSING] = "missing",
                                        [REMARK_WARNING] = "warning",
                                        [REMARK_ASSUMPTION] = "assumption"};

    return names[kind];
}

bool requirement_margin(const struct requirement *requirement, int64_t *margin)
{
    *margin = (int64_t)min_u64(requirement->limit, INT64_MAX) -
              (int64_t)min_u64(requirement->figure, INT64_MAX);
    return requirement->figure != NOT_RECORDED && requirement->limit != NOT_RECORDED &&
           requirement->standing != STANDING_NOT_SHOWN;
}

struct formatted format_margin(const struct requirement *requirement)
{
    struct formatted out = {"not recorded"};
    int64_t margin;

    if (!requirement_margin(requirement, &margin))
        return out;
    uint64_t size = (uint64_t)(margin < 0 ? -margin : margin);
    int length = snprintf(out.text, sizeof(out.text), "%s%.26s", margin < 0 ? "-" : "+",
                          format_measure(requirement->measure, size).text);

    if (requirement->limit > 0 && requirement->measure != MEASURE_PPM)
        snprintf(out.text + length, sizeof(out.text) - (size_t)length, " (%.16s)",
                 format_share((double)size, (double)requirement->limit, false).text);
    return out;
}

struct formatted format_evidence(enum evidence evidence, bool emulated)
{
    struct formatted out;

    snprintf(out.text, sizeof(out.text), "%s%s", evidence_name(evidence),
             emulated ? ", emulated times" : "");
    return out;
}

struct rtfit_error describe_standing(const struct dossier *dossier)
{
    size_t all = dossier->requirements.count;
    size_t counts[STANDING_VIOLATED + 1] = {0};
    struct rtfit_error text = {0};

    for (size_t i = 0; i < all; i++)
        counts[dossier->requirements.items[i].standing]++;
    size_t worst = counts[dossier->standing];
    const char *state = dossier->standing == STANDING_VIOLATED ? "violated" : "not shown to hold";

    if (all == 0)
        error_append(&text, "No requirement was given");
    else if (dossier->standing == STANDING_HOLDS && all == 1)
        error_append(&text, "The requirement holds");
    else if (dossier->standing == STANDING_HOLDS && all == 2)
        error_append(&text, "Both requirements hold");
    else if (dossier->standing == STANDING_HOLDS)
        error_append(&text, "All %zu requirements hold", all);
    else if (all == 1)
        error_append(&text, "The requirement is %s", state);
    else
        error_append(&text, "%zu of %zu requirements %s %s", worst, all, worst == 1 ? "is" : "are",
                     state);
    if (dossier->standing == STANDING_VIOLATED && counts[STANDING_NOT_SHOWN] > 0)
        error_append(&text, ", and %zu more not shown to hold", counts[STANDING_NOT_SHOWN]);
    return text;
}
