/* What the page's sections are built from. `style` is always a class of report.css. */
#ifndef REPORT_PAGE_PARTS_H
#define REPORT_PAGE_PARTS_H

#include "report/dossier/dossier.h"
#include "report/escape.h"

/* `style` names the figure, for tests and for style sheets. A wide one takes the whole row. */
void figure_begin(FILE *out, const char *style, const char *title, bool wide);
/* The caption is escaped as a whole. */
void figure_end(FILE *out, const char *format, ...) PRINTF_LIKE(2);
/* In place of a figure for which there is no evidence. */
void figure_not_recorded(FILE *out, const char *title, const char *remedy);

enum swatch {
    SWATCH_AREA,
    SWATCH_LINE,
    SWATCH_POINT,
};

void legend_begin(FILE *out);
/* `value` may be NULL. */
void legend_entry(FILE *out, enum swatch swatch, const char *style, const char *name,
                  const char *value);
void legend_end(FILE *out);

struct bar_part {
    const char *style;
    const char *name;
    /* NOT_RECORDED is drawn as nothing. */
    uint64_t amount;
};

/* Parts laid end to end, in a bar that stands for `whole`. `limit` is marked unless NOT_RECORDED.
 */
void print_bar(FILE *out, const struct bar_part *parts, size_t count, uint64_t whole,
               uint64_t limit);
/* A bar that holds all the parts and the limit, with a legend of their amounts. */
void print_stack(FILE *out, const struct bar_part *parts, size_t count, enum measure measure,
                 uint64_t limit, const char *limit_name);

/* The style of the Nth of several things that have no colour of their own. */
const char *style_of_index(size_t index);

/* A headline figure. `remark` may be "". */
void print_tile(FILE *out, const char *name, const char *value, const char *remark);

/* A terminal command's output, folded away until it is asked for. */
typedef bool text_printer(const void *result, FILE *out, struct rtfit_error *error);
bool print_folded(FILE *out, const char *summary, text_printer *print, const void *result,
                  struct rtfit_error *error);

/* The figures of each section. */
void print_system_figures(const struct dossier *dossier, FILE *out);
void print_traffic_figures(const struct studied_program *program, FILE *out);
void print_run_time_figure(const struct studied_program *program, FILE *out);
void print_memory_figures(const struct studied_program *program, FILE *out);
void print_kernel_figures(const struct studied_program *program, FILE *out);
bool print_program(const struct studied_program *program, size_t index, FILE *out,
                   struct rtfit_error *error);

#endif
