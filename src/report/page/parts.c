#include "report/page/parts.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

void figure_begin(FILE *out, const char *style, const char *title, bool wide)
{
    markup(out, "<figure class=\"%s%s\"><h3>%s</h3>\n", style, wide ? " wide" : "", title);
}

void figure_end(FILE *out, const char *format, ...)
{
    char caption[2048];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(caption, sizeof(caption), format, arguments);
    va_end(arguments);
    markup(out, "<figcaption>%s</figcaption></figure>\n", caption);
}

void figure_not_recorded(FILE *out, const char *title, const char *remedy)
{
    markup(out, "<p class=\"absent\"><b>%s: not recorded.</b> %s</p>\n", title, remedy);
}

void legend_begin(FILE *out)
{
    markup(out, "<ul class=\"legend\">");
}

void legend_entry(FILE *out, enum swatch swatch, const char *style, const char *name,
                  const char *value)
{
    markup(out, "<li><svg aria-hidden=\"true\">");
    if (swatch == SWATCH_AREA)
        markup(out, "<rect class=\"%s\" x=\"3\" width=\"12\" height=\"12\" rx=\"2\"/>", style);
    else if (swatch == SWATCH_LINE)
        markup(out, "<line class=\"%s\" x2=\"18\" y1=\"6\" y2=\"6\"/>", style);
    else
        markup(out, "<g class=\"mark %s\"><circle cx=\"9\" cy=\"6\" r=\"4\"/></g>", style);
    markup(out, "</svg><span>%s", name);
    if (value)
        markup(out, " <b>%s</b>", value);
    markup(out, "</span></li>");
}

void legend_end(FILE *out)
{
    markup(out, "</ul>\n");
}

void print_bar(FILE *out, const struct bar_part *parts, size_t count, uint64_t whole,
               uint64_t limit)
{
    double percent = 100 / fmax((double)whole, 1);
    double x = 0;

    markup(out, "<svg class=\"bar\" aria-hidden=\"true\">"
                "<rect class=\"track\" width=\"100%%\" height=\"100%%\"/>");
    for (size_t i = 0; i < count; i++) {
        double width = fmin((double)max_recorded(parts[i].amount, 0) * percent, 100 - x);

        if (width > 0)
            markup(out,
                   "<rect class=\"%s\" x=\"%.2f%%\" width=\"%.2f%%\" height=\"100%%\">"
                   "<title>%s</title></rect>",
                   parts[i].style, x, width, parts[i].name);
        x += width;
    }
    if (limit != NOT_RECORDED)
        markup(out, "<line class=\"stop\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"-25%%\" y2=\"125%%\"/>",
               (double)limit * percent, (double)limit * percent);
    markup(out, "</svg>");
}

void print_stack(FILE *out, const struct bar_part *parts, size_t count, enum measure measure,
                 uint64_t limit, const char *limit_name)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += max_recorded(parts[i].amount, 0);
    markup(out, "<div class=\"stack\">");
    print_bar(out, parts, count, max_recorded(sum, limit), limit);
    markup(out, "</div>");
    legend_begin(out);
    for (size_t i = 0; i < count; i++) {
        if (parts[i].amount > 0)
            legend_entry(out, SWATCH_AREA, parts[i].style, parts[i].name,
                         format_measure(measure, parts[i].amount).text);
    }
    if (limit != NOT_RECORDED)
        legend_entry(out, SWATCH_LINE, "stop", limit_name, format_measure(measure, limit).text);
    legend_end(out);
}

const char *style_of_index(size_t index)
{
    static const char *const styles[] = {"blue", "orange", "teal", "purple",
                                         "gold", "sky",    "pink", "grey"};

    return styles[index % COUNT_OF(styles)];
}

void print_tile(FILE *out, const char *name, const char *value, const char *remark)
{
    markup(out, "<div><dt>%s</dt><dd><b>%s</b>%s</dd></div>\n", name, value, remark);
}

bool print_folded(FILE *out, const char *summary, text_printer *print, const void *result,
                  struct rtfit_error *error)
{
    char *text = NULL;
    size_t size;
    FILE *memory = open_memstream(&text, &size);

    if (!memory)
        return FAIL_NO_MEMORY(error);
    bool ok = print(result, memory, error);

    ok = (fclose(memory) == 0 || FAIL_NO_MEMORY(error)) && ok;
    if (ok)
        markup(out, "<details><summary>%s</summary><pre>%s</pre></details>\n", summary, text);
    free(text);
    return ok;
}
