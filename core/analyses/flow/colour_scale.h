#ifndef VF_CORE_ANALYSES_FLOW_COLOUR_SCALE_H
#define VF_CORE_ANALYSES_FLOW_COLOUR_SCALE_H

#include <math.h>

#include "core/settings.h"

/* The length of flow that is drawn fully saturated. Unless the user gave it, it follows from the
 * frame's size alone, so that a colour means the same in every picture and noise stays pale: a
 * hundredth of the diagonal in whole pixels, and at least 4. */
static inline double vf_flow_colour_scale(const vf_flow_settings *settings, vf_size size)
{
    if (settings->max_flow > 0)
        return settings->max_flow;
    return fmax(4, round(hypot(size.width, size.height) / 100));
}

#endif
