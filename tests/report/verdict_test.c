/* What `report` concludes. At 500ev the made-up program's bound is 201.1 ms (cli/predict_test.c).
 */
#include "made.h"

#define REPORT "rtfit report --json "

static int set_up(void **state)
{
    int failed = test_enter_scratch(state);

    make_recording("app.rtfit", (struct made){0});
    return failed;
}

static json_int_t integer_at(json_t *root, const char *path)
{
    assert_true(json_is_integer(json_at(root, path)));
    return json_integer_value(json_at(root, path));
}

static void each_requirement_has_its_margin_and_evidence(void **state)
{
    (void)state;
    json_t *result =
        expect_json(0, REPORT "app.rtfit --budget 500ev --deadline 250ms --limit 20MiB");

    assert_true(json_is_true(json_at(result, "holds")));
    assert_int_equal(integer_at(result, "requirements.0.margin_ns"), 48900 * NS_PER_US);
    assert_string_equal(json_string_at(result, "requirements.0.evidence"), "measured");
    /* 8 MiB on the device and 10 MiB on the host. */
    assert_int_equal(integer_at(result, "requirements.1.margin_bytes"), 2 * MIB);
    assert_string_equal(json_string_at(result, "requirements.1.evidence"), "modelled");
}

static void a_violation_exits_1_and_is_in_every_form(void **state)
{
    (void)state;
    json_t *result =
        expect_json(1, REPORT "app.rtfit --budget 2000ev --budget 500ev --deadline 200ms "
                              "-o r.html --junit r.xml --csv r.csv --trace r.json");

    assert_string_equal(json_string_at(result, "requirements.0.verdict"), "holds");
    assert_string_equal(json_string_at(result, "requirements.1.verdict"), "violated");
    assert_int_equal(integer_at(result, "requirements.1.margin_ns"), -1100000);
    expect_status(0, "grep -q '<h1 class=\"violated\">1 of 2 requirements is violated' r.html");
    assert_string_equal(
        expect_status(0, "xmllint --xpath 'concat(//testsuite/@tests, //testsuite/@failures, "
                         "count(//testcase[2]/failure), count(//failure))' r.xml")
            .out,
        "2111\n");
    expect_status(0, "grep -q ',margin,-1100000,ns,\"measured\",violated' r.csv");
    expect_status(0, "jq -e '.traceEvents | any(.name | startswith(\"violated: app\"))' r.json");
}

static void missing_evidence_never_passes(void **state)
{
    static const char *const cases[] = {"blind.rtfit --deadline 9s", "untraced.rtfit --limit 9GiB",
                                        "lossy.rtfit --limit 9GiB", "few.rtfit --deadline 9s",
                                        "app.rtfit untraced.rtfit --limit 9GiB"};

    (void)state;
    make_recording("blind.rtfit", (struct made){.runs = 1, .no_traffic = true});
    make_recording("untraced.rtfit", (struct made){.runs = 1, .no_memory = true});
    make_recording("lossy.rtfit", (struct made){.runs = 1, .lost_events = 7});
    make_recording("few.rtfit", (struct made){.runs = 3});
    for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
        json_t *result = expect_json(1, REPORT "%s --junit r.xml -o r.html", cases[i]);

        assert_string_equal(json_string_at(result, "requirements.0.verdict"), "not shown");
        expect_status(0, "grep -q 'failure type=\"not shown\"' r.xml && "
                         "grep -q 'data-name=\"Margin\"><b>not recorded' r.html");
    }
}

static void the_page_has_the_terminal_s_warnings_and_notes(void **state)
{
    (void)state;
    make_recording("other.rtfit",
                   (struct made){"./app -v", .runs = 2, .lost_events = 7, .emulated = true});
    expect_status(0, "rtfit predict other.rtfit other.rtfit --period 200us 2>&1 >/dev/null | "
                     "sed 's/^rtfit: //; s/^warning: //' >said && "
                     "rtfit footprint --json other.rtfit | jq -r '.notes[], .missing[]' >>said && "
                     "rtfit report other.rtfit other.rtfit --period 200us -o r.html && "
                     "xmllint --xpath //aside r.html | sed 's/<[^>]*>//g' >shown && test $(wc -l "
                     "<said) -ge 4 && "
                     "while read -r line; do grep -qF \"$line\" shown || exit 1; done <said");
    expect_status(0, "grep -q 'emulated times' shown");
}

static void recordings_are_sorted_into_programs(void **state)
{
    (void)state;
    make_recording("model.rtfit", (struct made){"/opt/zip -9", .emulated = true, .lost_events = 1});
    make_recording("native.rtfit", (struct made){"/opt/zip -9", .runs = 1, .no_traffic = true});
    json_t *result =
        expect_json(0, REPORT "model.rtfit app.rtfit native.rtfit --limit 20MiB --deadline 1s");

    assert_int_equal(json_array_size(json_at(result, "programs")), 2);
    assert_string_equal(json_string_at(result, "programs.0.name"), "zip");
    assert_string_equal(json_string_at(result, "programs.0.footprint.file"), "native.rtfit");
    assert_true(json_is_true(json_at(result, "requirements.0.emulated")));
    assert_int_equal(json_array_size(json_at(result, "requirements")), 4);
}

static void other_tools_files_are_reported_too(void **state)
{
    (void)state;
    write_text_file("rmm.csv",
                    "Action,Pointer,Size\nallocate,0x10,1000\nallocate,0x20,24\nfree,0x10,1000\n");
    expect_status(0,
                  "seq 1000 | awk '{ printf \"%%.9f,100,,r17,9,100.00,,\\n\", $1 / 10000 }' >perf");
    json_t *result = expect_json(0, REPORT "perf rmm.csv --budget 500ev -o r.html --trace r.json");

    assert_true(json_is_null(json_at(result, "holds")));
    assert_int_equal(json_u64_at(result, "programs.0.predict.predictions.0.bound_ns"), 201100000);
    assert_int_equal(json_u64_at(result, "programs.0.footprint.peak_requested_bytes"), 1024);
    expect_status(0, "grep -q '\"x-title\">Calls' r.html");
}

static void a_plan_brings_its_requirements_and_recordings(void **state)
{
    (void)state;
    write_plan("plan", "210ms", "holds: yes");
    json_t *result = expect_json(0, "mkdir -p away && cd away && " REPORT "../plan");

    assert_int_equal(integer_at(result, "requirements.0.margin_ns"), 40 * NS_PER_MS);
    assert_int_equal(integer_at(result, "requirements.1.margin_ppm"), 200000);
    assert_int_equal(integer_at(result, "requirements.2.margin_bytes"), 8 * MIB);
    assert_int_equal(json_u64_at(result, "programs.0.predict.predictions.0.bound_ns"), 201100000);
    expect_status(0, "rtfit report plan -o r.html && grep -q 'The cameras keep their rate' r.html");
    expect_error(2, "no option can change", "rtfit report plan --deadline 1ms");
    expect_error(2, "leave app.rtfit out", "rtfit report app.rtfit plan");
}

static void a_task_is_drawn_under_the_plan_s_own_model_and_context(void **state)
{
    (void)state;
    write_plan("plan", "210ms", "holds: yes");
    json_t *result = expect_json(
        0, "sed 's/^name: .*/name: mine/' $SOURCE/models/allocators/tx2.yaml >mine.yaml && "
           "sed 's/footprint: 18MiB/footprint: 21MiB, allocator_file: mine.yaml, context: 3MiB/' "
           "plan >own && " REPORT "own");

    assert_string_equal(json_string_at(result, "programs.0.footprint.allocator"), "mine");
    assert_int_equal(json_u64_at(result, "programs.0.footprint.peak_total_bytes"), 21 * MIB);
}

static void a_plan_that_fails_says_why_and_the_cure(void **state)
{
    (void)state;
    write_plan(
        "plan", "260ms",
        "holds: no\nviolations: [{constraint: deadline, task: lanes, needed: 260ms, limit: 250ms,"
        " problem: Late., cures: [Slow down.]}, {constraint: evidence, problem: Too few.}]");
    json_t *result = expect_json(1, REPORT "plan");

    assert_int_equal(integer_at(result, "requirements.0.margin_ns"), -10000000);
    assert_string_equal(json_string_at(result, "requirements.0.detail"), "Late. Cure: Slow down.");
    assert_string_equal(json_string_at(result, "requirements.3.verdict"), "not shown");
}

static void a_plan_older_than_its_recordings_is_not_shown(void **state)
{
    (void)state;
    expect_status(0, "mkdir -p stale");
    write_plan("stale/plan", "210ms", "holds: yes");
    make_recording("stale/app.rtfit", (struct made){.samples = 1500});
    assert_contains(expect_status(1, "rtfit report stale/plan").out, "they have changed");
    expect_error(2, "task lanes: cannot open", "rm stale/app.rtfit; rtfit report stale/plan");
}

static void measurements_are_held_against_the_bound(void **state)
{
    (void)state;
    write_measurements("good", 200 * NS_PER_MS);
    write_measurements("bad", 202 * NS_PER_MS);
    assert_int_equal(
        integer_at(expect_json(0, REPORT "good app.rtfit"), "requirements.0.margin_ns"), 1100000);
    assert_int_equal(integer_at(expect_json(1, REPORT "bad -o r.html"), "requirements.0.margin_ns"),
                     -900000);
    make_recording("longer.rtfit", (struct made){.samples = 1001});
    expect_error(2, "measured against other recordings", REPORT "good longer.rtfit");
    expect_error(2, "with a period of 1 ms", REPORT "good app.rtfit --period 2ms");
    expect_error(2, "judged on recordings", REPORT "good --deadline 1s");
    expect_error(2, "use a newer rtfit", "jq '.rtfit_verify = 2' good >new; " REPORT "new");
    expect_error(2, "results are damaged", "head -c -20 good >cut; " REPORT "cut");
    expect_error(2, "'longest_ns' is missing",
                 "jq 'del(.predictions[0].measured.longest_ns)' good >less; " REPORT "less");
}

static void a_measured_plan_fails_on_a_missed_deadline(void **state)
{
    (void)state;
    write_plan("plan", "210ms", "holds: yes");
    write_text_file("trial", "{\"rtfit_verify\": 1, \"holds\": false, \"method\": \"none\", "
                             "\"tasks\": [{\"name\": \"lanes\", "
                             "\"job_count\": 9, \"median_ns\": 1, \"longest_ns\": 255000000, "
                             "\"deadline_ns\": 250000000, \"deadline_misses\": 2, "
                             "\"jobs_over_envelope\": 3}]}");
    json_t *result = expect_json(1, REPORT "plan trial -o r.html");

    assert_string_equal(json_string_at(result, "requirements.3.kind"), "measured-deadline");
    assert_int_equal(integer_at(result, "requirements.3.margin_ns"), -5000000);
    expect_status(0, "grep -q 'left their envelope: 3' r.html");
    expect_error(2, "is of another plan", "sed s/lanes/other/ trial >t; " REPORT "plan t");
}

static void no_output_replaces_evidence(void **state)
{
    (void)state;
    write_plan("plan", "210ms", "holds: yes");
    expect_status(0, "cp app.rtfit copy.rtfit");
    expect_error(2, "would replace an input", "rtfit report -o copy.rtfit app.rtfit");
    expect_error(2, "would replace an input", "rtfit report app.rtfit --csv plan");
    expect_error(2, "both name x", "rtfit report app.rtfit --csv x --junit x");
    expect_error(2, "give --csv", "rtfit report app.rtfit -o x.csv");
    expect_error(2, "cannot write", "rtfit report app.rtfit -o nowhere/r.html");
    expect_error(2, "give a recording or a plan", "rtfit report -o r.html");
    expect_status(0, "cmp app.rtfit copy.rtfit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_requirement_has_its_margin_and_evidence),
        cmocka_unit_test(a_violation_exits_1_and_is_in_every_form),
        cmocka_unit_test(missing_evidence_never_passes),
        cmocka_unit_test(the_page_has_the_terminal_s_warnings_and_notes),
        cmocka_unit_test(recordings_are_sorted_into_programs),
        cmocka_unit_test(other_tools_files_are_reported_too),
        cmocka_unit_test(a_plan_brings_its_requirements_and_recordings),
        cmocka_unit_test(a_task_is_drawn_under_the_plan_s_own_model_and_context),
        cmocka_unit_test(a_plan_that_fails_says_why_and_the_cure),
        cmocka_unit_test(a_plan_older_than_its_recordings_is_not_shown),
        cmocka_unit_test(measurements_are_held_against_the_bound),
        cmocka_unit_test(a_measured_plan_fails_on_a_missed_deadline),
        cmocka_unit_test(no_output_replaces_evidence),
    };

    return cmocka_run_group_tests(tests, set_up, test_leave_scratch);
}
