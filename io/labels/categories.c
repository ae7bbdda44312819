/* Selects boxes by their category, and checks --category against the labels. */
#include <libavutil/avstring.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/utf8.h>

#include "io/labels/annotations.h"
#include "io/labels/unicode.h"

enum { MOST_LISTED = 10 };

static vf_status add_category(vf_annotations *labels, const char *name, bool is_used, vf_error *err)
{
    if (!labels->categories)
        labels->categories = json_object();
    if (!is_used && json_object_get(labels->categories, name))
        return VF_OK;
    return name && json_object_set_new_nocheck(labels->categories, name, json_boolean(is_used)) == 0
               ? VF_OK
               : vf_fail_memory(err);
}

vf_status vf_category_declare(vf_annotations *labels, const char *category, vf_error *err)
{
    char *name = vf_composed(category);
    const vf_status status = add_category(labels, name, false, err);
    free(name);
    return status;
}

static const char *after_comma(const char *list)
{
    const char *comma = strchr(list, ',');
    return comma ? comma + 1 : NULL;
}

/* A name may itself hold commas. */
static bool is_listed(const char *list, const char *name)
{
    const size_t length = strlen(name);
    for (; list; list = after_comma(list))
        if (strncmp(list, name, length) == 0 && (list[length] == ',' || !list[length]))
            return true;
    return false;
}

vf_status vf_category_select(vf_annotations *labels, const char *category, bool *wanted,
                             vf_error *err)
{
    char *name = vf_composed(category);
    const vf_status status = add_category(labels, name, true, err);
    *wanted = status == VF_OK && (!labels->category || is_listed(labels->category, name));
    free(name);
    return status;
}

/* The spelling with which this name first appeared, or NULL without memory. A single letter keeps
 * its case, since letters may be the objects. */
static const char *first_spelling(json_t *spellings, const char *name, size_t length)
{
    char *copy = strndup(name, length), *key = copy ? vf_case_folded(copy) : NULL;
    const json_t *spelling = NULL;
    if (key) {
        size_t end = strlen(key);
        while (end && strchr(". ", key[end - 1]))
            key[--end] = '\0';
        const char *folded = end > 1 + (size_t)U8_COUNT_TRAIL_BYTES(*key) ? key : copy;
        if (!json_object_get(spellings, folded))
            json_object_set_new_nocheck(spellings, folded, json_string_nocheck(copy));
        spelling = json_object_get(spellings, folded);
    }
    free(copy);
    free(key);
    return json_string_value(spelling);
}

vf_status vf_category_select_loosely(vf_annotations *labels, const char *category, bool *wanted,
                                     vf_error *err)
{
    if (!labels->spellings) {
        labels->spellings = json_object();
        for (const char *list = labels->category; list; list = after_comma(list))
            if (!first_spelling(labels->spellings, list, strcspn(list, ",")))
                return vf_fail_memory(err);
    }
    const char *spelling = first_spelling(labels->spellings, category, strlen(category));
    return spelling ? vf_category_select(labels, spelling, wanted, err) : vf_fail_memory(err);
}

/* Returns how many are in use, and gives the last of those. */
static int list_used(const vf_annotations *labels, char *list, size_t size, const char **last)
{
    int count = 0;
    for (void *at = json_object_iter(labels->categories); at;
         at = json_object_iter_next(labels->categories, at)) {
        if (!json_is_true(json_object_iter_value(at)))
            continue;
        *last = json_object_iter_key(at);
        if (count <= MOST_LISTED)
            av_strlcatf(list, size, "%s%.32s", count ? ", " : "",
                        count < MOST_LISTED ? *last : "...");
        count++;
    }
    return count;
}

/* The first name in the list that the labels do not know, or NULL. */
static const char *first_unknown(const vf_annotations *labels, const char *list)
{
    if (json_object_get(labels->categories, list))
        return NULL;
    for (; list; list = after_comma(list))
        if (!json_object_getn(labels->categories, list, strcspn(list, ",")))
            return list;
    return NULL;
}

vf_status vf_categories_check(vf_annotations *labels, const char *name, vf_error *err)
{
    char list[400] = "";
    const char *last = NULL;
    const int used = list_used(labels, list, sizeof list, &last);
    if (!used) {
        free(labels->category);
        labels->category = NULL;
        return VF_OK;
    }
    if (!labels->category && used > 1)
        return vf_refuse(err, name, 0, "there are several categories; choose with --category: %s",
                         list);
    if (!labels->category)
        return (labels->category = strdup(last)) ? VF_OK : vf_fail_memory(err);
    const char *unknown = first_unknown(labels, labels->category);
    if (unknown || !labels->box_count)
        return vf_refuse(err, name, 0, "no box has the category '%.*s'; the categories are: %s",
                         unknown ? (int)strcspn(unknown, ",") : -1,
                         unknown ? unknown : labels->category, list);
    return VF_OK;
}
