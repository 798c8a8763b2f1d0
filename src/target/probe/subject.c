#include "target/probe/subject.h"

#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/units.h"

static const struct subject *const subjects[] = {
    &cuda_subject,   &cuda_pinned_subject, &cuda_managed_subject, &cuda_async_subject,
    &opencl_subject, &vulkan_subject,      &malloc_subject,       &plugin_subject,
};

bool subject_find(const char *text, const struct subject **subject, const char **argument,
                  struct rtfit_error *error)
{
    size_t length = strcspn(text, ":");

    *argument = text[length] == ':' && text[length + 1] != '\0' ? &text[length + 1] : NULL;
    for (size_t i = 0; i < COUNT_OF(subjects); i++) {
        *subject = subjects[i];
        if (strlen(subjects[i]->name) == length && strncmp(subjects[i]->name, text, length) == 0)
            return true;
    }
    error_set(error, 0, "'%s' is not a subject; choose ", text);
    for (size_t i = 0; i + 1 < COUNT_OF(subjects); i++)
        error_append(error, "%s%s", subjects[i]->name, i + 2 < COUNT_OF(subjects) ? ", " : "");
    error_append(error, " or plugin:PATH");
    return false;
}

void subject_set_gauge(struct subject_facts *facts, const char *gauge, const char *unseen)
{
    snprintf(facts->gauge, sizeof(facts->gauge), "%s", gauge);
    snprintf(facts->unseen, sizeof(facts->unseen), "%s", unseen);
}

bool subject_device_index(const char *argument, uint64_t count, uint64_t *index,
                          struct rtfit_error *error)
{
    *index = 0;
    if (count == 0)
        return FAIL(error, "the driver has no device");
    if (argument && !parse_count(argument, index, error))
        return FAIL_AT(error, "the device number");
    if (*index >= count)
        return FAIL(error, "there is no device %s: the driver has %s, numbered from 0", argument,
                    format_count(count).text);
    return true;
}
