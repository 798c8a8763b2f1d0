#include "report/footprint.h"
#include "api/result.h"
#include "base/units.h"
#include "import/import.h"

static bool read_request(const struct rtfit_footprint_options *options,
                         struct footprint_request *request, struct rtfit_error *error)
{
    request->model_names = options->allocators;
    request->model_count = list_length(options->allocators);
    request->limit.accept_missing = options->accept_missing != 0;
    if (options->limit_bytes)
        request->limit.bytes = options->limit_bytes;
    return !options->context || parse_bytes(options->context, &request->context_bytes, error) ||
           FAIL_AT(error, "context");
}

static bool answer(const struct footprint_request *request, FILE *out, bool *holds,
                   struct rtfit_error *error)
{
    struct footprint footprint;
    bool ok = footprint_compute(request, &footprint, error) &&
              footprint_print_json(&footprint, false, out, error);

    *holds = footprint.verdict <= LIMIT_HOLDS;
    footprint_release(&footprint);
    return ok;
}

static bool open_and_answer(const char *const *files, const void *given, FILE *out, bool *holds,
                            struct rtfit_error *error)
{
    struct rtfit_footprint_options options = {0};
    struct footprint_request request = footprint_defaults();
    struct recording **recordings = NULL;

    request.recording_count = list_length(files);
    bool ok = copy_options(given, &options, sizeof(options), error) &&
              read_request(&options, &request, error) &&
              import_open_all((char *const *)files, request.recording_count, &recordings, error);

    request.recordings = recordings;
    ok = ok && answer(&request, out, holds, error);
    import_close_all(recordings, request.recording_count);
    return ok;
}

bool rtfit_footprint(const char *const *files, const struct rtfit_footprint_options *options,
                     struct rtfit_result **result, struct rtfit_error *error)
{
    return result_make(open_and_answer, files, options, result, error);
}
