#include "core/frame/areas.h"

#include <string.h>

static bool needs_masks(const vf_settings *settings)
{
    return settings->regions.count || settings->ignored.count;
}

void vf_areas_plan(vf_areas *areas, const vf_settings *settings, vf_size size, vf_arena *arena)
{
    *areas = (vf_areas){ .count = 1 + settings->regions.count };
    if (needs_masks(settings))
        areas->masks = vf_arena_mirror(arena, vf_area(size) * (size_t)areas->count);
}

/* Sets the pixels of row y that lie in the polygon to value. */
static void fill_row(uint8_t *row, int y, const vf_polygon *polygon, const vf_geometry *geometry,
                     uint8_t value)
{
    const vf_rect crop = geometry->crop;
    const int width = geometry->size.width;
    const double source_y = crop.y + (y + 0.5) * crop.height / geometry->size.height;

    bool crossed[VF_MAX_SIDE + 1]; /* an odd number of edges lie just before the pixel's centre */
    memset(crossed, 0, (size_t)width + 1);
    for (int i = 0; i < polygon->count; i++) {
        const vf_point a = polygon->points[i], b = polygon->points[(i + 1) % polygon->count];
        if ((a.y <= source_y) == (b.y <= source_y))
            continue;
        const double source_x = a.x + (source_y - a.y) * (b.x - a.x) / (b.y - a.y);
        const double x = ceil((source_x - crop.x) * width / crop.width - 0.5);
        crossed[(int)fmin(fmax(x, 0), width)] ^= true;
    }
    bool inside = false;
    for (int x = 0; x < width; x++) {
        inside ^= crossed[x];
        row[x] = inside ? value : row[x];
    }
}

size_t vf_area_row(uint8_t *row, int y, int area, const vf_settings *settings,
                   const vf_geometry *geometry)
{
    const int width = geometry->size.width;
    memset(row, area == 0, (size_t)width);
    if (area)
        fill_row(row, y, &settings->regions.items[area - 1], geometry, 1);
    for (int i = 0; i < settings->ignored.count; i++)
        fill_row(row, y, &settings->ignored.items[i], geometry, 0);
    size_t pixels = 0;
    for (int x = 0; x < width; x++)
        pixels += row[x];
    return pixels;
}

bool vf_area_is_empty(int area, const vf_settings *settings, const vf_geometry *geometry)
{
    uint8_t row[VF_MAX_SIDE];
    for (int y = 0; y < geometry->size.height; y++)
        if (vf_area_row(row, y, area, settings, geometry))
            return false;
    return true;
}

static vf_rect span_of(const uint8_t *row, int y, int width)
{
    const uint8_t *first = memchr(row, 1, (size_t)width), *last = memrchr(row, 1, (size_t)width);
    return first ? (vf_rect){ (int)(first - row), y, (int)(last - first) + 1, 1 } : (vf_rect){ 0 };
}

void vf_areas_start(vf_areas *areas, const vf_settings *settings, const vf_geometry *geometry,
                    vf_backend *be)
{
    const size_t pixels = vf_area(geometry->size);
    areas->pixels[0] = pixels;
    areas->bounds[0] = (vf_rect){ 0, 0, geometry->size.width, geometry->size.height };
    if (!needs_masks(settings))
        return;
    uint8_t *row = areas->masks.host;
    for (int area = 0; area < areas->count; area++) {
        areas->pixels[area] = 0;
        areas->bounds[area] = (vf_rect){ 0 };
        for (int y = 0; y < geometry->size.height; y++, row += geometry->size.width) {
            areas->pixels[area] += vf_area_row(row, y, area, settings, geometry);
            areas->bounds[area] =
                vf_box_around(areas->bounds[area], span_of(row, y, geometry->size.width));
        }
    }
    be->ops->upload(be, areas->masks, pixels * (size_t)areas->count);
}

bool vf_area_holds(const vf_areas *areas, int area, vf_size size, vf_point point)
{
    const uint8_t *masks = areas->masks.host;
    const size_t x = (size_t)vf_clamp((int)point.x, 0, size.width - 1);
    const size_t y = (size_t)vf_clamp((int)point.y, 0, size.height - 1);
    return !masks || masks[(size_t)area * vf_area(size) + y * (size_t)size.width + x];
}
