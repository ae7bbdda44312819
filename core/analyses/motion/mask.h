/* Motion is measured on a grid of square cells, each of one or more pixels. */
#ifndef VF_CORE_ANALYSES_MOTION_MASK_H
#define VF_CORE_ANALYSES_MOTION_MASK_H

#include "core/maths.h"
#include "core/shapes.h"

/* Pixel (x, y) lies in cell (x / span, y / span), so the last cells may be cut short. */
typedef struct {
    const uint8_t *cells; /* 255 where something moves and else 0, without padding */
    vf_size size;         /* in cells */
    int span;
    const uint8_t *included; /* a byte for each pixel, 0 where it is ignored; NULL if none is */
} vf_motion_mask;

/* Whether pixel (x, y) of a frame of this width moves and is not ignored. */
static inline bool vf_motion_mask_at(const vf_motion_mask *mask, int width, int x, int y)
{
    return mask->cells[y / mask->span * mask->size.width + x / mask->span] &&
           (!mask->included || mask->included[y * width + x]);
}

/* A cell that is partly ignored goes by its middle. */
static inline bool vf_motion_cell_included(const vf_motion_mask *mask, vf_size frame, int x, int y)
{
    const int span = mask->span;
    return !mask->included ||
           mask->included[vf_min(y * span + span / 2, frame.height - 1) * frame.width +
                          vf_min(x * span + span / 2, frame.width - 1)];
}

/* Writes row y of the mask at the frame's width: 255 where an included pixel moves, and else 0. */
void vf_motion_mask_row(const vf_motion_mask *mask, int width, int y, uint8_t *row);

#endif
