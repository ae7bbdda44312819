/* The sizes and colours that all layers share. */
#ifndef VF_CORE_DRAW_STYLE_H
#define VF_CORE_DRAW_STYLE_H

#include "core/draw/canvas.h"
#include "core/maths.h"

/* Marks are light, and edged with this, so that they show on any background. */
#define VF_SHADOW ((vf_colour){ 0, 0, 0, 160 })

#define VF_WHITE ((vf_colour){ 255, 255, 255, 255 })

/* In pixels. */
typedef struct {
    int stroke, shadow; /* a line's width, and that of its edge on either side */
    int text;           /* a font's size */
    int grid;           /* from one arrow to the next */
} vf_style;

/* In proportion to the frame, down to what can still be read. */
static inline vf_style vf_style_for(vf_size size)
{
    const int side = (int)sqrt((double)vf_area(size));
    return (vf_style){ .stroke = vf_max(1, (side + 300) / 400),
                       .shadow = vf_max(1, side / 1200),
                       .text = vf_max(10, side / 55),
                       .grid = vf_max(10, side / 32) };
}

#endif
