/* How far two boxes overlap. */
#ifndef VF_CORE_ANALYSES_DETECT_OVERLAP_H
#define VF_CORE_ANALYSES_DETECT_OVERLAP_H

#include "core/maths.h"
#include "core/shapes.h"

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
