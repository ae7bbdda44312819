#include "io/store/settings.h"

#include <libavutil/bprint.h>
#include <stdlib.h>
#include <string.h>

#include "io/store/json.h"

/* As it would be read back, but with all numbers alike: tools such as jq write 4.0 as 4. */
static json_t *reread(const json_t *value)
{
    char *text = json_dumps(value, JSON_ENCODE_ANY | VF_JSON_DIGITS);
    json_t *read = json_loads(text, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
    free(text);
    return read;
}

bool vf_same_setting(const json_t *a, const json_t *b)
{
    if (a == b || json_equal(a, b))
        return true;
    json_t *first = reread(a), *second = reread(b);
    const bool same = json_equal(first, second);
    json_decref(first);
    json_decref(second);
    return same;
}

/* Objects are the values of repeatable options: polygons and models. */
static void format_value(AVBPrint *out, json_t *value)
{
    const char *name = NULL;
    json_t *points;
    json_int_t crc32, labels;
    int width, height;
    if (json_is_array(value)) {
        const char *separator = json_is_object(json_array_get(value, 0)) ? " " : ",";
        for (size_t i = 0; i < json_array_size(value); i++) {
            av_bprintf(out, "%s", i ? separator : "");
            format_value(out, json_array_get(value, i));
        }
    } else if (json_unpack(value, "{s?s so}", "name", &name, "points", &points) == 0) {
        if (name)
            av_bprintf(out, "%s=", name);
        format_value(out, points);
    } else if (json_unpack(value, "{ss sI}", "label", &name, "crc32", &crc32) == 0) {
        av_bprintf(out, "%s (crc32 %" JSON_INTEGER_FORMAT ")", name, crc32);
    } else if (json_unpack(value, "{sI sI s[ii]}", "crc32", &crc32, "labels_crc32", &labels, "size",
                           &width, &height) == 0) {
        av_bprintf(out, "a network (crc32 %08x) at --model-size %dx%d with --labels of crc32 %08x",
                   (unsigned)crc32, width, height, (unsigned)labels);
    } else if (json_is_number(value)) {
        av_bprintf(out, "%.15g", json_number_value(value));
    } else if (json_is_string(value)) {
        av_bprintf(out, "%s", json_string_value(value));
    } else {
        av_bprintf(out, "%s", !value || json_is_false(value) ? "not in use" : "in use");
    }
}

typedef struct {
    char text[96];
} value_text;

static value_text text_of_value(json_t *value)
{
    value_text shown;
    AVBPrint out;
    av_bprint_init_for_buffer(&out, shown.text, sizeof shown.text);
    format_value(&out, value);
    if (!av_bprint_is_complete(&out))
        memcpy(shown.text + sizeof shown.text - sizeof "...", "...", sizeof "...");
    return shown;
}

static void describe(const char *key, json_t *before, json_t *now, vf_change *change)
{
    snprintf(change->text, sizeof change->text, "--%.40s was %s and is now %s", key,
             text_of_value(before).text, text_of_value(now).text);
    for (char *c = change->text; *c != ' '; c++)
        if (*c == '_')
            *c = '-';
}

vf_difference vf_settings_compare(const json_t *record, const vf_wanted_settings *wanted,
                                  vf_change *change)
{
    vf_difference difference = VF_SAME_SETTINGS;
    for (size_t i = 0; i < json_array_size(wanted->relevant); i++) {
        const char *key = json_string_value(json_array_get(wanted->relevant, i));
        json_t *before = json_object_get(json_object_get(record, "settings"), key);
        json_t *now = json_object_get(wanted->values, key);
        /* A flag that is off asks for the same as a record to which it did not yet apply. */
        if (vf_same_setting(before, now) || (!before && json_is_false(now)))
            continue;
        difference = VF_OTHER_DEFAULTS;
        if (vf_json_lists(json_object_get(record, "given"), key) ||
            vf_json_lists(wanted->given, key)) {
            describe(key, before, now, change);
            return VF_OTHER_SETTINGS;
        }
    }
    return difference;
}
