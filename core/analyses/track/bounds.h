/* A box by its edges, so that what holds for both axes is written once. */
#ifndef VF_CORE_ANALYSES_TRACK_BOUNDS_H
#define VF_CORE_ANALYSES_TRACK_BOUNDS_H

#include "core/maths.h"
#include "core/shapes.h"

enum { VF_AXES = 2 };

typedef struct {
    int16_t x, y;
    bool differs; /* from the background, and is not only in a gap that the mask has closed */
} vf_body_cell;

/* All zero, it is empty. */
typedef struct {
    float low[VF_AXES], high[VF_AXES];
} vf_bounds;

static inline vf_bounds vf_bounds_of(vf_box box, float scale)
{
    return (vf_bounds){ { box.x * scale, box.y * scale },
                        { (box.x + box.width) * scale, (box.y + box.height) * scale } };
}

static inline vf_bounds vf_cell_bounds(vf_body_cell cell)
{
    return vf_bounds_of((vf_box){ cell.x, cell.y, 1, 1 }, 1);
}

static inline float vf_bounds_side(vf_bounds b, int axis)
{
    return vf_maxf(b.high[axis] - b.low[axis], 0);
}

static inline float vf_bounds_middle(vf_bounds b, int axis)
{
    return (b.low[axis] + b.high[axis]) / 2;
}

static inline float vf_bounds_area(vf_bounds b)
{
    return vf_bounds_side(b, 0) * vf_bounds_side(b, 1);
}

/* The side of a square of its area. */
static inline float vf_bounds_size(vf_bounds b)
{
    return sqrtf(vf_bounds_area(b));
}

static inline vf_bounds vf_bounds_union(vf_bounds a, vf_bounds b)
{
    if (vf_bounds_area(a) == 0)
        return b;
    return (vf_bounds){ { vf_minf(a.low[0], b.low[0]), vf_minf(a.low[1], b.low[1]) },
                        { vf_maxf(a.high[0], b.high[0]), vf_maxf(a.high[1], b.high[1]) } };
}

/* Where they do not meet on an axis, low exceeds high by the gap. */
static inline vf_bounds vf_bounds_intersection(vf_bounds a, vf_bounds b)
{
    return (vf_bounds){ { vf_maxf(a.low[0], b.low[0]), vf_maxf(a.low[1], b.low[1]) },
                        { vf_minf(a.high[0], b.high[0]), vf_minf(a.high[1], b.high[1]) } };
}

/* The share of a that lies in b. */
static inline float vf_bounds_inside(vf_bounds a, vf_bounds b)
{
    const float shared = vf_bounds_area(vf_bounds_intersection(a, b));
    return shared > 0 ? shared / vf_bounds_area(a) : 0;
}

static inline float vf_bounds_iou(vf_bounds a, vf_bounds b)
{
    const float shared = vf_bounds_area(vf_bounds_intersection(a, b));
    return shared > 0 ? shared / (vf_bounds_area(a) + vf_bounds_area(b) - shared) : 0;
}

/* Between their nearest edges, on the axis where that is widest; negative if they overlap. */
static inline float vf_bounds_gap(vf_bounds a, vf_bounds b)
{
    const vf_bounds between = vf_bounds_intersection(a, b);
    return vf_maxf(between.low[0] - between.high[0], between.low[1] - between.high[1]);
}

/* Between their centres. */
static inline float vf_bounds_distance(vf_bounds a, vf_bounds b)
{
    const float x = vf_bounds_middle(a, 0) - vf_bounds_middle(b, 0);
    const float y = vf_bounds_middle(a, 1) - vf_bounds_middle(b, 1);
    return sqrtf(x * x + y * y);
}

#endif
