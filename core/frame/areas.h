/* The parts of the analysed frame that have numbers of their own: area 0 is the whole frame and
 * area 1 + i is region i, each less the ignored polygons. */
#ifndef VF_CORE_FRAME_AREAS_H
#define VF_CORE_FRAME_AREAS_H

#include "core/arena.h"
#include "core/frame/geometry.h"

typedef struct {
    int count;
    size_t pixels[1 + VF_MAX_REGIONS];
    vf_rect bounds[1 + VF_MAX_REGIONS]; /* around those pixels; all zero if there are none */
    /* For each area a byte for each pixel, without padding: 1 inside and 0 outside. NULL if there
     * is only the whole frame, with nothing ignored. */
    vf_mirror masks;
} vf_areas;

/* Draws row y of an area's mask, and returns the number of pixels inside. */
size_t vf_area_row(uint8_t *row, int y, int area, const vf_settings *settings,
                   const vf_geometry *geometry);

bool vf_area_is_empty(int area, const vf_settings *settings, const vf_geometry *geometry);

/* Whether a started area holds the pixel at this point, or the nearest one in the frame. */
bool vf_area_holds(const vf_areas *areas, int area, vf_size size, vf_point point);

void vf_areas_plan(vf_areas *areas, const vf_settings *settings, vf_size size, vf_arena *arena);

/* Counts and bounds the pixels, and draws and uploads the masks. */
void vf_areas_start(vf_areas *areas, const vf_settings *settings, const vf_geometry *geometry,
                    vf_backend *be);

#endif
