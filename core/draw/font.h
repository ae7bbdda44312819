/* Lines of text in the font that is built into the program. */
#ifndef VF_CORE_DRAW_FONT_H
#define VF_CORE_DRAW_FONT_H

#include "core/draw/canvas.h"

/* Longer text is cut. */
enum { VF_MAX_CHARACTERS = 256 };

/* One size of it. One thread at a time uses each; they are cheap enough to open for a picture. */
typedef struct vf_font vf_font;

/* The size is the em's, in pixels. NULL without memory. */
vf_font *vf_font_open(int size);
/* Returns false if text has been left out for lack of memory. */
bool vf_font_close(vf_font *font);

/* Text is UTF-8, and ends early at a byte that is not. Characters go from left to right, and those
 * that the font lacks show as a box. */
vf_size vf_font_measure(vf_font *font, const char *text);
/* (x, y) is the top left corner of what is measured. */
void vf_font_draw(vf_font *font, vf_canvas canvas, int x, int y, const char *text,
                  vf_colour colour);

#endif
