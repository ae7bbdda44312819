#include "core/analyses/track/silhouettes.h"

#include <stdlib.h>
#include <string.h>

#include "core/analyses/motion/stages.h"

/* What trimming leaves is dropped if it is so many times smaller than its part. */
enum { LEAST_CELLS = 4, CRUMB = 30 };

/* What is thin has under this share of its body's thickness, and of the frame's short side. */
static const float thin_for_body = 0.2F, thin_for_frame = 0.03F;
/* In seconds: for how long a change is recent. */
static const float recent = 0.6F;
/* A part of which this share has changed recently reaches no further than those changes. */
static const float active = 0.25F;

typedef enum { CLEAR, IN_MASK, IN_PART, IN_BODY, DONE } mark;

bool vf_silhouettes_init(vf_silhouettes *s, vf_size grid)
{
    const size_t cells = vf_area(grid);
    *s = (vf_silhouettes){ grid,
                           .ages = calloc(cells, sizeof *s->ages),
                           .thickness = calloc(cells, sizeof *s->thickness),
                           .marks = malloc(cells),
                           .parts = calloc(cells, sizeof *s->parts),
                           .bodies = calloc(cells, sizeof *s->bodies) };

    return s->ages && s->thickness && s->marks && s->parts && s->bodies;
}

void vf_silhouettes_free(vf_silhouettes *s)
{
    free(s->ages);
    free(s->thickness);
    free(s->marks);
    free(s->parts);
    free(s->bodies);
}

static int index_of(const vf_silhouettes *s, vf_body_cell c)
{
    return c.y * s->grid.width + c.x;
}

static bool is_recent(const vf_silhouettes *s, int index)
{
    return s->ages[index] < recent;
}

static mark mark_at(const vf_silhouettes *s, int x, int y)
{
    const bool is_inside = x >= 0 && y >= 0 && x < s->grid.width && y < s->grid.height;
    return is_inside ? s->marks[y * s->grid.width + x] : CLEAR;
}

/* Lists the cells of the seed's mark that are connected to it, and gives them the next mark. */
static int flood(vf_silhouettes *s, vf_body_cell seed, vf_body_cell *cells)
{
    const mark wanted = s->marks[index_of(s, seed)]++;
    int count = 0;
    cells[count++] = seed;
    for (int i = 0; i < count; i++)
        for (int y = cells[i].y - 1; y <= cells[i].y + 1; y++)
            for (int x = cells[i].x - 1; x <= cells[i].x + 1; x++)
                if (mark_at(s, x, y) == wanted) {
                    cells[count] = (vf_body_cell){ .x = (int16_t)x, .y = (int16_t)y };
                    s->marks[index_of(s, cells[count++])]++;
                }
    return count;
}

/* Limits the thickness of each of a part's cells to the length of its run in one direction. */
static void measure_runs(vf_silhouettes *s, int count, int dx, int dy)
{
    for (const vf_body_cell *c = s->parts; c < s->parts + count; c++) {
        if (mark_at(s, c->x - dx, c->y - dy) == IN_PART)
            continue;
        int length = 0;
        while (mark_at(s, c->x + length * dx, c->y + length * dy) == IN_PART)
            length++;
        uint16_t *thickness = &s->thickness[index_of(s, *c)];
        for (int i = 0; i < length; i++, thickness += dy * s->grid.width + dx)
            *thickness = (uint16_t)(dx ? length : vf_min(*thickness, length));
    }
}

/* Marks the part's cells as its body, or as done. */
static void trim(vf_silhouettes *s, int count)
{
    measure_runs(s, count, 1, 0);
    measure_runs(s, count, 0, 1);
    int thickest = 0, changed = 0;
    vf_bounds changes = { 0 };
    for (const vf_body_cell *c = s->parts; c < s->parts + count; c++) {
        thickest = vf_max(thickest, s->thickness[index_of(s, *c)]);
        if (is_recent(s, index_of(s, *c))) {
            changed++;
            changes = vf_bounds_union(changes, vf_cell_bounds(*c));
        }
    }
    const float thin = vf_minf(thin_for_body * (float)thickest,
                               thin_for_frame * (float)vf_min(s->grid.width, s->grid.height));
    const bool is_active = (float)changed >= active * (float)count;
    for (const vf_body_cell *c = s->parts; c < s->parts + count; c++) {
        const bool is_ghost = is_active && vf_bounds_gap(vf_cell_bounds(*c), changes) >= 0;
        s->marks[index_of(s, *c)] =
            is_ghost || (float)s->thickness[index_of(s, *c)] < thin ? DONE : IN_BODY;
    }
}

static void add(vf_silhouettes *s, vf_body_cell *cells, int count, const uint8_t *bits)
{
    vf_silhouette found = { cells, .count = count };
    int changing = 0;
    for (vf_body_cell *c = cells; c < cells + count; c++) {
        c->differs = bits[index_of(s, *c)] & VF_CELL_DIFFERS;
        found.box = vf_bounds_union(found.box, vf_cell_bounds(*c));
        changing += s->ages[index_of(s, *c)] == 0;
    }
    found.changing = (float)changing / (float)count;
    size_t at = s->count;
    for (; at > 0 && s->items[at - 1].count < count; at--)
        if (at < VF_MAX_SILHOUETTES)
            s->items[at] = s->items[at - 1];
    if (at < VF_MAX_SILHOUETTES)
        s->items[at] = found;
    s->count += s->count < VF_MAX_SILHOUETTES;
}

void vf_silhouettes_find(vf_silhouettes *s, const vf_motion_mask *mask, const uint8_t *bits,
                         double step)
{
    const size_t cells = vf_area(s->grid), width = (size_t)s->grid.width;
    const uint8_t *in_mask = mask->cells;
    uint8_t *marks = s->marks;
    float *ages = s->ages;
#pragma omp simd
    for (size_t i = 0; i < cells; i++)
        ages[i] = (float)!(bits[i] & VF_CELL_CHANGING) * (ages[i] + (float)step);
#pragma omp simd
    for (size_t i = 0; i < cells; i++)
        marks[i] = in_mask[i] & IN_MASK;
    s->count = 0;
    vf_body_cell *room = s->bodies;
    for (const uint8_t *next = marks;
         (next = memchr(next, IN_MASK, cells - (size_t)(next - marks)));) {
        const size_t index = (size_t)(next - marks);
        const int count =
            flood(s, (vf_body_cell){ .x = (int16_t)(index % width), .y = (int16_t)(index / width) },
                  s->parts);
        trim(s, count);
        for (const vf_body_cell *c = s->parts; c < s->parts + count; c++) {
            const int size = marks[index_of(s, *c)] == IN_BODY ? flood(s, *c, room) : 0;
            if (size >= vf_max(LEAST_CELLS, count / CRUMB))
                add(s, room, size, bits);
            room += size;
        }
    }
}

static float share_of(const vf_silhouettes *s, vf_bounds box,
                      bool (*test)(const vf_silhouettes *s, int index))
{
    int count = 0;
    for (int y = vf_max((int)box.low[1], 0); y < vf_min((int)box.high[1], s->grid.height); y++)
        for (int x = vf_max((int)box.low[0], 0); x < vf_min((int)box.high[0], s->grid.width); x++)
            count += test(s, y * s->grid.width + x);
    return count ? (float)count / vf_bounds_area(box) : 0;
}

static bool is_in_mask(const vf_silhouettes *s, int index)
{
    return s->marks[index] != CLEAR;
}

float vf_foreground_in(const vf_silhouettes *s, vf_bounds box)
{
    return share_of(s, box, is_in_mask);
}

float vf_activity_in(const vf_silhouettes *s, vf_bounds box)
{
    return share_of(s, box, is_recent);
}
