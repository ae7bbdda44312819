/* Painting on a picture. Whatever lies outside it is left out. */
#ifndef VF_CORE_DRAW_CANVAS_H
#define VF_CORE_DRAW_CANVAS_H

#include "core/shapes.h"

typedef struct {
    uint8_t *rgb; /* r, g, b for each pixel, without padding */
    vf_size size;
} vf_canvas;

typedef struct {
    uint8_t r, g, b;
    uint8_t opacity; /* 255 hides what was there */
} vf_colour;

static inline vf_rect vf_grown(vf_rect rect, int by)
{
    return (vf_rect){ rect.x - by, rect.y - by, rect.width + 2 * by, rect.height + 2 * by };
}

void vf_canvas_fill(vf_canvas canvas, vf_rect rect, vf_colour colour);

/* The outermost `width` pixels of the rectangle. */
void vf_canvas_border(vf_canvas canvas, vf_rect rect, int width, vf_colour colour);

/* Paints through a mask, which has a byte for each pixel of the rectangle: 255 lets all through. */
void vf_canvas_stencil(vf_canvas canvas, vf_rect rect, const uint8_t *mask, vf_colour colour);

/* Anti-aliased, with round ends. The centre of pixel (x, y) is the point (x + 1/2, y + 1/2). */
void vf_canvas_line(vf_canvas canvas, vf_point from, vf_point to, double width, vf_colour colour);

#endif
