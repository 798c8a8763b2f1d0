#include "report/json.h"

#include <stdlib.h>
#include <string.h>

#include "base/number.h"

json_t *json_quantity(uint64_t value)
{
    if (value == NOT_RECORDED)
        return json_null();
    return json_integer((json_int_t)min_u64(value, INT64_MAX));
}

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    json_t *string = json_string(text);
    char *ascii = string ? NULL : strdup(text);

    if (!ascii)
        return string;
    for (char *c = ascii; *c; c++) {
        if ((unsigned char)*c >= 0x80)
            *c = '?';
    }
    string = json_string(ascii);
    free(ascii);
    return string;
}

json_t *json_with(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

json_t *json_find(json_t *root, const char *path)
{
    json_t *value = root;

    while (value && *path) {
        size_t length = strcspn(path, ".");
        char key[128];

        snprintf(key, sizeof(key), "%.*s", (int)length, path);
        if (json_is_array(value) && length > 0 && strspn(key, "0123456789") == length)
            value = json_array_get(value, strtoul(key, NULL, 10));
        else
            value = json_object_get(value, key);
        path += length + (path[length] == '.');
    }
    return value;
}

json_t *json_merged(json_t *object, json_t *more)
{
    if (json_object_update_new(object, more) == 0)
        return object;
    json_decref(object);
    return NULL;
}

bool json_print(json_t *object, FILE *out, struct rtfit_error *error)
{
    if (!object)
        return FAIL_NO_MEMORY(error);
    bool ok = json_dumpf(object, out, JSON_INDENT(2) | JSON_REAL_PRECISION(9)) == 0 &&
              fputc('\n', out) != EOF;

    if (!ok)
        error_set(error, errno, "cannot write the results");
    json_decref(object);
    return ok;
}
