/* Which of the labels' categories are taken. The sheet's map says of each whether a box has it. */
#include <libavutil/avstring.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/utf8.h>

#include "io/labels/annotations.h"
#include "io/labels/unicode.h"

enum { MOST_LISTED = 10 };

static vf_status enter(vf_sheet *sheet, const char *name, bool is_used, vf_error *err)
{
    if (!sheet->categories)
        sheet->categories = json_object();
    if (!is_used && json_object_get(sheet->categories, name))
        return VF_OK;
    return name && json_object_set_new_nocheck(sheet->categories, name, json_boolean(is_used)) == 0
               ? VF_OK
               : vf_fail_memory(err);
}

vf_status vf_sheet_declare(vf_sheet *sheet, const char *category, vf_error *err)
{
    char *name = vf_composed(category);
    const vf_status status = enter(sheet, name, false, err);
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

vf_status vf_sheet_select(vf_sheet *sheet, const char *category, bool *wanted, vf_error *err)
{
    char *name = vf_composed(category);
    const vf_status status = enter(sheet, name, true, err);
    *wanted = status == VF_OK && (!sheet->category || is_listed(sheet->category, name));
    free(name);
    return status;
}

/* The first spelling of a name that has been met, or NULL without memory. A single letter keeps its
 * case, since letters may be the objects. */
static const char *first_spelling(json_t *spellings, const char *name, size_t length)
{
    char *copy = strndup(name, length), *key = copy ? vf_case_folded(copy) : NULL;
    const json_t *spelling = NULL;
    if (key) {
        size_t end = strlen(key);
        while (end && strchr(". ", key[end - 1]))
            key[--end] = '\0';
        const char *plain = end > 1 + (size_t)U8_COUNT_TRAIL_BYTES(*key) ? key : copy;
        if (!json_object_get(spellings, plain))
            json_object_set_new_nocheck(spellings, plain, json_string_nocheck(copy));
        spelling = json_object_get(spellings, plain);
    }
    free(copy);
    free(key);
    return json_string_value(spelling);
}

vf_status vf_sheet_select_typed(vf_sheet *sheet, const char *category, bool *wanted, vf_error *err)
{
    if (!sheet->spellings) {
        sheet->spellings = json_object();
        for (const char *list = sheet->category; list; list = after_comma(list))
            if (!first_spelling(sheet->spellings, list, strcspn(list, ",")))
                return vf_fail_memory(err);
    }
    const char *spelling = first_spelling(sheet->spellings, category, strlen(category));
    return spelling ? vf_sheet_select(sheet, spelling, wanted, err) : vf_fail_memory(err);
}

/* Returns how many are in use, and gives the last of those. */
static int list_used(const vf_sheet *sheet, char *list, size_t size, const char **last)
{
    int count = 0;
    for (void *at = json_object_iter(sheet->categories); at;
         at = json_object_iter_next(sheet->categories, at)) {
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
static const char *first_unknown(const vf_sheet *sheet, const char *list)
{
    if (json_object_get(sheet->categories, list))
        return NULL;
    for (; list; list = after_comma(list))
        if (!json_object_getn(sheet->categories, list, strcspn(list, ",")))
            return list;
    return NULL;
}

vf_status vf_sheet_settle_category(vf_sheet *sheet, const char *name, vf_error *err)
{
    char list[400] = "";
    const char *last = NULL;
    const int used = list_used(sheet, list, sizeof list, &last);
    if (!used) {
        free(sheet->category);
        sheet->category = NULL;
        return VF_OK;
    }
    if (!sheet->category && used > 1)
        return vf_refuse(err, name, 0, "there are several categories; choose with --category: %s",
                         list);
    if (!sheet->category)
        return (sheet->category = strdup(last)) ? VF_OK : vf_fail_memory(err);
    const char *unknown = first_unknown(sheet, sheet->category);
    if (unknown || !sheet->box_count)
        return vf_refuse(err, name, 0, "no box has the category '%.*s'; the categories are: %s",
                         unknown ? (int)strcspn(unknown, ",") : -1,
                         unknown ? unknown : sheet->category, list);
    return VF_OK;
}
