/* What the JSON renderers share. They build with json_pack, which gives NULL on any failure. */
#ifndef REPORT_JSON_H
#define REPORT_JSON_H

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

/* An integer, or null for NOT_RECORDED. */
json_t *json_quantity(uint64_t value);
/* A string in which what is not UTF-8 became '?', or null for NULL. */
json_t *json_text(const char *text);
/* Appends `item` and returns `array`, taking both; NULL where either is, or memory ran out. */
json_t *json_with(json_t *array, json_t *item);
/* The value at a path such as "predictions.0.bound_ns", or NULL. */
json_t *json_find(json_t *root, const char *path);
/* Adds the members of `more` to `object`, taking both as json_with does. */
json_t *json_merged(json_t *object, json_t *more);
/* Prints and releases `object`. NULL is an error, so that no partial result is printed. */
bool json_print(json_t *object, FILE *out, struct rtfit_error *error);

#endif
