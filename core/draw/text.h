/* The ways in which pictures show text. */
#ifndef VF_CORE_DRAW_TEXT_H
#define VF_CORE_DRAW_TEXT_H

#include "core/draw/font.h"

/* A tag is black text on a light plate, in the canvas's style. */
vf_size vf_tag_size(vf_font *font, vf_canvas canvas, const char *text);
void vf_tag_draw(vf_font *font, vf_canvas canvas, vf_rect plate, const char *text,
                 vf_colour colour);

typedef struct {
    char text[VF_MAX_CHARACTERS];
} vf_phrase;

/* As h:mm:ss, with so many decimals. */
vf_phrase vf_clock_phrase(double seconds, int decimals);

/* The text, or an ellipsis and as much of its end as fits the width. */
vf_phrase vf_fitted_phrase(vf_font *font, const char *text, int width);

#endif
