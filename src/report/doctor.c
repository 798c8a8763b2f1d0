#include "report/doctor.h"

#include "report/json.h"
#include "report/table.h"

static json_t *json_findings(const struct finding findings[DOCTOR_CHECKS])
{
    json_t *checks = json_array();

    for (const struct finding *finding = findings; finding < findings + DOCTOR_CHECKS; finding++) {
        json_t *remedy = json_text(*finding->remedy ? finding->remedy : NULL);

        checks =
            json_with(checks, json_pack("{s:s s:b s:o s:o}", "id", finding->id, "ok", finding->ok,
                                        "detail", json_text(finding->detail), "remedy", remedy));
    }
    return json_pack("{s:o}", "checks", checks);
}

bool report_findings(const struct finding findings[DOCTOR_CHECKS], bool as_json, FILE *out,
                     struct rtfit_error *error)
{
    struct table table = {.alignment = "lll"};

    if (as_json)
        return json_print(json_findings(findings), out, error);
    for (const struct finding *finding = findings; finding < findings + DOCTOR_CHECKS; finding++) {
        table_cell(&table, "%s", finding->ok ? "ok" : "no");
        table_cell(&table, "%s", finding->title);
        table_cell(&table, "%s", finding->detail);
        if (*finding->remedy) {
            table_headings(&table, "|");
            table_cell(&table, "remedy: %s", finding->remedy);
        }
    }
    return table_print(&table, out, error);
}
