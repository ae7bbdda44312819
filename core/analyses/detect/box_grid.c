#include "core/analyses/detect/box_grid.h"

#include <math.h>
#include <stdlib.h>

#include "core/maths.h"

enum { LEVELS = 16 };

/* Searches reach so many pixels further, so that rounding loses no box. */
static const float MARGIN = 1;

typedef struct {
    size_t expected;
    float width, height; /* the most of any box that is expected or has been added */
    vf_size cells;
    float cells_per_x, cells_per_y;
    size_t *newest; /* for each cell, 1 + the number of its last box, or 0 */
} level;

struct vf_box_grid {
    level levels[LEVELS];
    size_t count;
    size_t *earlier; /* for each box, 1 + the number of the one before it in its cell, or 0 */
};

static float longer_side(vf_box box)
{
    return vf_maxf(box.width, box.height);
}

static int level_for(float side)
{
    return vf_min(ilogbf(vf_maxf(side, 1)), LEVELS - 1);
}

static level *widen_level(vf_box_grid *grid, vf_box box)
{
    level *l = &grid->levels[level_for(longer_side(box))];
    l->width = vf_maxf(l->width, box.width);
    l->height = vf_maxf(l->height, box.height);
    return l;
}

/* Cells are half a box wide and high. There are never more of them than boxes, or a search among
 * few boxes would take longer than looking at them all. */
static void size_cells(level *l, float right, float bottom)
{
    const float most = vf_maxf((float)l->expected, 1);
    const float columns = 2 * right / vf_maxf(l->width, 1),
                rows = 2 * bottom / vf_maxf(l->height, 1);
    const float thinning = vf_minf(sqrtf(most / (columns * rows)), 1);
    l->cells = (vf_size){ (int)vf_maxf(vf_minf(columns * thinning, most), 1),
                          (int)vf_maxf(vf_minf(rows * thinning, most), 1) };
    l->cells_per_x = (float)l->cells.width / right;
    l->cells_per_y = (float)l->cells.height / bottom;
}

vf_box_grid *vf_box_grid_open(const vf_detections *list)
{
    vf_box_grid *grid = calloc(1, sizeof *grid);
    if (!grid)
        return NULL;
    float right = 1, bottom = 1;
    for (size_t i = 0; i < list->count; i++) {
        const vf_box box = list->items[i].box;
        widen_level(grid, box)->expected++;
        right = vf_maxf(right, box.x + box.width);
        bottom = vf_maxf(bottom, box.y + box.height);
    }
    size_t links = list->count;
    for (level *l = grid->levels; l < grid->levels + LEVELS; l++) {
        size_cells(l, right, bottom);
        links += vf_area(l->cells);
    }
    grid->earlier = calloc(links, sizeof *grid->earlier);
    if (!grid->earlier) {
        free(grid);
        return NULL;
    }
    size_t *cells = grid->earlier + list->count;
    for (level *l = grid->levels; l < grid->levels + LEVELS; cells += vf_area(l++->cells))
        l->newest = cells;
    return grid;
}

void vf_box_grid_close(vf_box_grid *grid)
{
    if (grid)
        free(grid->earlier);
    free(grid);
}

static size_t column_at(const level *l, float x)
{
    return (size_t)vf_minf(vf_maxf(x * l->cells_per_x, 0), (float)(l->cells.width - 1));
}

static size_t row_at(const level *l, float y)
{
    return (size_t)vf_minf(vf_maxf(y * l->cells_per_y, 0), (float)(l->cells.height - 1));
}

void vf_box_grid_add(vf_box_grid *grid, vf_box box)
{
    const level *l = widen_level(grid, box);
    size_t *newest = l->newest + row_at(l, box.y + box.height / 2) * (size_t)l->cells.width +
                     column_at(l, box.x + box.width / 2);
    grid->earlier[grid->count++] = *newest;
    *newest = grid->count;
}

/* Visits the level's boxes whose centres lie in the box, or within dx and dy of it. */
static bool visit_level(const vf_box_grid *grid, const level *l, vf_box box, float dx, float dy,
                        vf_box_visitor *visit, void *context)
{
    const size_t left = column_at(l, box.x - dx), right = column_at(l, box.x + box.width + dx);
    const size_t top = row_at(l, box.y - dy), bottom = row_at(l, box.y + box.height + dy);
    for (size_t row = top; row <= bottom; row++)
        for (size_t column = left; column <= right; column++)
            for (size_t link = l->newest[row * (size_t)l->cells.width + column]; link;
                 link = grid->earlier[link - 1])
                if (visit(context, link - 1))
                    return true;
    return false;
}

/* The largest boxes come first, since they take the fewest cells to find. */
bool vf_box_grid_visit_intersecting(const vf_box_grid *grid, vf_box box, vf_box_visitor *visit,
                                    void *context)
{
    for (int i = LEVELS - 1; i >= 0; i--) {
        const level *l = &grid->levels[i];
        if (l->width > 0 && visit_level(grid, l, box, l->width / 2 + MARGIN, l->height / 2 + MARGIN,
                                        visit, context))
            return true;
    }
    return false;
}

/* Two such boxes hold each other's centres, and their sides differ by less than a factor of 2. */
bool vf_box_grid_visit_similar(const vf_box_grid *grid, vf_box box, vf_box_visitor *visit,
                               void *context)
{
    const float side = longer_side(box);
    for (int i = level_for(side / 2 - MARGIN); i <= level_for(2 * side + MARGIN); i++)
        if (visit_level(grid, &grid->levels[i], box, MARGIN, MARGIN, visit, context))
            return true;
    return false;
}
