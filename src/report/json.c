#include "report/json.h"

#include <stdlib.h>
#include <string.h>

void json_mend_text(char *text)
{
    json_t *string = json_string(text);
    for (char *c = text; !string && *c; c++)
        if (*c & 0x80)
            *c = '?';
    json_decref(string);
}

json_t *json_from_text(const char *text)
{
    json_t *string = json_string(text);
    char *ascii = string ? NULL : strdup(text);
    if (!ascii)
        return string;
    json_mend_text(ascii);
    string = json_string(ascii);
    free(ascii);
    return string;
}

json_t *json_from_point(const uint32_t point[3])
{
    return json_pack("[III]", (json_int_t)point[0], (json_int_t)point[1], (json_int_t)point[2]);
}

void json_put_flag(json_t *object, const char *key, bool value)
{
    json_object_set_new(object, key, json_boolean(value));
}

void json_put_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, json_from_text(text));
}

void json_put_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

void json_add_count(json_t *object, const char *key, json_int_t amount)
{
    json_put_count(object, key, (uint64_t)json_integer_at(object, key) + (uint64_t)amount);
}

double json_real_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

void json_add_real(json_t *object, const char *key, double amount)
{
    json_object_set_new(object, key, json_real(json_real_at(object, key) + amount));
}

const char *json_text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

json_int_t json_integer_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

bool json_is_set(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

json_t *json_member(json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

void json_append_line(struct bytes *out, const json_t *value, size_t flags)
{
    char *text = json_dumps(value, flags);
    out->failed |= !text;
    bytes_printf(out, "%s\n", text ? text : "");
    free(text);
}
