/* Draws the regions and the ignored polygons. */
#ifndef VF_CORE_DRAW_REGIONS_H
#define VF_CORE_DRAW_REGIONS_H

#include "core/draw/canvas.h"
#include "core/frame/geometry.h"

/* Hatches the ignored polygons, and outlines and names the regions. Region i is lit if bit i of
 * `active` is set. Fails only without memory. */
vf_status vf_draw_regions(vf_canvas canvas, const vf_settings *settings,
                          const vf_geometry *geometry, uint32_t active, vf_error *err);

#endif
