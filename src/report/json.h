/* Conveniences over Jansson. */
#pragma once

#include "base/bytes.h"

#include <jansson.h>

/* Any bytes as a JSON string. If they are not UTF-8, all but ASCII become '?'. */
json_t *json_from_text(const char *text);
/* The same change in place, for a text that is to be compared with such a string. */
void json_mend_text(char *text);

json_t *json_from_point(const uint32_t point[3]);

void json_put_flag(json_t *object, const char *key, bool value);
/* Does nothing for a NULL text. */
void json_put_text(json_t *object, const char *key, const char *text);
void json_put_count(json_t *object, const char *key, uint64_t count);
/* A missing member counts as 0. The sum wraps around. */
void json_add_count(json_t *object, const char *key, json_int_t amount);
void json_add_real(json_t *object, const char *key, double amount);

/* A member of an object; empty, zero or false if it is missing. */
const char *json_text_at(const json_t *object, const char *key);
double json_real_at(const json_t *object, const char *key);
json_int_t json_integer_at(const json_t *object, const char *key);
bool json_is_set(const json_t *object, const char *key);

/* The object of that name within another, which is made if it is missing. */
json_t *json_member(json_t *object, const char *key);

/* Loops that declare their variables; `break` does not leave them. `item`_index is the index.
 * EACH_IN goes through the array that is a member of an object. */
#define EACH_ITEM(item, array)                                                           \
    for (size_t item##_index = 0; item##_index < json_array_size(array); item##_index++) \
        for (json_t *item = json_array_get(array, item##_index); item; (item) = NULL)
#define EACH_IN(item, object, key) EACH_ITEM (item, json_object_get(object, key))
#define EACH_MEMBER(key, value, object)                                                         \
    for (const char *key = json_object_iter_key(json_object_iter(object)); key;                 \
         (key) =                                                                                \
             json_object_iter_key(json_object_iter_next(object, json_object_key_to_iter(key)))) \
        for (json_t *value = json_object_iter_value(json_object_key_to_iter(key)); value;       \
             (value) = NULL)

/* As json_dumps with those flags, and then a newline. A NULL value counts as a lack of memory. */
void json_append_line(struct bytes *out, const json_t *value, size_t flags);
