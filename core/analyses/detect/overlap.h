/* The pixels of a box, and how far two boxes overlap. */
#ifndef VF_CORE_ANALYSES_DETECT_OVERLAP_H
#define VF_CORE_ANALYSES_DETECT_OVERLAP_H

#include "core/maths.h"
#include "core/shapes.h"

static inline vf_rect vf_box_pixels(vf_box box)
{
    const int x = (int)lroundf(box.x), y = (int)lroundf(box.y);
    return (vf_rect){ x, y, vf_max(1, (int)lroundf(box.x + box.width) - x),
                      vf_max(1, (int)lroundf(box.y + box.height) - y) };
}

static inline float vf_box_intersection(vf_box a, vf_box b)
{
    const float width = vf_minf(a.x + a.width, b.x + b.width) - vf_maxf(a.x, b.x);
    const float height = vf_minf(a.y + a.height, b.y + b.height) - vf_maxf(a.y, b.y);
    return width > 0 && height > 0 ? width * height : 0;
}

/* Intersection over union. */
static inline float vf_box_iou(vf_box a, vf_box b)
{
    const float shared = vf_box_intersection(a, b);
    return shared > 0 ? shared / (a.width * a.height + b.width * b.height - shared) : 0;
}

#endif
