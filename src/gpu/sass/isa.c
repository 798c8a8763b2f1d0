#include "gpu/sass/isa.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/shipped.h"
#include "gpu/sass/notation.h"

struct builder {
    struct rtfit_sass_isa *isa;
    sass_table_source *source;
    struct notation notation;
    /* The architecture is not in the table, which is no fault of any line. */
    bool is_unsupported;
    struct rtfit_error *error;
};

/* The words that remain once a choice has been made, innermost first. */
struct remainder {
    const struct word *words;
    const struct remainder *outer;
};

static bool add_form(struct builder *builder, const struct rtfit_sass_form *finished)
{
    struct rtfit_sass_form *form = pool_take(&builder->isa->pool, sizeof(*form), builder->error);
    const struct rtfit_sass_form **link =
        &builder->isa->forms[finished->pattern.value[0] % OPCODE_COUNT];

    if (!form)
        return false;
    *form = *finished;
    form->prototype.form = form;
    while (*link)
        link = (const struct rtfit_sass_form **)&(*link)->next;
    *link = form;
    return true;
}

static bool expand(struct builder *builder, struct draft *draft, struct remainder rest);

/* The last alternative uses up `draft` itself. */
static bool expand_choice(struct builder *builder, struct draft *draft,
                          const struct alternative *choice, const struct remainder *rest)
{
    for (; choice->next; choice = choice->next) {
        struct draft copy = *draft;

        if (!expand(builder, &copy, (struct remainder){choice->words, rest}))
            return false;
    }
    return expand(builder, draft, (struct remainder){choice->words, rest});
}

/* Adds a form for each way through the remaining choices that does not contradict itself. */
static bool expand(struct builder *builder, struct draft *draft, struct remainder rest)
{
    while (!draft->rejected && !draft->fault) {
        const struct word *word = rest.words;

        if (word) {
            rest.words = word->next;
            if (!word->keyword)
                return expand_choice(builder, draft, word->alternatives, &rest);
            draft_apply(draft, word);
        } else if (rest.outer) {
            rest = *rest.outer;
        } else {
            draft_finish(draft);
            if (!draft->fault)
                return add_form(builder, &draft->form);
        }
    }
    return !draft->fault || FAIL(builder->error, "%s", draft->fault);
}

static bool read_row(struct builder *builder, const char *name)
{
    struct notation *notation = &builder->notation;
    const char *opcode_text = notation_token(notation);
    const struct alternative *choice;
    const struct sass_set *opcode_name;
    struct draft draft;
    uint64_t opcode;

    if (!notation_text(notation, name, &opcode_name) ||
        !notation_number(notation, opcode_text ? opcode_text : "", 16, OPCODE_COUNT - 1, &opcode) ||
        !notation_read_choice(notation, &choice))
        return false;
    draft_start(&draft, builder->isa->sm, opcode_name->names, (unsigned)opcode);
    return expand_choice(builder, &draft, choice, NULL);
}

static bool read_architectures(struct builder *builder)
{
    struct rtfit_error refusal;
    const char *token;

    error_set(&refusal, 0, "sm_%u machine code cannot be decoded; rtfit knows", builder->isa->sm);
    while ((token = notation_token(&builder->notation))) {
        if (strtoul(token, NULL, 10) == builder->isa->sm)
            return true;
        error_append(&refusal, " sm_%s", token);
    }
    *builder->error = refusal;
    builder->is_unsupported = true;
    return false;
}

static bool read_file(struct builder *builder, const char *name);

static bool read_statement(struct builder *builder, char *text)
{
    builder->notation.rest = text;
    const char *first = notation_token(&builder->notation);

    if (!first)
        return true;
    if (strcmp(first, "set") == 0)
        return notation_read_set(&builder->notation);
    if (strcmp(first, "define") == 0)
        return notation_read_definition(&builder->notation);
    if (strcmp(first, "architectures") == 0)
        return read_architectures(builder);
    if (strcmp(first, "include") == 0)
        return read_file(builder, builder->notation.rest);
    return read_row(builder, first);
}

/* Cuts off a line and the indented ones after it, and returns how many there are. */
static size_t cut_statement(char **text)
{
    size_t lines = 1;
    char *end = strchrnul(*text, '\n');

    for (; end[0] && end[1] == ' '; lines++)
        end = strchrnul(end + 1, '\n');
    *text = *end ? end + 1 : end;
    *end = '\0';
    return lines;
}

static bool read_file(struct builder *builder, const char *name)
{
    char path[64];

    snprintf(path, sizeof(path), "sass/%s.isa", name);
    const char *original = builder->source(path);

    if (!original)
        return FAIL(builder->error, "the table has no file %s", path);
    size_t size = strlen(original) + 1;
    char *text = pool_take(&builder->isa->pool, size, builder->error);

    if (!text)
        return false;
    memcpy(text, original, size);
    for (size_t line = 1; *text;) {
        char *statement = text;
        size_t lines = cut_statement(&text);

        if (statement[0] != '#' && !read_statement(builder, statement))
            return !builder->is_unsupported && FAIL_AT(builder->error, "%s:%zu", path, line);
        line += lines;
    }
    return true;
}

bool sass_isa_build(unsigned sm, sass_table_source *source, struct rtfit_sass_isa **isa,
                    struct rtfit_error *error)
{
    struct builder builder = {.source = source, .error = error};

    builder.isa = calloc(1, sizeof(*builder.isa));
    if (!builder.isa)
        return FAIL_NO_MEMORY(error);
    builder.isa->sm = sm;
    bool built =
        notation_open(&builder.notation, &builder.isa->pool, error) && read_file(&builder, "index");

    notation_close(&builder.notation);
    if (built)
        *isa = builder.isa;
    else
        sass_isa_free(builder.isa);
    return built;
}

void sass_isa_free(struct rtfit_sass_isa *isa)
{
    pool_free(&isa->pool);
    free(isa);
}

bool rtfit_sass_isa_get(unsigned sm, const struct rtfit_sass_isa **isa, struct rtfit_error *error)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct rtfit_sass_isa *built;

    pthread_mutex_lock(&lock);
    struct rtfit_sass_isa *found = built;

    while (found && found->sm != sm)
        found = found->next;
    if (!found && sass_isa_build(sm, shipped_text, &found, error)) {
        found->next = built;
        built = found;
    }
    pthread_mutex_unlock(&lock);
    *isa = found;
    return found != NULL;
}
