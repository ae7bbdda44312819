#include "cli/args/shape_types.h"

#include <stdlib.h>
#include <string.h>

#include "core/options/scan.h"
#include "core/settings.h"
#include "io/regions.h"
#include "io/text.h"

static bool scan_size(const char **text, int *width, int *height)
{
    return vf_scan_integer(text, 1, VF_MAX_SIDE, width) && vf_scan_mark(text, 'x') &&
           vf_scan_integer(text, 1, VF_MAX_SIDE, height);
}

static vf_status parse_size(const vf_option *option, const char *text, void *value, vf_error *err)
{
    const char *rest = text;
    vf_size *size = value;
    if (scan_size(&rest, &size->width, &size->height) && !*rest && vf_size_allowed(*size))
        return VF_OK;
    return vf_expected(option, text, err, "WxH, with sides from 1 to %d and at most %d pixels",
                       VF_MAX_SIDE, VF_MAX_PIXELS);
}

static json_t *describe_size(const vf_option *option, const void *value)
{
    (void)option;
    const vf_size *size = value;
    return size->width ? json_sprintf("%dx%d", size->width, size->height) : NULL;
}

static bool scan_rect(const char *text, vf_rect *rect)
{
    return scan_size(&text, &rect->width, &rect->height) && vf_scan_mark(&text, '+') &&
           vf_scan_integer(&text, 0, VF_MAX_SIDE, &rect->x) && vf_scan_mark(&text, '+') &&
           vf_scan_integer(&text, 0, VF_MAX_SIDE, &rect->y) && !*text;
}

static vf_status parse_rect(const vf_option *option, const char *text, void *value, vf_error *err)
{
    if (scan_rect(text, value))
        return VF_OK;
    return vf_expected(option, text, err, "WxH+X+Y, with sides from 1 to %d", VF_MAX_SIDE);
}

static json_t *describe_rect(const vf_option *option, const void *value)
{
    (void)option;
    const vf_rect *rect = value;
    if (!rect->width)
        return NULL;
    return json_sprintf("%dx%d+%d+%d", rect->width, rect->height, rect->x, rect->y);
}

static vf_status parse_range(const vf_option *option, const char *text, void *value, vf_error *err)
{
    const char *rest = text;
    vf_range *range = value;
    if (vf_scan_number(&rest, option->min, option->max, &range->low) && vf_scan_mark(&rest, ':') &&
        vf_scan_number(&rest, option->min, option->max, &range->high) && !*rest &&
        (float)range->low < (float)range->high)
        return VF_OK;
    return vf_expected(option, text, err, "two numbers LO:HI, with LO below HI");
}

static json_t *describe_range(const vf_option *option, const void *value)
{
    (void)option;
    const vf_range *range = value;
    return vf_range_in_use(*range) ? json_sprintf("%.9g:%.9g", range->low, range->high) : NULL;
}

static bool scan_point(const char **text, vf_point *point)
{
    return vf_scan_number(text, -VF_FARTHEST_POINT, VF_FARTHEST_POINT, &point->x) &&
           vf_scan_mark(text, ',') &&
           vf_scan_number(text, -VF_FARTHEST_POINT, VF_FARTHEST_POINT, &point->y);
}

/* Adds a polygon of no points, with room for as many as the text can hold, and for a rectangle's.
 */
static vf_status add_polygon(const vf_option *option, const char *text, vf_polygons *polygons,
                             vf_error *err)
{
    if (polygons->count == VF_MAX_REGIONS)
        return vf_fail(err, VF_ERR_USAGE, "%s can be given at most %d times", option->name,
                       VF_MAX_REGIONS);
    /* A point takes at least four characters, counting its commas. */
    const vf_point *points = calloc(strlen(text) / 4 + 4, sizeof *points);
    if (!points)
        return vf_fail_memory(err);
    polygons->items[polygons->count++].points = points;
    return VF_OK;
}

static bool scan_points(const char *text, vf_polygon *polygon)
{
    while (scan_point(&text, (vf_point *)&polygon->points[polygon->count])) {
        polygon->count++;
        if (!vf_scan_mark(&text, ','))
            return !*text;
    }
    return false;
}

static vf_status parse_polygon(const vf_option *option, const char *text, void *value,
                               vf_error *err)
{
    vf_polygons *polygons = value;
    VF_TRY(add_polygon(option, text, polygons, err));
    vf_polygon *polygon = &polygons->items[polygons->count - 1];
    vf_rect r;
    if (scan_rect(text, &r)) {
        const vf_point corners[] = { { r.x, r.y },
                                     { r.x + r.width, r.y },
                                     { r.x + r.width, r.y + r.height },
                                     { r.x, r.y + r.height } };
        memcpy((vf_point *)polygon->points, corners, sizeof corners);
        polygon->count = 4;
        return VF_OK;
    }
    return scan_points(text, polygon) && polygon->count >= 3
               ? VF_OK
               : vf_expected(option, text, err,
                             "X,Y,X,Y,... for three or more corners, or WxH+X+Y");
}

static const char *after_name(const char *text)
{
    const char *equals = strrchr(text, '=');
    return equals ? equals + 1 : text;
}

static vf_status name_last(const vf_option *option, const char *text, vf_polygons *polygons,
                           const char *plural, vf_error *err)
{
    const size_t length = (size_t)(after_name(text) - text);
    vf_error cause;
    const vf_status status = vf_regions_name_last(polygons, plural, length ? text : NULL,
                                                  length ? length - 1 : 0, &cause);
    if (status != VF_OK)
        return vf_fail(err, status, "%s: %s", option->name, cause.message);
    const char *name = polygons->items[polygons->count - 1].name;
    /* Names are keys in JSON, where two that differ only in invalid bytes would become one. */
    return *name && vf_is_utf8(name)
               ? VF_OK
               : vf_expected(option, text, err, "a name in UTF-8 before the =");
}

static vf_status parse_region(const vf_option *option, const char *text, void *value, vf_error *err)
{
    VF_TRY(parse_polygon(option, after_name(text), value, err));
    return name_last(option, text, value, "regions", err);
}

static vf_status parse_line(const vf_option *option, const char *text, void *value, vf_error *err)
{
    vf_polygons *lines = value;
    VF_TRY(add_polygon(option, text, lines, err));
    vf_polygon *line = &lines->items[lines->count - 1];
    if (!scan_points(after_name(text), line) || line->count != 2)
        return vf_expected(option, text, err, "X1,Y1,X2,Y2");
    if (line->points[0].x == line->points[1].x && line->points[0].y == line->points[1].y)
        return vf_fail(err, VF_ERR_USAGE, "%s: '%s' has no length", option->name, text);
    return name_last(option, text, lines, "lines", err);
}

static json_t *describe_polygon(const vf_polygon *polygon)
{
    json_t *points = json_array();
    for (int i = 0; i < polygon->count; i++)
        json_array_append_new(points,
                              json_pack("[ff]", polygon->points[i].x, polygon->points[i].y));
    return json_pack("{s:s*,s:o}", "name", polygon->name, "points", points);
}

static json_t *describe_polygons(const vf_option *option, const void *value)
{
    (void)option;
    const vf_polygons *polygons = value;
    json_t *list = polygons->count ? json_array() : NULL;
    for (int i = 0; i < polygons->count; i++)
        json_array_append_new(list, describe_polygon(&polygons->items[i]));
    return list;
}

static void release_polygons(void *value)
{
    vf_polygons *polygons = value;
    for (int i = 0; i < polygons->count; i++) {
        free((void *)polygons->items[i].name);
        free((void *)polygons->items[i].points);
    }
    *polygons = (vf_polygons){ 0 };
}

const vf_option_type vf_size_type = { .parse = parse_size, .describe = describe_size };
const vf_option_type vf_rect_type = { .parse = parse_rect, .describe = describe_rect };
const vf_option_type vf_range_type = { .parse = parse_range, .describe = describe_range };
const vf_option_type vf_polygon_type = { .parse = parse_polygon,
                                         .describe = describe_polygons,
                                         .release = release_polygons };
const vf_option_type vf_region_type = { .parse = parse_region,
                                        .describe = describe_polygons,
                                        .release = release_polygons };
const vf_option_type vf_line_type = { .parse = parse_line,
                                      .describe = describe_polygons,
                                      .release = release_polygons };
