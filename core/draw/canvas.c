#include "core/draw/canvas.h"

#include "core/maths.h"

static uint8_t *pixel_at(vf_canvas canvas, int x, int y)
{
    return canvas.rgb + 3 * ((size_t)y * (size_t)canvas.size.width + (size_t)x);
}

/* Both the coverage and the opacity count up to 255. */
static inline void blend(uint8_t *pixel, vf_colour colour, int coverage)
{
    enum { BITS = 16, HALF = 1 << (BITS - 1) };
    const int share = coverage * colour.opacity * 129 >> 7; /* 255 * 255 becomes nearly 2^BITS */
    pixel[0] = (uint8_t)(pixel[0] + (((colour.r - pixel[0]) * share + HALF) >> BITS));
    pixel[1] = (uint8_t)(pixel[1] + (((colour.g - pixel[1]) * share + HALF) >> BITS));
    pixel[2] = (uint8_t)(pixel[2] + (((colour.b - pixel[2]) * share + HALF) >> BITS));
}

void vf_canvas_stencil(vf_canvas canvas, vf_rect rect, const uint8_t *mask, vf_colour colour)
{
    const int right = vf_min(rect.x + rect.width, canvas.size.width);
    const int bottom = vf_min(rect.y + rect.height, canvas.size.height);
    for (int y = vf_max(rect.y, 0); y < bottom; y++)
        for (int x = vf_max(rect.x, 0); x < right; x++)
            blend(pixel_at(canvas, x, y), colour,
                  mask ? mask[(ptrdiff_t)(y - rect.y) * rect.width + (x - rect.x)] : UINT8_MAX);
}

void vf_canvas_fill(vf_canvas canvas, vf_rect rect, vf_colour colour)
{
    vf_canvas_stencil(canvas, rect, NULL, colour);
}

void vf_canvas_border(vf_canvas canvas, vf_rect rect, int width, vf_colour colour)
{
    if (2 * width >= vf_min(rect.width, rect.height)) {
        vf_canvas_fill(canvas, rect, colour);
        return;
    }
    const int between = rect.height - 2 * width;
    const vf_rect sides[] = { { rect.x, rect.y, rect.width, width },
                              { rect.x, rect.y + width, width, between },
                              { rect.x + rect.width - width, rect.y + width, width, between },
                              { rect.x, rect.y + width + between, rect.width, width } };
    for (size_t i = 0; i < sizeof sides / sizeof *sides; i++)
        vf_canvas_fill(canvas, sides[i], colour);
}

/* The first of count pixels whose centre is past a position; count if there is none. */
static int first_past(float position, int count)
{
    return (int)vf_clampf(position + 0.5F, 0, (float)count);
}

void vf_canvas_line(vf_canvas canvas, vf_point from, vf_point to, double width, vf_colour colour)
{
    const float x0 = (float)from.x, y0 = (float)from.y;
    const float dx = (float)(to.x - from.x), dy = (float)(to.y - from.y);
    const float length = vf_maxf(sqrtf(dx * dx + dy * dy), 1e-6F), scale = 1 / (length * length);
    /* Coverage falls from 1 to 0 over the last pixel of this distance. */
    const float reach = (float)width / 2 + 0.5F;
    /* A row meets the endless line's band within `spread` of where it crosses its middle. */
    const bool level = fabsf(dy) < 1;
    const float slope = level ? 0 : dx / dy, spread = level ? INFINITY : reach * length / fabsf(dy);
    const float leftmost = x0 + vf_minf(dx, 0) - reach, rightmost = x0 + vf_maxf(dx, 0) + reach;

    const int bottom = first_past(y0 + vf_maxf(dy, 0) + reach, canvas.size.height);
    for (int y = first_past(y0 + vf_minf(dy, 0) - reach, canvas.size.height); y < bottom; y++) {
        const float down = (float)y + 0.5F - y0, crossing = x0 + slope * down;
        const int left = first_past(vf_maxf(crossing - spread, leftmost), canvas.size.width);
        const int right = first_past(vf_minf(crossing + spread, rightmost), canvas.size.width);
        for (int x = left; x < right; x++) {
            const float across = (float)x + 0.5F - x0;
            const float along = vf_clampf((across * dx + down * dy) * scale, 0, 1);
            const float off_x = across - along * dx, off_y = down - along * dy;
            const float coverage = vf_clampf(reach - sqrtf(off_x * off_x + off_y * off_y), 0, 1);
            blend(pixel_at(canvas, x, y), colour, vf_round(coverage * UINT8_MAX));
        }
    }
}
