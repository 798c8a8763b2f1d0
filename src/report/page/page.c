/* The page's frame: the verdict first, what limits it, the sections, and the assumptions. */
#include <string.h>

#include "base/shipped.h"
#include "base/text.h"
#include "report/dossier/forms.h"
#include "report/page/parts.h"

#define MAX_NAMES_IN_TITLE 4

static const char *const standing_styles[] = {[STANDING_NONE] = "none",
                                              [STANDING_HOLDS] = "holds",
                                              [STANDING_NOT_SHOWN] = "not-shown",
                                              [STANDING_VIOLATED] = "violated"};

static void print_subjects(const struct dossier *dossier, FILE *out)
{
    size_t count = dossier->programs.count;

    for (size_t i = 0; i < min_u64(count, MAX_NAMES_IN_TITLE); i++)
        markup(out, "%s%s", i ? ", " : "", dossier->programs.items[i]->name);
    if (count > MAX_NAMES_IN_TITLE)
        markup(out, " and %zu more", count - MAX_NAMES_IN_TITLE);
    if (count == 0)
        markup(out, "%s",
               dossier->plan ? dossier->plan->file : dossier->measurements.items[0].path);
}

static void print_head(const struct dossier *dossier, FILE *out)
{
    markup(out, "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"/>\n"
                "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n"
                "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                "style-src 'unsafe-inline'\"/>\n<title>rtfit report: ");
    print_subjects(dossier, out);
    fprintf(out, "</title>\n<style>\n%s</style></head>\n", shipped_text("report.css"));
}

static void print_requirement(const struct requirement *row, FILE *out)
{
    const char *style = standing_styles[row->standing];
    struct bar_part used = {"used", "used", row->figure};
    int64_t margin;

    markup(out,
           "<tbody class=\"%s\"><tr><td class=\"standing\"><span>%s</span></td>"
           "<th><b>%s</b> %s</th><td data-name=\"Figure\">%s</td><td data-name=\"Limit\">%s</td>"
           "<td data-name=\"Margin\"><b>%s</b>",
           style, standing_name(row->standing), row->subject, row->title,
           format_measure(row->measure, row->figure).text,
           row->limit == NOT_RECORDED ? "" : format_measure(row->measure, row->limit).text,
           format_margin(row).text);
    if (requirement_margin(row, &margin))
        print_bar(out, &used, 1, max_u64(row->figure, row->limit), row->limit);
    markup(out, "</td><td data-name=\"Evidence\">%s</td></tr>\n",
           format_evidence(row->evidence, row->emulated).text);
    if (*row->detail)
        markup(out, "<tr class=\"detail\"><td></td><td colspan=\"5\">%s</td></tr>\n", row->detail);
    markup(out, "</tbody>\n");
}

static void print_verdict(const struct dossier *dossier, FILE *out)
{
    markup(out, "<header><p class=\"eyebrow\">rtfit report · ");
    print_subjects(dossier, out);
    markup(out, "</p>\n<h1 class=\"%s\">%s</h1></header>\n", standing_styles[dossier->standing],
           describe_standing(dossier).message);
    if (dossier->requirements.count == 0) {
        markup(out,
               "<p class=\"lead\">This page only describes. A plan, or <code>--deadline</code> "
               "and <code>--limit</code>, give it something to judge.</p>\n");
        return;
    }
    markup(out, "<table class=\"requirements\"><thead><tr><th>Verdict</th><th>Requirement</th>"
                "<th>Figure</th><th>Limit</th><th>Margin</th><th>Evidence</th></tr></thead>\n");
    for (enum standing standing = STANDING_VIOLATED; standing > STANDING_NONE; standing--) {
        for (size_t i = 0; i < dossier->requirements.count; i++) {
            if (dossier->requirements.items[i].standing == standing)
                print_requirement(&dossier->requirements.items[i], out);
        }
    }
    markup(out, "</table>\n");
}

static void print_remarks(const struct dossier *dossier, enum remark_kind kind, const char *heading,
                          FILE *out)
{
    size_t printed = 0;

    for (size_t i = 0; i < dossier->remarks.count; i++) {
        const struct remark *remark = &dossier->remarks.items[i];

        if (remark->kind != kind)
            continue;
        if (printed++ == 0)
            markup(out, "<aside class=\"%s\"><h2>%s</h2><ul>\n", remark_kind_name(kind), heading);
        /* Many start with their file's name, which mostly starts with the subject's. */
        size_t named = text_starts_with(remark->text, remark->subject) &&
                               remark->text[strlen(remark->subject)] == '.'
                           ? strlen(remark->subject)
                           : 0;

        markup(out, "<li><b>%s</b>%s%s</li>\n", remark->subject, named ? "" : ": ",
               remark->text + named);
    }
    if (printed > 0)
        markup(out, "</ul></aside>\n");
}

static void print_system(const struct dossier *dossier, FILE *out)
{
    const struct plan *plan = dossier->plan;

    markup(out,
           "<section id=\"system\"><h2><small>System</small> %s</h2>\n<ul class=\"sources\">"
           "<li>The plan <code>%s</code>",
           plan->board ? plan->board : "", plan->file);
    for (size_t i = 0; i < dossier->programs.count; i++)
        markup(out, " · <a href=\"#program-%zu\">%s</a>", i + 1, dossier->programs.items[i]->name);
    markup(out, "</li></ul><div class=\"figures\">\n");
    print_system_figures(dossier, out);
    markup(out, "</div></section>\n");
}

bool dossier_print_page(const struct dossier *dossier, FILE *out, struct rtfit_error *error)
{
    print_head(dossier, out);
    markup(out, "<body><main>\n");
    print_verdict(dossier, out);
    print_remarks(dossier, REMARK_MISSING, "Missing evidence: the figures may be too low", out);
    print_remarks(dossier, REMARK_WARNING, "Warnings", out);
    if (dossier->plan)
        print_system(dossier, out);
    for (size_t i = 0; i < dossier->programs.count; i++) {
        if (!print_program(dossier->programs.items[i], i, out, error))
            return false;
    }
    if (!dossier->plan)
        figure_not_recorded(out, "DRAM utilisation by master", "It comes from 'rtfit plan'.");
    print_remarks(dossier, REMARK_ASSUMPTION, "Assumptions", out);
    markup(
        out,
        "<footer><b>Measured</b> is a hardware counter, a clock or the driver. <b>Modelled</b> is "
        "a model of a cache, an allocator or a command's buffers. A <b>proxy</b> is an event that "
        "is not memory traffic. What is <b>not recorded</b> passes no requirement. Made by rtfit "
        "%s, which supplies evidence and is not a certified tool.</footer>\n"
        "</main></body></html>\n",
        RTFIT_VERSION);
    return true;
}
