/*
 * Prints the smallest budget at which a recorded program meets a deadline.
 *
 *     cc smallest_budget.c $(pkg-config --cflags --libs rtfit) -o smallest-budget
 *     ./smallest-budget MILLISECONDS RECORDING...
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <rtfit/analysis.h>

static int print_verdict(const struct rtfit_result *result)
{
    struct rtfit_error error;
    const char *text;
    uint64_t events;

    for (size_t i = 0; (text = rtfit_result_warning(result, i)); i++)
        fprintf(stderr, "warning: %s\n", text);
    if (rtfit_result_holds(result) &&
        rtfit_result_integer(result, "deadline.smallest_budget_events", &events, &error)) {
        printf("%" PRIu64 "ev\n", events);
        return 0;
    }
    bool explained = rtfit_result_text(result, "deadline.verdict", &text, &error);

    fprintf(stderr, "%s\n", explained ? text : error.message);
    return 1;
}

int main(int argc, char **argv)
{
    struct rtfit_predict_options options = {.size = sizeof(options)};
    struct rtfit_result *result;
    struct rtfit_error error;

    if (argc >= 3)
        options.deadline_ns = strtoull(argv[1], NULL, 10) * 1000000;
    if (options.deadline_ns == 0) {
        fputs("Usage: smallest-budget MILLISECONDS RECORDING...\n", stderr);
        return 2;
    }
    if (!rtfit_predict((const char *const *)&argv[2], &options, &result, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    int status = print_verdict(result);

    rtfit_result_close(result);
    return status;
}
