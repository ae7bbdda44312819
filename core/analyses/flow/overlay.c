#include "core/analyses/flow/flow.h"
#include "core/draw/style.h"

/* As a share of the colour scale. Slower flow is mostly noise. */
static const double least_speed = 0.05;

static void draw_arrow(vf_canvas canvas, vf_point from, vf_point step, double width,
                       vf_colour colour)
{
    const double back = 0.35, out = 0.2; /* the barbs' ends, as shares of the length */
    const vf_point tip = { from.x + step.x, from.y + step.y };
    vf_canvas_line(canvas, from, tip, width, colour);
    for (int side = -1; side <= 1; side += 2) {
        const vf_point barb = { tip.x - back * step.x - side * out * step.y,
                                tip.y - back * step.y + side * out * step.x };
        vf_canvas_line(canvas, barb, tip, width, colour);
    }
}

vf_status vf_draw_flow(vf_canvas canvas, const vf_result *result, const vf_settings *settings,
                       vf_error *err)
{
    (void)err;
    const float *field = vf_data_of(result, &vf_field_outputs[VF_FORWARD]);
    if (!field)
        return VF_OK;
    const vf_size size = canvas.size;
    const vf_style style = vf_style_for(size);
    const double scale = vf_flow_colour_scale(VF_SETTINGS_OF(settings, flow), size);
    const double width = fmax(1, style.stroke / 2.0);
    for (int y = vf_min(style.grid, size.height) / 2; y < size.height; y += style.grid)
        for (int x = vf_min(style.grid, size.width) / 2; x < size.width; x += style.grid) {
            const float *vector = field + 2 * ((size_t)y * (size_t)size.width + (size_t)x);
            const double u = vector[0], v = vector[1], speed = sqrt(u * u + v * v);
            if (speed < least_speed * scale)
                continue;
            const double stretch = style.grid * sqrt(fmin(speed / scale, 1)) / speed;
            const vf_point from = { x + 0.5, y + 0.5 }, step = { stretch * u, stretch * v };
            draw_arrow(canvas, from, step, width + 2 * style.shadow, VF_SHADOW);
            draw_arrow(canvas, from, step, width, VF_WHITE);
        }
    return VF_OK;
}
