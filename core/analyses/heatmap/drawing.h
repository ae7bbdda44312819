/* The picture of where things moved. */
#ifndef VF_CORE_ANALYSES_HEATMAP_DRAWING_H
#define VF_CORE_ANALYSES_HEATMAP_DRAWING_H

#include "core/analyses/heatmap/counts.h"

/* Fills rgb, which has three bytes for each pixel of heat->geometry.size, with a dimmed frame, the
 * heat in colour, the regions, and a legend if there is room. The heat must have had a frame. Fails
 * only without memory. */
vf_status vf_draw_heatmap(const vf_heat *heat, const vf_settings *settings, uint8_t *rgb,
                          vf_error *err);

#endif
