/* The page as headless Chromium lays it out, in one launch on local files with no network. */
#include "made.h"

#define CHROMIUM                                                                            \
    "HOME=$PWD timeout 200 chromium --headless --no-sandbox --disable-gpu --no-first-run "  \
    "--disable-background-networking --disable-component-update --disable-sync --no-pings " \
    "--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=profile "                      \
    "--allow-file-access-from-files "

static void it_reads_on_a_phone_and_a_desktop_in_dark_and_light(void **state)
{
    (void)state;
    if (run_command("command -v chromium").status != 0)
        test_skip("chromium is not installed");
    make_recording(
        "app.rtfit",
        (struct made){
            .drift = 5,
            .kernel = "<img src=x>a_kernel_whose_name_is_much_wider_than_the_screen_of_any_phone",
            .sectors = 30});
    write_plan("plan", "210ms", "holds: yes");
    write_measurements("measured", 200 * NS_PER_MS);
    expect_status(1, "rtfit report plan measured -o r.html");
    json_t *views = expect_json(0, "cp $SOURCE/tests/report/viewer.html . && " CHROMIUM
                                   "--dump-dom file://$PWD/viewer.html 2>/dev/null | "
                                   "sed -n 's/.*<pre id=\"seen\">\\(.*\\)<.pre>.*/\\1/p'");

    assert_true(json_is_true(json_at(views, "0.dark")));
    assert_true(json_is_false(json_at(views, "1.dark")));
    for (size_t i = 0; i < 2; i++) {
        json_t *view = json_array_get(views, i);

        assert_int_equal(json_u64_at(view, "overflow"), 0);
        assert_in_range(json_u64_at(view, "verdict_top"), 0, 80);
        /* Three of the system, five of time and traffic, four of memory and two of the GPU. */
        assert_int_equal(json_u64_at(view, "drawn_figures"), 14);
        assert_in_range(json_u64_at(view, "smallest_label"), 12, 20);
        assert_int_equal(json_u64_at(view, "labels_outside"), 0);
        assert_int_equal(json_u64_at(view, "ticks_that_touch"), 0);
        assert_int_equal(json_u64_at(view, "faint_texts"), 0);
        assert_int_equal(json_u64_at(view, "outside_references"), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_reads_on_a_phone_and_a_desktop_in_dark_and_light),
    };

    return RUN_TESTS(tests);
}
