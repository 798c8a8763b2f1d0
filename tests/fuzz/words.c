/* The parsers of one line or one value. What has a writer too must go round unchanged. */
#include "fuzz.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bandwidth/budget.h"
#include "base/shell_words.h"
#include "base/units.h"
#include "base/yaml.h"
#include "report/escape.h"
#include "report/printable.h"
#include "target/counter/pmu.h"
#include "target/cpus.h"
#include "target/ddr/source.h"
#include "target/trace/smaps.h"

void fuzz_units(struct fuzz_input *input)
{
    static const struct {
        bool (*parse)(const char *text, uint64_t *value, struct rtfit_error *error);
        const char *unit;
    } quantities[] = {
        {parse_bytes, "B"}, {parse_duration, "ns"},  {parse_bandwidth, "B/s"}, {parse_events, "ev"},
        {parse_count, ""},  {parse_frequency, "Hz"}, {parse_percent, "e-4%"},
    };
    struct rtfit_error error;
    struct budget budget;
    uint64_t value;

    for (size_t i = 0; i < COUNT_OF(quantities); i++) {
        char plain[32];
        uint64_t again;

        if (!quantities[i].parse(input->text, &value, &error))
            continue;
        snprintf(plain, sizeof(plain), "%" PRIu64 "%s", value, quantities[i].unit);
        fuzz_require(quantities[i].parse(plain, &again, &error) && again == value,
                     "a quantity reads back in its smallest unit");
    }
    if (budget_parse(input->text, &budget, &error) &&
        budget_to_events(budget, DEFAULT_PERIOD_NS, 64, &value, &error))
        fuzz_require(value > 0, "a budget is at least one event");
}

void fuzz_shell_words(struct fuzz_input *input)
{
    char *const given[] = {input->text, "", NULL};
    struct word_list words = {0};
    struct rtfit_error error;
    char *line = NULL;

    shell_words_split(input->text, &words, &error);
    word_list_release(&words);
    words = (struct word_list){0};
    fuzz_require(shell_words_join(given, &line, &error) &&
                     shell_words_split(line, &words, &error) && words.count == 2 &&
                     strcmp(words.items[0], input->text) == 0,
                 "quoted words read back");
    word_list_release(&words);
    free(line);
}

void fuzz_cpu_list(struct fuzz_input *input)
{
    struct rtfit_error error;
    cpu_set_t cpus;
    cpu_set_t again;

    if (!cpus_parse(input->text, &cpus, &error))
        return;
    struct cpu_list_text list = cpus_format(&cpus);

    fuzz_require(cpus_parse(list.text, &again, &error) && CPU_EQUAL(&cpus, &again),
                 "a list of CPUs reads back");
}

void fuzz_event_name(struct fuzz_input *input)
{
    struct ddr_source source = {0};
    struct perf_event event = {0};
    struct rtfit_error error;

    pmu_root = "pmus";
    if (is_ddr_event(input->text))
        ddr_source_parse(input->text, &source, &error);
    else
        perf_event_parse(input->text, &event, &error);
}

static bool check_mapping(const struct mapping *mapping, void *context, struct rtfit_error *error)
{
    (void)context;
    (void)error;
    fuzz_require(mapping->class < PAGE_CLASS_COUNT && !strchr(mapping->name, '\n'),
                 "a mapping has a class and a name of one line");
    return true;
}

void fuzz_smaps(struct fuzz_input *input)
{
    struct rtfit_error error;

    smaps_each(input->text, check_mapping, NULL, &error);
}

/* The caller frees it. */
static char *printed(void (*print)(const char *text, FILE *out), const char *name)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    fuzz_require(out != NULL, "there is memory");
    print(name, out);
    fclose(out);
    return text;
}

static void print_yaml(const char *text, FILE *out)
{
    fputs("key: ", out);
    yaml_write_text(out, text);
}

static void print_markup(const char *text, FILE *out)
{
    markup(out, "%s", text);
}

void fuzz_names(struct fuzz_input *input)
{
    char *json = printed(print_json_text, input->text);
    char *yaml = printed(print_yaml, input->text);
    char *html = printed(print_markup, input->text);
    char *terminal = printed(print_printable, input->text);
    json_t *from_json = json_loads(json, JSON_DECODE_ANY, NULL);
    json_t *as_utf8 = json_string(terminal);
    struct rtfit_error error;
    struct yaml_value root;

    fuzz_require(json_is_string(from_json), "a name is a JSON string");
    fuzz_require(!strpbrk(html, "<>\"'"), "a name has no markup");
    fuzz_require(as_utf8 && !strpbrk(terminal, "\033\r\n\b") && !strstr(terminal, "\xc2\x9b"),
                 "a name moves no cursor");
    fuzz_require(yaml_load(yaml, "f", &root, &error) && root.children.count == 1 &&
                     root.children.items[0].text,
                 "a name is one value in YAML");
    yaml_release(&root);
    json_decref(from_json);
    json_decref(as_utf8);
    free(json);
    free(yaml);
    free(html);
    free(terminal);
}
