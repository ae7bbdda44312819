#include "io/regions.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

vf_status vf_regions_name_last(vf_polygons *regions, const char *plural, const char *name,
                               size_t length, vf_error *err)
{
    char position[16];
    snprintf(position, sizeof position, "%d", regions->count);
    name = regions->items[regions->count - 1].name =
        name ? strndup(name, length) : strdup(position);
    if (!name)
        return vf_fail_memory(err);
    for (int i = 0; i < regions->count - 1; i++)
        if (strcmp(regions->items[i].name, name) == 0)
            return vf_fail(err, VF_ERR_USAGE, "two %s are called '%s'", plural, name);
    return VF_OK;
}

typedef struct {
    const char *next, *end;
    const char *name;
    int number;
} line_parser;

/* How many bytes here count as a space. Text copied from a web page has no-break spaces. */
static size_t separator_at(const line_parser *l, const char *at)
{
    if (l->end - at >= 2 && memcmp(at, "\xc2\xa0", 2) == 0)
        return 2;
    return at < l->end && *at && strchr(" \t\f\v,/()[]", *at);
}

/* Returns the next word's length, and moves past it; 0 at the end. */
static int take_word(line_parser *l, const char **word)
{
    while (separator_at(l, l->next))
        l->next += separator_at(l, l->next);
    *word = l->next;
    while (l->next < l->end && !separator_at(l, l->next))
        l->next++;
    return (int)(l->next - *word);
}

static vf_status refuse_word(const line_parser *l, const char *word, int length, vf_error *err)
{
    enum { SHOWN = 40 };
    if (*word == '#')
        return vf_refuse(err, l->name, l->number, "a region file cannot have comments");
    return vf_refuse(err, l->name, l->number, "expected a whole number from 0 to %d, got '%.*s'",
                     VF_FARTHEST_POINT, length < SHOWN ? length : SHOWN, word);
}

static vf_status take_coordinate(line_parser *l, double *value, vf_error *err)
{
    const char *word;
    const int length = take_word(l, &word);
    if (!length)
        return vf_refuse(err, l->name, l->number, "the last point has an x but no y");
    *value = 0;
    for (int i = 0; i < length; i++) {
        *value = *value * 10 + (word[i] - '0');
        if (word[i] < '0' || word[i] > '9' || *value > VF_FARTHEST_POINT)
            return refuse_word(l, word, length, err);
    }
    return VF_OK;
}

static int count_words(line_parser l)
{
    int count = 0;
    for (const char *word; take_word(&l, &word);)
        count++;
    return count;
}

static vf_status parse_line(line_parser l, vf_polygons *regions, vf_error *err)
{
    const int count = (count_words(l) + 1) / 2;
    if (!count)
        return VF_OK;
    if (regions->count == VF_MAX_REGIONS)
        return vf_refuse(err, l.name, l.number, "there can be at most %d regions", VF_MAX_REGIONS);
    vf_point *points = calloc((size_t)count, sizeof *points);
    if (!points)
        return vf_fail_memory(err);
    regions->items[regions->count++] = (vf_polygon){ .points = points, .count = count };
    for (int i = 0; i < count; i++) {
        VF_TRY(take_coordinate(&l, &points[i].x, err));
        VF_TRY(take_coordinate(&l, &points[i].y, err));
    }
    if (count < 3)
        return vf_refuse(err, l.name, l.number,
                         "a region needs three or more points on one line, and this has %d", count);
    vf_error cause;
    const vf_status status = vf_regions_name_last(regions, "regions", NULL, 0, &cause);
    if (status == VF_ERR_USAGE)
        return vf_refuse(err, l.name, l.number, "%s", cause.message);
    return status == VF_OK ? VF_OK : vf_fail_memory(err);
}

vf_status vf_regions_parse(vf_document document, vf_polygons *regions, vf_error *err)
{
    if (memchr(document.text, 0, document.size))
        return vf_refuse(err, document.name, 0, "is not plain text; save it as UTF-8");
    const int before = regions->count;
    const char *end = document.text + document.size;
    line_parser l = { document.text, document.text, document.name, 1 };
    for (; l.next < end; l.next = l.end) {
        while (l.end < end && *l.end != '\n' && *l.end != '\r')
            l.end++;
        VF_TRY(parse_line(l, regions, err));
        if (l.end < end) {
            l.number += vf_line_breaks(l.end, 1, (size_t)(end - l.end));
            l.end++;
        }
    }
    return regions->count > before ? VF_OK : vf_refuse(err, document.name, 0, "has no regions");
}

vf_status vf_regions_read(const char *path, vf_polygons *regions, vf_error *err)
{
    vf_document document;
    vf_status status = vf_document_load(path, VF_MAX_REGION_FILE_MEBIBYTES, &document, err);
    if (status == VF_OK)
        status = vf_regions_parse(document, regions, err);
    vf_document_free(&document);
    return status == VF_ERR_INPUT ? VF_ERR_USAGE : status;
}
