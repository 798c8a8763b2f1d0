#include "report/dossier/forms.h"

#include "report/paragraph.h"
#include "report/printable.h"
#include "report/table.h"

static void print_missing(const struct dossier *dossier, FILE *out)
{
    const char *heading = "\nMissing evidence: the figures may be too low\n";

    for (size_t i = 0; i < dossier->remarks.count; i++) {
        if (dossier->remarks.items[i].kind != REMARK_MISSING)
            continue;
        fputs(heading, out);
        heading = "";
        print_paragraph("  - ", dossier->remarks.items[i].text, out);
    }
}

bool dossier_print_text(const struct dossier *dossier, FILE *out, struct rtfit_error *error)
{
    const struct requirement *requirements = dossier->requirements.items;
    size_t count = dossier->requirements.count;
    struct table table = {.alignment = "lllrrrl"};

    fprintf(out, "%s.\n%s", describe_standing(dossier).message, count > 0 ? "\n" : "");
    if (count > 0)
        table_headings(&table, "Verdict|Of|Requirement|Figure|Limit|Margin|Evidence");
    for (size_t i = 0; i < count; i++) {
        const struct requirement *row = &requirements[i];

        table_cell(&table, "%s", standing_name(row->standing));
        table_cell(&table, "%s", row->subject);
        table_cell(&table, "%s", row->title);
        table_cell(&table, "%s", format_measure(row->measure, row->figure).text);
        table_cell(&table, "%s",
                   row->limit == NOT_RECORDED ? "" : format_measure(row->measure, row->limit).text);
        table_cell(&table, "%s", format_margin(row).text);
        table_cell(&table, "%s", format_evidence(row->evidence, row->emulated).text);
    }
    if (!table_print(&table, out, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (requirements[i].standing == STANDING_HOLDS || !*requirements[i].detail)
            continue;
        fputc('\n', out);
        print_printable(requirements[i].subject, out);
        fputs(":\n", out);
        print_paragraph("  ", requirements[i].detail, out);
    }
    print_missing(dossier, out);
    return true;
}
