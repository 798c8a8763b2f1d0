/* Traffic by kernel and by buffer. */
#include <rtfit/cubin.h>
#include <stdlib.h>
#include <string.h>

#include "report/page/parts.h"

#define MAX_ROWS 12
#define MAX_NAME_BYTES 160

static void print_name(const struct tally *tally, FILE *out)
{
    char *demangled = tally->buffer ? NULL : rtfit_demangle(tally->name);
    const char *name = demangled ? demangled : tally->name;
    size_t length = strcspn(name, "\n");
    size_t kept = min_u64(length, MAX_NAME_BYTES);
    char shown[MAX_NAME_BYTES + 4];

    while (kept < length && kept > 0 && (name[kept] & 0xc0) == 0x80)
        kept--;
    snprintf(shown, sizeof(shown), "%.*s%s", (int)kept, name, kept < length ? "…" : "");
    free(demangled);
    if (tally->buffer)
        markup(out, "<span>Buffer %s of %s <code>%s</code></span>",
               format_count(tally->buffer).text, format_bytes(tally->size_bytes).text, shown);
    else
        markup(out, "<span><code>%s</code> × %s, %s</span>", shown,
               format_count(tally->launches).text, format_duration(tally->busy_ns).text);
}

static void print_row(const struct tally *tally, uint64_t largest_bytes, FILE *out)
{
    const struct bar_part parts[] = {{"blue", "read", tally->read_bytes},
                                     {"orange", "written", tally->written_bytes}};

    markup(out, "<div class=\"row\"><div>");
    print_name(tally, out);
    if (tally->read_bytes == NOT_RECORDED)
        markup(out, "<span><b>not recorded</b></span></div>");
    else
        markup(out, "<span>%s<b>%s</b> + <b>%s</b></span></div>",
               tally->uncounted_launches ? "at least " : "", format_bytes(tally->read_bytes).text,
               format_bytes(tally->written_bytes).text);
    print_bar(out, parts, COUNT_OF(parts), largest_bytes, NOT_RECORDED);
    markup(out, "</div>\n");
}

static void print_tallies(const struct tallies *tallies, const char *style, const char *title,
                          bool wide, FILE *out)
{
    uint64_t rest_bytes = 0;
    char rest[160] = "";

    figure_begin(out, style, title, wide);
    for (size_t i = 0; i < tallies->count; i++) {
        if (i < MAX_ROWS)
            print_row(&tallies->items[i], tally_bytes(&tallies->items[0]), out);
        else
            rest_bytes += tally_bytes(&tallies->items[i]);
    }
    legend_begin(out);
    legend_entry(out, SWATCH_AREA, "blue", "read", NULL);
    legend_entry(out, SWATCH_AREA, "orange", "written", NULL);
    legend_end(out);
    if (tallies->count > MAX_ROWS)
        snprintf(rest, sizeof(rest), " The other %s have %s together; --csv lists them.",
                 format_count(tallies->count - MAX_ROWS).text, format_bytes(rest_bytes).text);
    figure_end(out, "%s The most of any run.%s",
               tallies->items[0].evidence == EVIDENCE_PROXY
                   ? "A proxy: requests to the GPU's cache, not DRAM transactions."
                   : "Modelled from the buffers that each command is given.",
               rest);
}

void print_kernel_figures(const struct studied_program *program, FILE *out)
{
    if (program->kernels.count == 0) {
        figure_not_recorded(out, "Traffic by kernel and by buffer",
                            "It needs a recording of GPU or OpenCL work.");
        return;
    }
    print_tallies(&program->kernels, "kernels", "Traffic by kernel", program->buffers.count == 0,
                  out);
    if (program->buffers.count > 0)
        print_tallies(&program->buffers, "buffers", "Traffic by buffer", false, out);
    else
        figure_not_recorded(out, "Traffic by buffer",
                            "Only CUDA's launches are counted by buffer.");
}
