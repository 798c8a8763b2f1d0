#include "gpu/sass/notation.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

#define MAX_NAMES 1024
#define MAX_SET_COUNT 256
#define SEPARATORS " ,\n"

/* The words that may stand for a number. */
static const struct {
    const char *name;
    unsigned number;
} constants[] = {
    {"global", RTFIT_SASS_SPACE_GLOBAL},
    {"shared", RTFIT_SASS_SPACE_SHARED},
    {"local", RTFIT_SASS_SPACE_LOCAL},
    {"generic", RTFIT_SASS_SPACE_GENERIC},
    {"constant", RTFIT_SASS_SPACE_CONSTANT},
    {"surface", RTFIT_SASS_SPACE_SURFACE},
    {"branch", RTFIT_SASS_FLOW_BRANCH},
    {"indirect_branch", RTFIT_SASS_FLOW_INDIRECT_BRANCH},
    {"call", RTFIT_SASS_FLOW_CALL},
    {"indirect_call", RTFIT_SASS_FLOW_INDIRECT_CALL},
    {"return", RTFIT_SASS_FLOW_RETURN},
    {"exit", RTFIT_SASS_FLOW_EXIT},
    {"trap", RTFIT_SASS_FLOW_TRAP},
    {"diverge", RTFIT_SASS_FLOW_DIVERGE},
    {"converge", RTFIT_SASS_FLOW_CONVERGE},
    {"break", RTFIT_SASS_FLOW_BREAK},
    {"collective", RTFIT_SASS_FLOW_COLLECTIVE},
};

bool notation_open(struct notation *notation, struct pool *pool, struct rtfit_error *error)
{
    *notation = (struct notation){.pool = pool, .error = error};
    if (hcreate_r(MAX_NAMES, &notation->sets) && hcreate_r(MAX_NAMES, &notation->definitions))
        return true;
    notation_close(notation);
    return FAIL_NO_MEMORY(error);
}

void notation_close(struct notation *notation)
{
    hdestroy_r(&notation->sets);
    hdestroy_r(&notation->definitions);
}

char *notation_token(struct notation *notation)
{
    return strtok_r(notation->rest, SEPARATORS, &notation->rest);
}

static void *look_up(struct hsearch_data *names, char *name)
{
    ENTRY *entry;

    return hsearch_r((ENTRY){.key = name}, FIND, &entry, names) ? entry->data : NULL;
}

static bool define(struct notation *notation, struct hsearch_data *names, char *name,
                   const void *meaning)
{
    ENTRY *entry;

    if (!name)
        return FAIL(notation->error, "a name is missing");
    if (look_up(names, name))
        return FAIL(notation->error, "'%s' is defined twice", name);
    if (!hsearch_r((ENTRY){name, (void *)meaning}, ENTER, &entry, names))
        return FAIL(notation->error, "there are more than %d names", MAX_NAMES);
    return true;
}

/* Ends `text` at the first `mark`, and returns what followed it, or NULL. */
static char *cut_at(char *text, char mark)
{
    char *found = strchr(text, mark);

    if (!found)
        return NULL;
    *found = '\0';
    return found + 1;
}

bool notation_number(struct notation *notation, const char *text, int base, uint64_t limit,
                     uint64_t *number)
{
    char *end;

    *number = strtoull(text, &end, base);
    if (end == text || *end || *number > limit)
        return FAIL(notation->error, "'%s' is not a number from 0 to %llu", text,
                    (unsigned long long)limit);
    return true;
}

static bool fill_name(struct notation *notation, const char *text, struct sass_name *name)
{
    size_t length = strlen(text);

    if (length >= sizeof(name->text))
        return FAIL(notation->error, "'%s' is too long a name", text);
    memcpy(name->text, text, length);
    name->length = (uint8_t)length;
    name->valid = true;
    return true;
}

static struct sass_set *new_set(struct notation *notation, size_t count)
{
    struct sass_set *set =
        pool_take(notation->pool, sizeof(*set) + count * sizeof(set->names[0]), notation->error);

    if (set)
        set->count = count;
    return set;
}

/* The last of `count` values is named `text`, and the others are silent. */
static bool make_flag(struct notation *notation, const char *text, size_t count,
                      const struct sass_set **made)
{
    struct sass_set *set = new_set(notation, count);

    if (!set)
        return false;
    set->names[0].valid = true;
    *made = set;
    return fill_name(notation, text, &set->names[count - 1]);
}

bool notation_text(struct notation *notation, const char *text, const struct sass_set **set)
{
    return make_flag(notation, text, 1, set);
}

/* [VALUE:]NAME[/BYTES]. `value` comes in as the default. */
static bool read_member(struct notation *notation, char *token, uint64_t *value,
                        struct sass_name *names)
{
    char *bytes_text = cut_at(token, '/');
    char *text = cut_at(token, ':');
    uint64_t bytes = 0;

    if (text && !notation_number(notation, token, 0, MAX_SET_COUNT, value))
        return false;
    if (*value >= MAX_SET_COUNT)
        return FAIL(notation->error, "a set has at most %d values", MAX_SET_COUNT);
    if (bytes_text && !notation_number(notation, bytes_text, 0, UINT16_MAX, &bytes))
        return false;
    text = text ? text : token;
    names[*value].bytes = (uint16_t)bytes;
    return strcmp(text, "?") == 0 ||
           fill_name(notation, strcmp(text, "-") == 0 ? "" : text, &names[*value]);
}

bool notation_read_set(struct notation *notation)
{
    struct sass_name names[MAX_SET_COUNT] = {0};
    char *name = notation_token(notation);
    uint64_t count = 0;
    bool has_sizes = false;

    for (char *token; (token = notation_token(notation)); count++) {
        uint64_t least = count;

        if (!read_member(notation, token, &count, names))
            return false;
        if (count < least)
            return FAIL(notation->error, "the values of a set must rise");
        has_sizes |= names[count].bytes != 0;
    }
    struct sass_set *set = new_set(notation, count);

    if (!set)
        return false;
    set->has_sizes = has_sizes;
    memcpy(set->names, names, count * sizeof(names[0]));
    return define(notation, &notation->sets, name, set);
}

/* POSITION[:LENGTH] */
static bool read_field(struct notation *notation, char *text, struct word *word)
{
    char *length_text = cut_at(text, ':');
    uint64_t position;
    uint64_t length = 1;

    if (!notation_number(notation, text, 10, WORD_BITS - 1, &position) ||
        (length_text && !notation_number(notation, length_text, 10, 63, &length)))
        return false;
    if (length == 0 || position + length > WORD_BITS)
        return FAIL(notation->error, "the field at bit %s is empty or too long", text);
    word->position = (uint8_t)position;
    word->length = (uint8_t)length;
    return true;
}

static bool find_set(struct notation *notation, char *name, struct word *word)
{
    word->set = look_up(&notation->sets, name);
    return word->set || FAIL(notation->error, "'%s' is not a set", name);
}

static bool read_argument(struct notation *notation, char *text, struct word *word)
{
    if (word->keyword->syntax & TAKES_SET)
        return find_set(notation, text, word);
    if (word->keyword->syntax & TAKES_TEXT)
        return notation_text(notation, text, &word->set);
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        if (strcmp(constants[i].name, text) == 0) {
            word->number = constants[i].number;
            return true;
        }
    }
    return notation_number(notation, text, 0, INT64_MAX, &word->number);
}

/* KEYWORD[:ARGUMENT][@FIELD] */
static bool read_keyword(struct notation *notation, char *token, struct word *word)
{
    char *field = cut_at(token, '@');
    char *argument = cut_at(token, ':');

    word->keyword = keyword_find(token);
    if (!word->keyword)
        return FAIL(notation->error, "'%s' is neither a keyword nor defined", token);
    if (!field != !(word->keyword->syntax & TAKES_FIELD) ||
        !argument != !(word->keyword->syntax & (TAKES_NUMBER | TAKES_SET | TAKES_TEXT)))
        return FAIL(notation->error, "'%s' lacks its argument or field, or has one too many",
                    token);
    return (!field || read_field(notation, field, word)) &&
           (!argument || read_argument(notation, argument, word));
}

/* NAME, NAME@BIT or set@FIELD, after the dot. */
static bool read_modifier(struct notation *notation, char *text, struct word *word)
{
    char *field = cut_at(text, '@');

    word->keyword = &keyword_modifier;
    if (!field)
        return notation_text(notation, text, &word->set);
    if (!read_field(notation, field, word))
        return false;
    if (text[0] >= 'a' && text[0] <= 'z')
        return find_set(notation, text, word);
    return make_flag(notation, text, 2, &word->set);
}

/* FIELD=VALUE */
static bool read_fixed(struct notation *notation, char *token, struct word *word)
{
    char *value = cut_at(token, '=');

    word->keyword = &keyword_fixed;
    if (!value)
        return FAIL(notation->error, "'%s' lacks '=VALUE'", token);
    return read_field(notation, token, word) &&
           notation_number(notation, value, 0, low_bits(word->length), &word->number);
}

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

static bool read_alternatives(struct notation *notation, bool in_brackets,
                              const struct alternative **choice);

static bool read_word(struct notation *notation, char *token, struct word *word)
{
    if (strcmp(token, "(") == 0)
        return read_alternatives(notation, true, &word->alternatives);
    if (token[0] == '.')
        return read_modifier(notation, token + 1, word);
    if (is_digit(token[0]))
        return read_fixed(notation, token, word);
    if (token[0] == 'x' && is_digit(token[1])) {
        word->keyword = &keyword_width;
        return notation_number(notation, token + 1, 10, 32, &word->number);
    }
    word->alternatives = look_up(&notation->definitions, token);
    return word->alternatives || read_keyword(notation, token, word);
}

/* Reads up to "|", ")" or the end, and leaves that mark, or NUL, in `stop`. */
static bool read_words(struct notation *notation, struct word **link, char *stop)
{
    char *token;

    while ((token = notation_token(notation)) && strcmp(token, "|") != 0 &&
           strcmp(token, ")") != 0) {
        *link = pool_take(notation->pool, sizeof(**link), notation->error);
        if (!*link || !read_word(notation, token, *link))
            return false;
        link = &(*link)->next;
    }
    *stop = (char)(token ? token[0] : '\0');
    return true;
}

static bool read_alternatives(struct notation *notation, bool in_brackets,
                              const struct alternative **choice)
{
    struct alternative *first = NULL;
    char stop = '|';

    for (struct alternative **link = &first; stop == '|'; link = &(*link)->next) {
        *link = pool_take(notation->pool, sizeof(**link), notation->error);
        if (!*link || !read_words(notation, &(*link)->words, &stop))
            return false;
    }
    *choice = first;
    return in_brackets == (stop == ')') || FAIL(notation->error, "its brackets do not match");
}

bool notation_read_choice(struct notation *notation, const struct alternative **choice)
{
    return read_alternatives(notation, false, choice);
}

bool notation_read_definition(struct notation *notation)
{
    char *name = notation_token(notation);
    const struct alternative *choice;

    return notation_read_choice(notation, &choice) &&
           define(notation, &notation->definitions, name, choice);
}
