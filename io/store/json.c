#include "io/store/json.h"

#include <libavutil/base64.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/text.h"

double vf_rounded(double value, double parts)
{
    return round(value * parts) / parts + 0.0;
}

json_t *vf_json_unless(int failed, json_t *value)
{
    if (!failed)
        return value;
    json_decref(value);
    return NULL;
}

bool vf_json_has(const json_t *object, const char *key, const char *text)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value && strcmp(value, text) == 0;
}

bool vf_json_lists(const json_t *array, const char *text)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *value = json_string_value(json_array_get(array, i));
        if (value && strcmp(value, text) == 0)
            return true;
    }
    return false;
}

const char *vf_json_string(const json_t *object, const char *key)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value ? value : "";
}

json_int_t vf_json_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

int vf_json_copy(json_t *to, const json_t *from, const char *keys)
{
    int failed = 0;
    for (size_t length; (length = strcspn(keys, " ")); keys += length + (keys[length] == ' ')) {
        json_t *value = json_object_getn(from, keys, length);
        failed |= value ? json_object_setn(to, keys, length, value) : 0;
    }
    return failed;
}

int vf_json_set_name(json_t *object, const char *key, const char *name)
{
    json_t *text = vf_json_text(name);
    if (json_object_set_new(object, key, text) != 0)
        return -1;
    if (strcmp(json_string_value(text), name) == 0 || strstr(name, "://")) /* may hold a secret */
        return 0;
    char bytes[AV_BASE64_SIZE(PATH_MAX)], member[32];
    av_base64_encode(bytes, sizeof bytes, (const uint8_t *)name, (int)strnlen(name, PATH_MAX));
    snprintf(member, sizeof member, "%s_base64", key);
    return json_object_set_new(object, member, json_string(bytes));
}

char *vf_json_get_name(const json_t *object, const char *key)
{
    char member[32];
    snprintf(member, sizeof member, "%s_base64", key);
    const char *encoded = json_string_value(json_object_get(object, member));
    const char *text = json_string_value(json_object_get(object, key));
    if (!encoded)
        return text ? strdup(text) : NULL;
    char bytes[PATH_MAX];
    const int length = av_base64_decode((uint8_t *)bytes, encoded, sizeof bytes);
    return length < 0 ? NULL : strndup(bytes, (size_t)length);
}
