/* A test case for each requirement. One that is not shown fails, since CI passes what is skipped.
 */
#include "report/dossier/forms.h"

#include "report/escape.h"

static void print_figures(const struct requirement *row, FILE *out)
{
    markup(out, "%s", format_measure(row->measure, row->figure).text);
    if (row->limit != NOT_RECORDED)
        markup(out, " against a limit of %s", format_measure(row->measure, row->limit).text);
    markup(out, "; margin: %s; evidence: %s", format_margin(row).text,
           format_evidence(row->evidence, row->emulated).text);
}

static void print_case(const struct requirement *row, FILE *out)
{
    markup(out, "    <testcase classname=\"%s\" name=\"%s: %s\">\n", row->subject, row->kind,
           row->title);
    if (row->standing != STANDING_HOLDS) {
        markup(out, "      <failure type=\"%s\" message=\"", standing_name(row->standing));
        print_figures(row, out);
        markup(out, "\">%s</failure>\n", row->detail);
    }
    markup(out, "      <system-out>");
    print_figures(row, out);
    markup(out, "\n%s</system-out>\n    </testcase>\n", row->detail);
}

bool dossier_print_junit(const struct dossier *dossier, FILE *out, struct rtfit_error *error)
{
    size_t count = dossier->requirements.count;
    size_t failures = 0;

    (void)error;
    for (size_t i = 0; i < count; i++)
        failures += dossier->requirements.items[i].standing != STANDING_HOLDS;
    markup(out,
           "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
           "  <testsuite name=\"rtfit\" tests=\"%zu\" failures=\"%zu\" errors=\"0\""
           " skipped=\"0\">\n",
           count, failures);
    for (size_t i = 0; i < count; i++)
        print_case(&dossier->requirements.items[i], out);
    markup(out, "    <system-err>");
    for (size_t i = 0; i < dossier->remarks.count; i++) {
        const struct remark *remark = &dossier->remarks.items[i];

        markup(out, "%s: %s: %s\n", remark_kind_name(remark->kind), remark->subject, remark->text);
    }
    markup(out, "</system-err>\n  </testsuite>\n</testsuites>\n");
    return true;
}
