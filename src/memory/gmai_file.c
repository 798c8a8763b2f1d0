#include "memory/gmai_file.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/numeral.h"
#include "base/text.h"
#include "base/units.h"

#define KEY_LENGTH 3
#define BLANKS " \t"
/* What may part a key from its value. A colon would make it YAML. */
#define AFTER_KEY BLANKS ";,=\""

enum key {
    DEV,
    CAP,
    RTV,
    DRV,
    PSZ,
    GRN,
    SCL,
    LGM,
    POL,
    CLS,
    SPL,
    EXP,
    USG,
    SHR,
    NO_KEY
};

static const char *const key_names[] = {"DEV", "CAP", "RTV", "DRV", "PSZ", "GRN", "SCL",
                                        "LGM", "POL", "CLS", "SPL", "EXP", "USG", "SHR"};

/* A policy's value is a phrase, known by a word in it. The first row that matches counts. */
static const struct phrase {
    const char *word;
    enum key key;
    unsigned meaning;
} phrases[] = {
    {"first", POL, FIT_FIRST},
    {"next", POL, FIT_NEXT},
    {"best", POL, FIT_BEST},
    {"worst", POL, FIT_WORST},
    {"first", USG, POOL_CHOICE_OLDEST},
    {"best", USG, POOL_CHOICE_BEST},
    {"last", USG, POOL_CHOICE_NEWEST},
    {"any", SHR, SHRINKING_ANY},
    {"last", SHR, SHRINKING_LAST},
    {"no", SHR, SHRINKING_NEVER},
    {"never", SHR, SHRINKING_NEVER},
    {"1", CLS, ANSWER_YES},
    {"0", CLS, ANSWER_NO},
    {"1", SPL, ANSWER_YES},
    {"0", SPL, ANSWER_NO},
    {"full", EXP, true},
    {"threshold", EXP, false},
};

struct gmai_reader {
    struct allocator_model *model;
    bool seen[NO_KEY];
    uint64_t pool_bytes;
    uint64_t granularity_bytes;
    const char *device;
    struct cell_numbers numbers;
};

static enum key key_of(const char *line)
{
    line += *line == '"';
    for (enum key key = DEV; key < NO_KEY; key++) {
        if (strncasecmp(line, key_names[key], KEY_LENGTH) == 0 &&
            (strchr(AFTER_KEY, line[KEY_LENGTH]) || text_space_length(line + KEY_LENGTH)))
            return key;
    }
    return NO_KEY;
}

bool gmai_file_recognises(const char *text)
{
    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += strspn(line, BLANKS "\n");
        if (key_of(line) == PSZ || key_of(line) == GRN)
            return true;
    }
    return false;
}

static bool has_word(const char *phrase, const char *word)
{
    while (*phrase) {
        size_t length = strcspn(phrase, BLANKS ".,-");

        if (length == strlen(word) && strncasecmp(phrase, word, length) == 0)
            return true;
        phrase += length ? length : 1;
    }
    return false;
}

static bool find_meaning(enum key key, const char *value, unsigned *meaning,
                         struct rtfit_error *error)
{
    *meaning = 0;
    if (has_word(value, "unknown"))
        return true;
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        if (phrases[i].key == key && has_word(value, phrases[i].word)) {
            *meaning = phrases[i].meaning;
            return true;
        }
    }
    error_set(error, 0, "'%s' has none of the words unknown", value);
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        if (phrases[i].key == key)
            error_append(error, ", %s", phrases[i].word);
    }
    return false;
}

static bool read_policy(struct allocator_model *model, enum key key, const char *value,
                        struct rtfit_error *error)
{
    unsigned meaning;

    if (!find_meaning(key, value, &meaning, error))
        return false;
    if (key == POL)
        model->fit = meaning;
    else if (key == USG)
        model->pool_choice = meaning;
    else if (key == SHR)
        model->shrinking = meaning;
    else if (key == CLS)
        model->coalescing = meaning;
    else if (key == SPL)
        model->splitting = meaning;
    else
        model->expansion_ppm = meaning ? EXPAND_WHEN_FULL : MODEL_UNKNOWN;
    return true;
}

static bool read_number(struct gmai_reader *reader, const char *text, uint64_t *number,
                        struct rtfit_error *error)
{
    struct rtfit_error no_unit;

    return parse_bytes(text, number, &no_unit) ||
           cell_read_count(&reader->numbers, text, number, error);
}

/* "id, blocks from, blocks to, bytes from, bytes to". */
static bool read_class(struct gmai_reader *reader, char *value, struct rtfit_error *error)
{
    struct allocator_model *model = reader->model;
    uint64_t numbers[5];
    size_t count = 0;
    char *rest;
    char *word = strtok_r(value, BLANKS, &rest);

    for (; word && count < COUNT_OF(numbers); word = strtok_r(NULL, BLANKS, &rest)) {
        if (!read_number(reader, word, &numbers[count++], error))
            return false;
    }
    if (word || count < COUNT_OF(numbers))
        return FAIL(error, "expected five numbers: an id, blocks from and to, bytes from and to");
    if (model->class_count == MODEL_MAX_CLASSES)
        return FAIL(error, "a model can have %d classes at most", MODEL_MAX_CLASSES);
    uint64_t from = model->class_count ? model->classes[model->class_count - 1].up_to_bytes + 1 : 1;

    if (numbers[3] != from || numbers[4] < from)
        return FAIL(error, "the class must begin at %" PRIu64 " bytes, and end no lower", from);
    model->classes[model->class_count++].up_to_bytes = numbers[4];
    return true;
}

static bool read_value(struct gmai_reader *reader, enum key key, char *value,
                       struct rtfit_error *error)
{
    if (reader->seen[key] && key != SCL)
        return FAIL(error, "it is given twice; keep one");
    reader->seen[key] = true;
    switch (key) {
    case DEV:
        reader->device = value;
        return true;
    case CAP:
    case RTV:
    case DRV:
        return true;
    case PSZ:
        return read_number(reader, value, &reader->pool_bytes, error);
    case GRN:
        return read_number(reader, value, &reader->granularity_bytes, error);
    case LGM:
        return read_number(reader, value, &reader->model->large_multiple_bytes, error);
    case SCL:
        return read_class(reader, value, error);
    default:
        return read_policy(reader->model, key, value, error);
    }
}

/* What follows the key, with spaces between the cells that a spreadsheet made of it. */
static char *value_of(char *line)
{
    char *value = line + (*line == '"') + KEY_LENGTH;
    char delimiter = value[*value == '"'] == ',' ? ',' : ';';
    char *to = value;
    bool quoted = *line == '"';

    for (const char *from = value; *from; from++) {
        size_t space = text_space_length(from);

        quoted ^= *from == '"';
        if (space || *from == '"' || *from == '=' || (*from == delimiter && !quoted))
            *to++ = ' ';
        else
            *to++ = *from;
        from += excess_u64(space, 1);
    }
    *to = '\0';
    return text_trim(value);
}

static bool read_lines(struct gmai_reader *reader, char *text, const char *file,
                       struct rtfit_error *error)
{
    struct line_reader lines = {.rest = text};
    bool begun = false;

    for (char *line = text_next_line(&lines); line; line = text_next_line(&lines)) {
        enum key key = key_of(line);

        /* Before the first key there may be a title. */
        if (*line == '#' || !line[strspn(line, AFTER_KEY)] || (key == NO_KEY && !begun))
            continue;
        if (key == NO_KEY)
            return FAIL(error, "%s:%zu: '%s' begins with none of GMAI's keys", file, lines.number,
                        line);
        begun = true;
        reader->numbers.line = lines.number;
        if (!read_value(reader, key, value_of(line), error))
            return FAIL_AT(error, "%s:%zu: %s", file, lines.number, key_names[key]);
    }
    return cell_numbers_settle(&reader->numbers, file, error);
}

/* GMAI stops measuring just short of the pool size, and serves the rest from the last class. */
static bool complete_classes(const struct gmai_reader *reader, struct rtfit_error *error)
{
    struct allocator_model *model = reader->model;

    if (!reader->seen[PSZ] || !reader->seen[GRN] || !reader->seen[SCL])
        return FAIL(error, "it needs PSZ, GRN and SCL lines; it may have been cut short");
    for (size_t i = 0; i < model->class_count; i++) {
        model->classes[i].pool_bytes = reader->pool_bytes;
        model->classes[i].granularity_bytes = reader->granularity_bytes;
    }
    struct size_class *last = &model->classes[model->class_count - 1];

    last->up_to_bytes = max_u64(last->up_to_bytes, reader->pool_bytes);
    return true;
}

bool gmai_file_parse(char *text, const char *file, struct allocator_model *model,
                     struct rtfit_error *error)
{
    struct gmai_reader reader = {model, .device = "an unnamed device"};

    model_init(model);
    if (!read_lines(&reader, text, file, error))
        return false;
    text_copy(model->name, sizeof(model->name), basename(file));
    text_copy(model->subject, sizeof(model->subject), "cuda-pinned");
    snprintf(model->source, sizeof(model->source), "GMAI's result for %s.", reader.device);
    if (strcasestr(reader.device, "tegra"))
        model->shares_dram = ANSWER_YES;
    return (complete_classes(&reader, error) && model_check(model, error)) ||
           FAIL_AT(error, "%s", file);
}
