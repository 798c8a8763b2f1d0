#include "report/probe.h"

#include <inttypes.h>

#include "base/units.h"
#include "memory/model_file.h"
#include "report/json.h"
#include "report/printable.h"

static double percent(uint64_t ppm)
{
    return (double)ppm / 1e4;
}

static void print_self_test(const struct inference *inference, FILE *out)
{
    const struct test_score *score = &inference->score;
    const struct self_test *stored = &score->stored;

    fprintf(out, "Self-test: the peak was exact on %" PRIu64 " of %" PRIu64 " unseen sequences",
            score->exact_sequences, stored->sequences);
    if (score->exact_sequences < stored->sequences)
        fprintf(out, ", and at worst %.2f%% too low and %.2f%% too high",
                percent(score->worst_under_ppm), percent(score->worst_over_ppm));
    fputs(".\n", out);
    if (stored->under_ppm > 0 || stored->under_bytes > 0)
        fprintf(out, "Margin: footprint will add %.2f%% and %s to what this model predicts.\n",
                percent(stored->under_ppm), format_bytes(stored->under_bytes).text);
    else
        fputs("Margin: none, since the model was never too low.\n", out);
}

void probe_print_text(const struct inference *inference, const char *path, FILE *out)
{
    model_write(&inference->model, out);
    fputc('\n', out);
    print_self_test(inference, out);
    fprintf(out, "Wrote the model to %s, after %s trials.\n", printable(path).text,
            format_count(inference->trial_count).text);
}

static json_t *self_test_json(const struct test_score *score)
{
    return json_pack("{so so so so so so}", "sequences", json_quantity(score->stored.sequences),
                     "exact_sequences", json_quantity(score->exact_sequences), "worst_under_ppm",
                     json_quantity(score->worst_under_ppm), "worst_over_ppm",
                     json_quantity(score->worst_over_ppm), "margin_ppm",
                     json_quantity(score->stored.under_ppm), "margin_bytes",
                     json_quantity(score->stored.under_bytes));
}

bool probe_print_json(const struct inference *inference, const char *path, FILE *out,
                      struct rtfit_error *error)
{
    json_t *object = json_pack(
        "{ss so so sb so so so}", "evidence", "measured", "subject",
        json_text(inference->model.subject), "model", json_text(path), "outline",
        inference->outline, "trials", json_quantity(inference->trial_count), "memory_cap_bytes",
        json_quantity(inference->cap_bytes), "self_test", self_test_json(&inference->score));

    return json_print(object, out, error);
}
